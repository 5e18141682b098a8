"""Opens PyMySQL's connection as the JDBC options ask."""

import math
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from engine.errors import RowError
from engine.tls import tls_context
from engine.values.moments import zone

if TYPE_CHECKING:
    from engine.connectors.databases.mysql.dialect import MySQL

_PORT = 3306
_CONNECT_SECONDS = 30
_UNREACHABLE = 2003
# Other spellings, such as MariaDB's, and MySQL's own for each.
_SSL_MODES = {
    "disable": "disabled",
    "false": "disabled",
    "prefer": "preferred",
    "require": "required",
    "trust": "required",
    "verify-ca": "verify_ca",
    "verify-full": "verify_identity",
    "true": "verify_identity",
}
# Java writes larger numbers with an exponent.
_PLAIN_NUMBERS_BELOW = 1e7


def open_driver(dialect: "MySQL") -> Any:
    """To the first of the hosts that can be reached, with its session set up."""
    driver, address = dialect.driver(), dialect.address
    hosts = address.host.split(",")
    ports = (address.port.split(",") + [""] * len(hosts))[: len(hosts)]
    for number, (host, port) in enumerate(zip(hosts, ports, strict=True), 1):
        try:
            raw = log_in(dialect, host or "localhost", int(port or _PORT))
            break
        except driver.OperationalError as error:
            if error.args[0] != _UNREACHABLE or number == len(hosts):
                raise
    # MySQL's JDBC driver takes the further hosts for replicas.
    is_replica = number > 1 and dialect.follows_connector_j and dialect.is_set("failOverReadOnly", "true")
    try:
        with raw.cursor() as cursor:
            if address.database and dialect.is_set("createDatabaseIfNotExist"):
                cursor.execute(f"CREATE DATABASE IF NOT EXISTS {dialect.quote_exactly(address.database)}")
                raw.select_db(address.database)
            for sql in _session_statements(dialect, read_only=dialect.is_read_only or is_replica):
                cursor.execute(sql)
    except BaseException:
        raw.close()
        raise
    return raw


def log_in(dialect: "MySQL", host: str, port: int) -> Any:
    driver, options, is_set = dialect.driver(), dialect.options, dialect.is_set
    flags = driver.constants.CLIENT
    key_file = options.get("serverrsapublickeyfile")
    return driver.connect(
        host=host,
        port=port,
        unix_socket=options.get("localsocket"),
        user=dialect.user,
        password=dialect.password.encode(),
        database=None if is_set("createDatabaseIfNotExist") else dialect.address.database or None,
        # Text always travels as the UTF-8 that holds every character.
        collation=re.sub(r"^utf8(mb3)?_", "utf8mb4_", options.get("connectioncollation", "")) or None,
        autocommit=True,
        conv=_conversions(driver),
        client_flag=flags.FOUND_ROWS * (not is_set("useAffectedRows"))
        | flags.MULTI_STATEMENTS * is_set("allowMultiQueries"),
        cursorclass=driver.cursors.SSCursor,
        connect_timeout=max(int(options.get("connecttimeout", 0)) // 1000, 0) or _CONNECT_SECONDS,
        local_infile=is_set("allowLoadLocalInfile") or is_set("allowLocalInfile"),
        server_public_key=Path(dialect.local_file(key_file)).read_bytes() if key_file else None,
        **_tls(dialect),
    )


def _conversions(driver: Any) -> dict[Any, Any]:
    """Dates stay text, which the driver is slow to read."""
    dates = [getattr(driver.constants.FIELD_TYPE, name) for name in ("DATE", "DATETIME", "TIMESTAMP")]
    return {**driver.converters.conversions, **dict.fromkeys(dates, str), float: _number_literal}


def _number_literal(number: float, _: object = None) -> str:
    """Without an exponent MySQL takes it for an exact number, so that 2.5 becomes 3 in a column of whole ones."""
    if not math.isfinite(number):
        raise RowError(f"MySQL cannot hold the number {number}")
    text = repr(number)
    return text if abs(number) < _PLAIN_NUMBERS_BELOW or "e" in text else f"{text}e0"


def _session_statements(dialect: "MySQL", *, read_only: bool) -> list[str]:
    options = dialect.options
    # A slow pipeline must not make the server give up on sending.
    variables = ["net_write_timeout = 86400"]
    if dialect.is_set("jdbcCompliantTruncation", "true"):
        # A value that does not fit is an error even where the server would cut it, as in MyISAM's later rows.
        variables.append("sql_mode = CONCAT_WS(',', NULLIF(@@sql_mode, ''), 'STRICT_ALL_TABLES')")
    if session_zone := _session_zone(dialect):
        variables.append(f"time_zone = {dialect.literal(session_zone)}")
    variables += dialect.text.statements(options.get("sessionvariables", ""))
    statements = [f"SET {', '.join(variables)}", *dialect.text.statements(options.get("initsql", ""))]
    if level := options.get("transactionisolation"):
        words = re.findall("[A-Z]+", level.upper().removeprefix("TRANSACTION"))
        statements.append(f"SET SESSION TRANSACTION ISOLATION LEVEL {' '.join(words)}")
    return statements + ["SET SESSION TRANSACTION READ ONLY"] * read_only


def _session_zone(dialect: "MySQL") -> str:
    """Blank leaves the server's. A fixed one is given as an offset, since few servers have the tables of names."""
    name = "" if dialect.follows_connector_j else dialect.options.get("timezone", "")
    if name not in ("", "disable", "disabled"):
        wanted = zone("" if name == "auto" else name)
    elif dialect.is_set("forceConnectionTimeZoneToSession"):
        wanted = zone(dialect.connection_zone)
    else:
        return ""
    if wanted.fixed_offset is None:
        return str(wanted.rules)
    hours, minutes = divmod(abs(wanted.fixed_offset) // 60_000, 60)
    return f"{'-' if wanted.fixed_offset < 0 else '+'}{hours:02}:{minutes:02}"


def _tls_mode(dialect: "MySQL") -> str:
    """By the names of MySQL's driver. Each driver has older options that stand for one."""
    if mode := dialect.options.get("sslmode", "").lower():
        return _SSL_MODES.get(mode, mode)
    if not dialect.is_set("useSSL", "true"):
        return "disabled"
    if not dialect.follows_connector_j and dialect.is_set("useSSL"):
        checked = "verify_ca" if dialect.is_set("disableSslHostnameVerification") else "verify_identity"
        return "required" if dialect.is_set("trustServerCertificate") else checked
    if dialect.is_set("verifyServerCertificate"):
        return "verify_ca"
    return "required" if dialect.is_set("requireSSL") else "preferred"


def _tls(dialect: "MySQL") -> dict[str, Any]:
    mode = _tls_mode(dialect)
    if mode == "disabled":
        return {"ssl_disabled": True}
    if mode == "preferred":
        return {}
    authority = dialect.options.get("serversslcert")
    return {"ssl": tls_context(verify=mode != "required", check_name=mode != "verify_ca", cafile=authority)}
