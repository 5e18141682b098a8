"""Reads the part of a JDBC URL that follows `jdbc:scheme:`, in the form of each family of drivers.

No message shows the URL, which may hold a password.
"""

import re
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote

from engine.connectors.databases.settings import Address
from engine.errors import DefinitionError, UnsupportedError

_HOST_AND_PORT = re.compile(r"(?:\[(?P<ipv6>[^\]]*)\]|(?P<host>[^:]*))(?::(?P<port>[^:]*))?")
_PROPERTY = re.compile(r";\s*([^=;]+?)\s*=\s*(?:\{((?:[^}]|\}\})*)\}\s*(?=;|$)|([^;]*))")
_MODE = re.compile(r"([\w:+-]+?):?(//.*)", re.DOTALL)
# MySQL's and MariaDB's modes in which any of the hosts takes writes.
_MODES_OF_EQUALS = ("loadbalance", "sequential", "failover")
_REPLICAS = ("replica", "slave")
# A comma in round brackets belongs to its host.
_COMMA_BETWEEN_HOSTS = re.compile(r",(?![^()]*\))")
_REDSHIFT_NAMES = {"uid": "user", "pwd": "password"}


class _Server(NamedTuple):
    host: str
    port: str
    role: str = ""


def query_address(text: str) -> Address:
    """`mode://host:port,host:port/database?name=value`. Hosts and ports stay lists with commas."""
    place, _, query = text.partition("?")
    options = _options(query)
    mode = ""
    if prefixed := _MODE.fullmatch(place):
        mode, place = prefixed[1].lower(), prefixed[2]
    if mode not in ("", "replication", *_MODES_OF_EQUALS):
        raise UnsupportedError(f"the URL's mode '{mode}' is not supported. Name the host, a user and a password")
    if not place.startswith("//"):
        return Address(database=unquote(place.removeprefix("/")), options=options)
    authority, _, database = place[2:].partition("/")
    login, _, listed = authority.rpartition("@")
    if login:
        options = _login(login) | options
    servers = _servers(listed)
    if (mode or len(servers) > 1) and not all(server.host for server in servers):
        raise DefinitionError("the name of a host is missing in the URL")
    if mode in _MODES_OF_EQUALS:
        options["failoverreadonly"] = "false"
    hosts, ports, _ = zip(*_sources(servers, is_replication=mode == "replication"), strict=True)
    return Address(",".join(hosts), ",".join(ports) if any(ports) else "", unquote(database), options)


def redshift_address(text: str) -> Address:
    """As `query_address`, but semicolons may stand for the `?` and the `&`."""
    place, *pairs = re.split(r"[?&;]", text)
    address = query_address(f"{place}?{'&'.join(pairs)}")
    address.options = {_REDSHIFT_NAMES.get(name, name): value for name, value in address.options.items()}
    return address


def file_address(text: str) -> Address:
    """`path?name=value`."""
    path, _, query = text.partition("?")
    return Address(database=path.removeprefix("file:"), options=_options(query))


def property_address(text: str) -> Address:
    """`//host\\instance:port/database;name=value;name={val;ue}`."""
    if not text.startswith("//"):
        raise DefinitionError("the URL needs // before its host")
    server, _, database = text[2:].partition(";")[0].partition("/")
    options = {
        name.lower(): braced.replace("}}", "}") or plain.strip() for name, braced, plain in _PROPERTY.findall(text)
    }
    instance = re.search(r"\\([^:]*)", server)
    host, port = _host_and_port(server.replace(instance[0], "") if instance else server)
    host, _, named = (options.pop("servername", "") or options.pop("server", host)).partition("\\")
    if named or instance:
        options.setdefault("instancename", instance[1] if instance else named)
    port = options.pop("portnumber", options.pop("port", port))
    return Address(host, port, options.pop("databasename", options.pop("database", database)), options)


def oracle_address(text: str) -> Address:
    """`user/password@place?name=value`. A place other than one host and its port stays whole, as the database."""
    login, place = "", text
    if parts := re.fullmatch(r'((?:"[^"]*"|[^"@])*)@(.*)', text, re.DOTALL):
        login, place = parts[1], parts[2]
    place, _, query = place.strip().partition("?")
    # Nothing is percent-encoded here, and a value may stand in quotes.
    pairs = re.findall(r'([^&=]+)=("[^"]*"|[^&]*)', query)
    options = {name.strip().lower(): value.strip('"') for name, value in pairs}
    user, _, password = login.partition("/")
    if user:
        options |= {"user": user, "password": password.removeprefix('"').removesuffix('"')}
    protocol = re.match(r"([\w-]+)://", place)
    if protocol and protocol[1].lower() not in ("tcp", "tcps"):
        raise UnsupportedError(f"the URL's protocol '{protocol[1]}' is not supported. Name the host, or a TNS alias")
    if not place:
        raise DefinitionError("the URL names no host, alias or descriptor after its @")
    if server := re.fullmatch(r"(?://)?(?:\[([^\]]+)\]|([\w.-]+)):(\d+)([:/][^:/]+)", place):
        return Address(server[1] or server[2], server[3], server[4], options)
    return Address(database=place, options=options)


def _servers(listed: str) -> list[_Server]:
    # Square brackets hold a list of hosts, or else an IPv6 address.
    if re.fullmatch(r"\[[^\]]*,.*\]", listed):
        listed = listed[1:-1]
    return [_server(each.strip()) for each in _COMMA_BETWEEN_HOSTS.split(listed)]


def _server(text: str) -> _Server:
    """`host:port`, `address=(host=h)(port=1)` or `(host=h,port=1)`."""
    if "(" not in text:
        return _Server(*_host_and_port(text))
    given = {name.lower(): value.strip() for name, value in re.findall(r"[(,]\s*([\w.]+)\s*=([^,()]*)", text)}
    server = _Server(given.pop("host", "").strip("[]"), given.pop("port", ""), given.pop("type", "").lower())
    for name, value in given.items():
        if (name, value.lower()) != ("protocol", "tcp"):
            raise UnsupportedError(f"the URL sets '{name}' for a single host. Set it as an option of the connection")
    if not server.host:
        raise DefinitionError("the name of a host is missing in the URL")
    return server


def _sources(servers: list[_Server], *, is_replication: bool) -> list[_Server]:
    """Hop never asks for a replica. Under replication, the hosts after the first are such, unless they tell."""
    usual = ["source", *["replica" if is_replication else "source"] * (len(servers) - 1)]
    sources = [server for server, role in zip(servers, usual, strict=True) if (server.role or role) not in _REPLICAS]
    if not sources:
        raise UnsupportedError("the URL names only replicas. Name the one to use as a plain host")
    return sources


def _host_and_port(server: str) -> tuple[str, str]:
    match = _HOST_AND_PORT.fullmatch(server.strip())
    if not match:
        raise DefinitionError("the URL's host cannot be read. An IPv6 address has to stand in square brackets")
    return match["ipv6"] or match["host"] or "", match["port"] or ""


def _login(text: str) -> dict[str, str]:
    if "@" in text:
        raise UnsupportedError("the URL has a login for each host, or an @ in its password that is not written as %40")
    return dict(zip(("user", "password"), map(unquote, text.split(":", 1)), strict=False))


def _options(query: str) -> dict[str, str]:
    return {name.lower(): value for name, value in parse_qsl(query, keep_blank_values=True)}
