"""Oracle, through python-oracledb."""

import re
import threading
from typing import Any

from engine.connectors.databases import known_options, reserved_words
from engine.connectors.databases.connection import Connection
from engine.connectors.databases.dialect import Dialect
from engine.connectors.databases.dialects.oracle_connection import OracleConnection
from engine.connectors.databases.jdbc_urls import oracle_address
from engine.connectors.databases.settings import Address
from engine.definitions.options import is_yes
from engine.errors import HopError, UnsupportedError
from engine.masking import masked_value
from engine.values.field import Field
from engine.values.types import HopType

_PORT, _TLS_PORT = 1521, 2484
_LONGEST_VARCHAR = 2000
# A variable and no option of a connection, since the driver has one mode for the whole process.
_THICK_MODE = "ORACLE_THICK_MODE"
_THICK_MODE_ADVICE = f"Install Oracle Instant Client, and set the project's variable {_THICK_MODE} to Y"
_BEYOND_THIN_MODE = {
    "DPY-3001": "The server asks for something that needs Oracle's own client, such as native network encryption",
    "DPY-3010": "The server is older than 12.1",
    "DPY-3015": "The password is stored only in the form of Oracle 10, until it is set anew",
    "DPY-3012": "The database has an old national character set",
}
_loading_client = threading.Lock()
_AUTH_MODES = ("sysdba", "sysoper", "sysasm", "sysbackup", "sysdg", "syskm")
# The driver's argument for each of these options.
_TEXT_OPTIONS = {
    "oracle.jdbc.editionname": "edition",
    "oracle.jdbc.drcpconnectionclass": "cclass",
    "oracle.net.ssl_server_cert_dn": "ssl_server_cert_dn",
    "ssl_server_cert_dn": "ssl_server_cert_dn",
    "v$session.machine": "machine",
    "v$session.osuser": "osuser",
    "v$session.program": "program",
    "v$session.terminal": "terminal",
}
_NATIVE_ENCRYPTION = ("oracle.net.encryption_client", "oracle.net.crypto_checksum_client")


