"""Calls stored functions and procedures, for which each database has its own SQL."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, cast

from engine.connectors.databases.session import Session
from engine.connectors.databases.statements import Statement
from engine.errors import UnsupportedError
from engine.values.field import Field
from engine.values.types import HopType, Value

# Oracle's CALL ends without an error where the procedure raises NO_DATA_FOUND.
_PROCEDURE_CALLS = {"pymssql": "EXEC {} {}", "oracledb": "BEGIN {}({}); END;"}


class Argument(NamedTuple):
    field: Field
    goes_in: bool
    comes_out: bool


@dataclass
class Call:
    """Each statement takes as many of the values as it has marks. The last one may give a row back."""

    statements: list[Statement]
    returns: bool

    def run(self, values: list[Value]) -> list[tuple[Value, Field]]:
        """Returns the function's result, if one is wanted, and then the arguments that come out."""
        for statement in self.statements:
            share, values = values[: len(statement.fields)], values[len(statement.fields) :]
            if self.returns and statement is self.statements[-1]:
                rows = statement.fetch(share)
                return list(zip(rows[0], statement.layout, strict=True)) if rows else []
            statement.execute(share)
        return []


class _CallsFunctions(Protocol):
    def function_result(self, call: Statement, values: Sequence[Value], kind: HopType) -> tuple[Value, Field]: ...


@dataclass
class _OracleFunctionCall(Call):
    """In a query, a function could change nothing, and its NO_DATA_FOUND would pass for a null."""

    result: HopType

    def run(self, values: list[Value]) -> list[tuple[Value, Field]]:
        (call,) = self.statements
        with call.session.running(call.sql) as connection:
            return [cast(_CallsFunctions, connection).function_result(call, values, self.result)]


def procedure_call(session: Session, name: str, arguments: Sequence[Argument], result: HopType | None) -> Call:
    has_result = result is not None
    given = [argument.field for argument in arguments if argument.goes_in]
    marks = ", ".join("?" * len(given))
    has_outputs = any(argument.comes_out for argument in arguments)
    driver = session.dialect.driver_module
    if driver == "psycopg":
        sql = f"SELECT * FROM {name}({marks})"
        if _is_postgresql_procedure(session, name):
            sql = f"CALL {name}({', '.join('?' if argument.goes_in else 'NULL' for argument in arguments)})"
        return Call([Statement(session, sql, given)], has_result or has_outputs)
    if has_outputs and driver == "pymysql" and not has_result:
        return _mysql_call(session, name, arguments)
    if has_outputs:
        raise UnsupportedError("OUT and INOUT arguments work only on PostgreSQL and MySQL")
    if result is not None and driver == "oracledb":
        return _OracleFunctionCall([Statement(session, f"{name}({marks})", given)], True, result)
    form = "SELECT {}({})" if has_result else _PROCEDURE_CALLS.get(driver, "CALL {}({})")
    return Call([Statement(session, form.format(name, marks), given)], has_result)


def _is_postgresql_procedure(session: Session, name: str) -> bool:
    sql = """
        SELECT 1 FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace, parse_ident(?) parts
        WHERE prokind = 'p' AND proname = parts[cardinality(parts)]
        AND coalesce(nspname = parts[cardinality(parts) - 1], pg_function_is_visible(p.oid))
    """
    return bool(Statement(session, sql, [Field("name")]).fetch([name]))


def _mysql_call(session: Session, name: str, arguments: Sequence[Argument]) -> Call:
    """Values come out only through the session's variables."""
    variables = {f"@hop_control_{number}": argument for number, argument in enumerate(arguments)}
    settings = ", ".join(f"{variable} = {'?' if each.goes_in else 'NULL'}" for variable, each in variables.items())
    outputs = ", ".join(variable for variable, each in variables.items() if each.comes_out)
    statements = [
        Statement(session, f"SET {settings}", [argument.field for argument in arguments if argument.goes_in]),
        Statement(session, f"CALL {name}({', '.join(variables)})"),
        Statement(session, f"SELECT {outputs}"),
    ]
    return Call(statements, returns=True)
