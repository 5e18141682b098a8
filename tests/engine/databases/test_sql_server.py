"""What can be seen of SQL Server's driver without the server."""

from datetime import datetime

import pytest
from pymssql._mssql import substitute_params

from engine.databases.checks import try_connection
from engine.databases.dialects.sql_server import SqlServerConnection
from engine.databases.session import Session
from engine.databases.statements import Statement
from engine.errors import HopError
from engine.values.field import Field
from engine.values.moments import from_datetime
from engine.values.types import HopType
from tests.engine.databases.test_connections import dialect_of, project_of
from tests.servers.certificates import make_certificate
from tests.servers.tds import tds_server

MOMENT = datetime(2024, 1, 2, 3, 4, 5, 678_900)


@pytest.mark.parametrize(
    ("url", "is_trusted", "logs_in"),
    [
        ("sqlserver://127.0.0.1:{};encrypt=true", False, False),
        ("sqlserver://127.0.0.1:{}", False, False),
        ("sqlserver://127.0.0.1:{};encrypt=true", True, True),
        ("sqlserver://localhost:{};encrypt=true", True, False),
        ("sqlserver://localhost:{};encrypt=true;hostNameInCertificate=127.0.0.1", True, True),
        ("sqlserver://127.0.0.1:{};encrypt=true;trustServerCertificate=true", False, True),
        ("jtds:sqlserver://127.0.0.1:{};ssl=authenticate", False, False),
        ("jtds:sqlserver://127.0.0.1:{};ssl=require", False, True),
    ],
)
def test_the_login_goes_only_to_a_server_with_a_fitting_certificate(sqlite, monkeypatch, url, is_trusted, logs_in):
    with tds_server(make_certificate(sqlite.home)) as server:
        if is_trusted:
            monkeypatch.setenv("SSL_CERT_FILE", str(sqlite.home / "cert.pem"))
        sqlite.configure(type="GENERIC", manualUrl=f"jdbc:{url.format(server.port)}", username="ann", password="p")
        with pytest.raises(HopError) as failure:
            try_connection("db", project_of(sqlite))
    assert any("ann".encode("utf-16-le") in login for login in server.logins) is logs_in
    assert logs_in or "trustServerCertificate" in str(failure.value)


@pytest.mark.parametrize(
    ("sql", "field", "value", "sent"),
    [
        ("1-?", Field("a", HopType.INTEGER), -5, "1- -5"),
        ("?", Field("a", HopType.BINARY), b"abc", "0x616263"),
        ("?", Field("a", HopType.DATE), MOMENT, "N'2024-01-02T03:04:05.678'"),
        ("?", Field("a", HopType.DATE, precision=1), MOMENT, "N'20240102'"),
        ("?", Field("a", HopType.TIMESTAMP), MOMENT, "CAST(N'2024-01-02T03:04:05.678900' AS datetime2)"),
        ("EXEC p?", Field("a", HopType.TIMESTAMP), MOMENT, "EXEC p N'2024-01-02T03:04:05.678900'"),
    ],
)
def test_a_value_is_pasted_in_whole_and_in_no_languages_form(sqlite, sql, field, value, sent):
    statement = Statement(Session(SqlServerConnection(dialect_of(sqlite, type="MSSQLNATIVE"), None)), sql, [field])
    values = statement.bind([from_datetime(value, field.type) if field.type.is_temporal else value])
    assert substitute_params(statement.driver_sql, values).decode().strip() == sent


def test_two_dots_can_stand_between_a_database_and_its_table(sqlite):
    assert dialect_of(sqlite, {"MSSQL_DOUBLE_DECIMAL_SEPARATOR": "Y"}, type="MSSQL").table("d", "t") == "d..t"
