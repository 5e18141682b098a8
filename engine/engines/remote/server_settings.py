"""What a project's metadata says about a Hop Server."""

from engine.definitions.options import options, tag
from engine.definitions.passwords import reveal_password
from engine.definitions.variables import Variables
from engine.engines.remote.server import Address
from engine.errors import DefinitionError
from engine.values.java_regex import compile_pattern


@options
class ServerSettings:
    name: str = ""
    hostname: str = ""
    port: str = ""
    path: str = tag("webAppName", default="")
    username: str = ""
    password: str = ""
    uses_tls: bool = tag("sslMode", default=False)
    proxy_host: str = tag("proxyHostname", default="")
    proxy_port: str = tag("proxyPort", default="")
    hosts_without_proxy: str = tag("nonProxyHosts", default="")


def address_of(settings: ServerSettings, variables: Variables) -> Address:
    resolve = variables.resolve
    host, path = resolve(settings.hostname).strip(), resolve(settings.path).strip("/ ")
    if not host:
        raise DefinitionError(f"The Hop server '{settings.name}' has no host name")
    proxy, direct = resolve(settings.proxy_host), resolve(settings.hosts_without_proxy)
    uses_proxy = proxy and not (direct and compile_pattern(direct).fullmatch(host))
    return Address(
        settings.name,
        url=_origin(settings.uses_tls, host, resolve(settings.port)) + (f"/{path}" if path else ""),
        login=f"{resolve(settings.username)}:{reveal_password(settings.password, variables)}",
        proxy=_origin(False, proxy, resolve(settings.proxy_port)) if uses_proxy else "",
    )


def _origin(tls: bool, host: str, port: str) -> str:
    host = f"[{host}]" if ":" in host and not host.startswith("[") else host
    return f"{'https' if tls else 'http'}://{host}" + (f":{port.strip()}" if port.strip() else "")
