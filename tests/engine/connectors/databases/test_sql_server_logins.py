"""Where the real driver connects to, and what it tells a stand-in for SQL Server when it logs in."""

import random
import socket

import pytest

from engine.connectors.databases.checks import try_connection
from engine.errors import HopError
from tests.engine.connectors.databases.test_connections import obstacle, project_of
from tests.servers.certificates import make_certificate
from tests.servers.tds import Login, Pause, browser, tds_server
from tests.servers.tds_tokens import Rows

VERSION = Rows(["version nvarchar(50)"], [("16",)])


def log_in(database, server, url="", **stored):
    server.answer("@@VERSION", VERSION)
    manual = {"type": "GENERIC", "manualUrl": f"jdbc:{url.format(server.port)}"} if url else {}
    database.configure(**manual | {"username": "ann", "password": "p"} | stored)
    assert try_connection("db", project_of(database)) == "16"


@pytest.fixture
def server():
    with tds_server() as server:
        yield server


@pytest.fixture
def closed_port():
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        yield unanswered.getsockname()[1]


@pytest.mark.parametrize(
    ("url", "is_trusted", "logs_in"),
    [
        ("sqlserver://127.0.0.1:{};encrypt=true", False, False),
        ("sqlserver://127.0.0.1:{}", False, False),
        ("sqlserver://127.0.0.1:{};encrypt=true", True, True),
        ("sqlserver://localhost:{};encrypt=true", True, False),
        ("sqlserver://localhost:{};encrypt=true;hostNameInCertificate=127.0.0.1", True, True),
        ("sqlserver://127.0.0.1:{};encrypt=true;trustServerCertificate=true", False, True),
        ("sqlserver://127.0.0.1:{};encrypt=strict;trustServerCertificate=true", False, False),
        ("sqlserver://127.0.0.1:{};encrypt=strict;serverCertificate=${{PROJECT_HOME}}/cert.pem", False, True),
        ("jtds:sqlserver://127.0.0.1:{};ssl=authenticate", False, False),
        ("jtds:sqlserver://127.0.0.1:{};ssl=require", False, True),
        ("jtds:sqlserver://127.0.0.1:{};ssl=request", False, True),
    ],
)
def test_the_login_goes_only_to_a_server_with_a_fitting_certificate(sqlite, monkeypatch, url, is_trusted, logs_in):
    with tds_server(make_certificate(sqlite.home)) as server:
        if is_trusted:
            monkeypatch.setenv("SSL_CERT_FILE", str(sqlite.home / "cert.pem"))
        if logs_in:
            log_in(sqlite, server, url)
            return
        with pytest.raises(HopError, match="trustServerCertificate"):
            log_in(sqlite, server, url)
    assert server.logins == []


def test_required_encryption_is_not_given_up(sqlite, server):
    with pytest.raises(HopError, match="cannot be opened"):
        log_in(sqlite, server, "sqlserver://127.0.0.1:{};trustServerCertificate=true")
    assert server.logins == []


@pytest.mark.parametrize(
    ("type", "named", "reaches_instance"),
    [("MSSQL", "instanceName", True), ("MSSQL", "hostname", True), ("MSSQLNATIVE", "hostname", False)],
)
def test_jtds_goes_by_the_instance_and_microsofts_driver_by_the_port(sqlite, type, named, reaches_instance):
    host = f"127.{random.randrange(1, 255)}.{random.randrange(255)}.1"
    with tds_server(host=host) as at_port, tds_server(host=host) as instance, browser(instance, "SALES"):
        stored = {"hostname": host} | {named: "SALES" if named == "instanceName" else f"{host}\\SALES"}
        reached, other = (instance, at_port) if reaches_instance else (at_port, instance)
        log_in(sqlite, reached, type=type, port=str(at_port.port), databaseName="d;encrypt=false", **stored)
    assert (reached.logins[0].database, other.logins) == ("d", [])


@pytest.mark.parametrize(
    ("url", "login"),
    [
        ("jtds:sqlserver://127.0.0.1:{}/d;appName=Nightly", Login("ann", "d", "Nightly", False, False)),
        ("jtds:sqlserver://127.0.0.1:{};domain=CORP", Login("", "", "Hop Control", False, True)),
        ("sqlserver://:{};encrypt=false;applicationIntent=ReadOnly", Login("ann", "", "Hop Control", True, False)),
    ],
)
def test_options_reach_the_login(sqlite, server, url, login):
    log_in(sqlite, server, url)
    assert server.logins == [login]


def test_options_reach_the_session(sqlite, server):
    log_in(sqlite, server, "jtds:sqlserver://127.0.0.1:{};language=Deutsch;lockTimeout=0")
    assert server.requests[1:3] == ["SET LANGUAGE 'Deutsch'", "SET LOCK_TIMEOUT 0"]


def test_the_failover_partner_is_tried_next(sqlite, server, closed_port):
    log_in(sqlite, server, f"sqlserver://127.0.0.1:{closed_port};encrypt=false;failoverPartner=127.0.0.1:{{}}")
    assert len(server.logins) == 1


def test_a_query_times_out(sqlite, server):
    server.answer("slow", Pause(60))
    log_in(sqlite, server, "sqlserver://127.0.0.1:{};encrypt=false;queryTimeout=1")
    assert "timed out" in sqlite.read("EXEC slow", succeeds=False).result.reason


def test_a_refused_login_gives_the_servers_reason(sqlite, server):
    with pytest.raises(HopError, match='cannot be opened: Cannot open database "missing"'):
        log_in(sqlite, server, "jtds:sqlserver://127.0.0.1:{}/missing")


@pytest.mark.parametrize(
    "option",
    [
        "authentication=ActiveDirectoryPassword",
        "columnEncryptionSetting=Enabled",
        "trustStore=/a.jks",
        "accessToken=secret",
        "applicationIntent=Read",
        "encrypt=maybe",
        "useKerberos=true",
        "charset=UTF-8",
        "readOnly=true",
        "madeUp=1",
    ],
)
def test_an_option_that_cannot_be_honoured_is_named(sqlite, option):
    sqlite.configure(type="GENERIC", manualUrl=f"jdbc:jtds:sqlserver://h;selectMethod=cursor;{option}")
    project = project_of(sqlite)
    found = obstacle("db", project)
    assert f"'{option.partition('=')[0]}'" in found and "secret" not in found
