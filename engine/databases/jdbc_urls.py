"""Reads the part of a JDBC URL that follows `jdbc:scheme:`, in the form of each family of drivers."""

import re
from urllib.parse import parse_qsl, unquote

from engine.databases.settings import Address

_HOST_AND_PORT = re.compile(r"(?:\[(?P<ipv6>.*)\]|(?P<host>[^:]*))(?::(?P<port>.*))?")
_PROPERTY = re.compile(r";\s*([^=;]+?)\s*=\s*(?:\{((?:[^}]|\}\})*)\}|([^;]*))")


def query_address(text: str) -> Address:
    """`//host:port,host:port/database?name=value`. Hosts and ports stay lists with commas."""
    place, _, query = text.partition("?")
    servers, database = "", place
    if place.startswith("//"):
        servers, _, database = place[2:].partition("/")
    hosts, ports = zip(*map(_host_and_port, servers.split(",")), strict=True)
    return Address(",".join(hosts), ",".join(ports) if any(ports) else "", unquote(database), _options(query))


def file_address(text: str) -> Address:
    """`path?name=value`."""
    path, _, query = text.partition("?")
    return Address(database=path.removeprefix("file:"), options=_options(query))


def property_address(text: str) -> Address:
    """`//host\\instance:port/database;name=value;name={val;ue}`."""
    server, _, database = text.partition(";")[0].removeprefix("//").partition("/")
    host, port = _host_and_port(server)
    host, _, instance = host.partition("\\")
    options = {name.lower(): braced.replace("}}", "}") or plain for name, braced, plain in _PROPERTY.findall(text)}
    if instance:
        options["instancename"] = instance
    return Address(
        options.get("servername", host),
        options.get("portnumber", port),
        options.get("databasename") or options.get("database", database),
        options,
    )


def _host_and_port(server: str) -> tuple[str, str]:
    match = _HOST_AND_PORT.fullmatch(server)
    return (match["ipv6"] or match["host"] or "", match["port"] or "") if match else (server, "")


def _options(query: str) -> dict[str, str]:
    return {name.lower(): value for name, value in parse_qsl(query, keep_blank_values=True)}