class Oracle(Dialect):
    driver_module = "oracledb"
    extra = "oracle"
    sqlglot_name = "oracle"
    folds_names = True
    reserved_words = reserved_words.ORACLE
    known_options = known_options.ORACLE
    date_literal_sql = "TO_DATE('{}', 'YYYY/MM/DD HH24:MI:SS')"
    date_literal_mask = "yyyy/MM/dd HH:mm:ss"
    version_sql = "SELECT product || ' ' || version FROM product_component_version"
    catalog_sql = {
        "SCHEMA": "SELECT username a, username b FROM all_users",
        "TABLE": "SELECT owner, table_name FROM all_tables",
        "VIEW": "SELECT owner, view_name FROM all_views",
        "PROCEDURE": "SELECT USER, object_name FROM user_procedures",
        "SYNONYM": "SELECT owner, synonym_name FROM all_synonyms",
    }
    primary_key_sql = """
        SELECT k.column_name FROM all_constraints c
        JOIN all_cons_columns k ON k.owner = c.owner AND k.constraint_name = c.constraint_name
        WHERE c.constraint_type = 'P' AND c.owner = ? AND c.table_name = ? ORDER BY k.position
    """
    other_types = {
        HopType.DATE: "DATE",
        HopType.TIMESTAMP: "TIMESTAMP",
        HopType.BOOLEAN: "CHAR(1)",
        HopType.BINARY: "BLOB",
    }

    def read_url(self, url: str) -> Address:
        return oracle_address(url)

    @property
    def default_schema(self) -> str:
        return self.user.upper()

    @property
    def target(self) -> str:
        return masked_value(super().target)

    def option_objection(self, name: str, value: str) -> str | None:
        if name in _NATIVE_ENCRYPTION and value.strip().lower() not in ("accepted", "rejected"):
            setting = name.replace("oracle.net", "sqlnet").upper()
            return f"the JDBC option '{name}' is not supported. {_THICK_MODE_ADVICE}. Then use {setting} in sqlnet.ora"
        return super().option_objection(name, value)

    def driver(self) -> Any:
        if self.settings.oracle.credentials.upper() not in ("", "NONE"):
            raise UnsupportedError("an Oracle wallet or a Java key store is not supported")
        return super().driver()

    def connect(self) -> Connection:
        driver, folder = self.driver(), self._tns_admin()
        if is_yes(self.project.variables.get(_THICK_MODE, "")):
            _load_client(driver, folder)
        try:
            # In thick mode, only so is an alias looked up in this connection's own folder.
            raw = driver.connect(config_dir=folder, thick_mode_dsn_passthrough=not folder, **self._arguments(driver))
        except driver.Error as error:
            cause = next((cause for code, cause in _BEYOND_THIN_MODE.items() if code in str(error)), None)
            if not cause:
                raise
            raise HopError(f"{cause}. {_THICK_MODE_ADVICE}. The driver says: {error}") from None
        return OracleConnection.opened(self, raw)

    def _tns_admin(self) -> str | None:
        options = self.options
        folder = options.get("tns_admin") or self.settings.oracle.tns_admin or options.get("oracle.net.tns_admin")
        return self.local_file(folder) if folder else None

    def _arguments(self, driver: Any) -> dict[str, Any]:
        own, options = self.settings.oracle, self.options
        user, role = self.user, options.get("internal_logon", "")
        if with_role := re.fullmatch(rf"(.+?)\s+as\s+({'|'.join(_AUTH_MODES)})", user, re.IGNORECASE):
            user, role = with_role[1], with_role[2]
        if client := options.get("oracle.jdbc.proxyclientname"):
            user += f"[{client}]"
        checks_name = options.get("ssl_server_dn_match") or options.get("oracle.net.ssl_server_dn_match")
        return {
            "user": user,
            "password": self.password,
            "mode": getattr(driver, f"AUTH_MODE_{role.upper()}", driver.AUTH_MODE_DEFAULT),
            "ssl_server_dn_match": checks_name.lower() not in ("false", "no", "off")
            if checks_name
            else own.checks_name,
            "ssl_server_cert_dn": own.certificate_name or None,
            **{argument: options[name] for name, argument in _TEXT_OPTIONS.items() if name in options},
            **self.place(),
        }

    def place(self) -> dict[str, Any]:
        """The driver's arguments for where the database is."""
        address, own = self.address, self.settings.oracle
        # A manual URL says it all.
        kind, uses_tls = ("", False) if self.settings.url else (own.connection_type.upper(), own.uses_tls)
        if not address.host or kind in ("TNS_ALIAS", "DESCRIPTOR"):
            return {"dsn": address.database}
        is_service = kind == "SERVICE_NAME" or (kind != "SID" and address.database.startswith("/"))
        return {
            "protocol": "tcps" if uses_tls else "tcp",
            "host": address.host,
            "port": int(address.port or (_TLS_PORT if uses_tls else _PORT)),
            "service_name" if is_service else "sid": address.database.lstrip("/:"),
        }

    def next_value_sql(self, sequence: str) -> str:
        return f"SELECT {sequence}.nextval FROM DUAL"

    def number_type(self, field: Field) -> str:
        if field.type is HopType.INTEGER:
            return "INTEGER"
        if field.length <= 0:
            return "NUMBER"
        return f"NUMBER({field.length}, {field.precision})" if field.precision > 0 else f"NUMBER({field.length})"

    def text_type(self, length: int) -> str:
        if length == 1:
            return "CHAR(1)"
        return f"VARCHAR2({length if length > 0 else _LONGEST_VARCHAR})" if length <= _LONGEST_VARCHAR else "CLOB"


def _load_client(driver: Any, tns_admin: str | None) -> None:
    with _loading_client:
        if not driver.is_thin_mode():
            return
        try:
            driver.init_oracle_client(config_dir=tns_admin)
        except driver.Error as error:
            hint = "Name its folder in LD_LIBRARY_PATH before Hop Control starts"
            raise HopError(f"{_THICK_MODE} is on, but Oracle Instant Client cannot be used. {hint}. {error}") from None
