"""Amazon Redshift, whose casts to `numeric` and `varchar` drop all decimals, and all but 256 bytes."""

import ssl
from collections.abc import Sequence
from typing import Any

from psycopg.postgres import types
from psycopg.types.string import StrDumperVarchar

from engine.connectors.databases.connection import Binder
from engine.connectors.databases.dialect import Dialect
from engine.connectors.databases.jdbc_urls import redshift_address
from engine.connectors.databases.postgresql.connection import PlainConnection
from engine.connectors.databases.postgresql.dialect import PostgreSQLRelative
from engine.connectors.databases.postgresql.writing import sent_as
from engine.connectors.databases.settings import Address
from engine.values.field import Field

_CUTTING = ("numeric", "varchar")


class RedshiftConnection(PlainConnection):
    """As with JDBC, such a parameter's type is told beside the SQL."""

    def __init__(self, dialect: Dialect, raw: Any) -> None:
        super().__init__(dialect, raw)
        raw.adapters.register_dumper(_Varchar, StrDumperVarchar)

    def mark(self, number: int, field: Field) -> str:
        would_cut = field.keeps_digits or sent_as(field, self.dialect) in _CUTTING
        return f" ${number} " if would_cut else super().mark(number, field)

    def binder(self, field: Field) -> Binder:
        bind = super().binder(field)
        if sent_as(field, self.dialect) != "varchar":
            return bind
        return lambda value: None if (text := bind(value)) is None else _Varchar(text)

    def parameter_types(self, fields: Sequence[Field]) -> list[int]:
        return [types[kind].oid if (kind := sent_as(field, self.dialect)) else 0 for field in fields]


class Redshift(PostgreSQLRelative):
    connection_class = RedshiftConnection
    sqlglot_name = "redshift"
    port = "5439"

    def read_url(self, url: str) -> Address:
        return redshift_address(url)

    def tls_parameters(self) -> dict[str, str]:
        """Its driver knows Amazon's authorities, and checks no name unless it is told to."""
        parameters = super().tls_parameters()
        if self.options.get("sslmode", parameters.get("sslmode", "")).startswith("verify"):
            parameters |= {"sslmode": "verify-ca", "sslrootcert": ssl.get_default_verify_paths().cafile or "system"}
        return parameters


class _Varchar(str):
    """Other text, such as a date's, is of whatever type the server finds fit."""
