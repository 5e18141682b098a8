"""A relational database connection as the project's metadata describes it."""

from dataclasses import dataclass, field, replace

from engine.definitions.node import Node
from engine.definitions.options import is_yes, options, read_options, tag
from engine.definitions.passwords import reveal_password
from engine.definitions.project import Project
from engine.definitions.variables import Variables
from engine.errors import DefinitionError, UnsupportedError

METADATA_KEY = "rdbms"
_EXTRA_OPTION = "EXTRA_OPTION_"
_IN_A_FILE = ("SQLITE", "DUCKDB")


@options
class ConnectionOptions:
    """Of a transform or action that uses a database."""

    connection: str = tag(default="", refers_to=METADATA_KEY)


@options
class OracleSettings:
    connection_type: str = tag("connectionType", default="")
    tns_admin: str = tag("tnsAdmin", default="")
    uses_tls: bool = tag("useTcps", default=False)
    credentials: str = tag("tlsCredentialType", default="")
    checks_name: bool = tag("sslServerDnMatch", default=True)
    certificate_name: str = tag("sslServerCertDn", default="")


@options
class _Stored:
    # Holds one child, named after the type of database.
    rdbms: Node = tag(factory=Node)


@options
class _StoredDatabase:
    hostname: str = ""
    port: str = ""
    database: str = tag("databaseName", default="")
    username: str = ""
    password: str = tag(default="", secret=True)
    manual_url: str = tag("manualUrl", default="")
    instance: str = tag("instanceName", "attributes/INSTANCE_NAME", default="")
    integrated_security: bool = tag("usingIntegratedSecurity", "attributes/MSSQLUseIntegratedSecurity", default=False)
    ssh_tunnel: bool = tag("sshTunnelEnabled", default=False)
    attributes: Node = tag(factory=Node)
    oracle: OracleSettings = tag(".", factory=OracleSettings)


@dataclass
class Address:
    """Where a database is, and the JDBC options for it by their names in lower case."""

    host: str = ""
    port: str = ""
    database: str = ""
    options: dict[str, str] = field(default_factory=dict)


@dataclass
class Settings:
    """With variables resolved and the password revealed."""

    name: str
    type: str
    url: str = field(repr=False)
    address: Address = field(repr=False)
    user: str
    password: str = field(repr=False)
    attributes: dict[str, str] = field(repr=False)
    oracle: OracleSettings
    # Options that stayed behind when the connection was given another type, by their names in lower case.
    left_over: frozenset[str]
    # The variables that it names and that are not set, each with the part that needs it.
    unset: dict[str, str]

    def lack_of(self, variable: str) -> str:
        return f"Database connection '{self.name}': its {self.unset[variable]} needs ${{{variable}}}, which is not set"

    def require_variables(self) -> None:
        for variable in self.unset:
            raise DefinitionError(self.lack_of(variable))

    def is_on(self, attribute: str, default: str = "N") -> bool:
        return is_yes(self.attributes.get(attribute, default))


def load_settings(name: str, project: Project, variables: Variables) -> Settings:
    resolve = variables.resolve
    name = resolve(name)
    if not name.strip():
        raise DefinitionError("No database connection is chosen")
    kinds = project.metadata.load(METADATA_KEY, name, _Stored).rdbms.children
    if not kinds:
        raise DefinitionError(f"Database connection '{name}' has no type")
    stored = read_options(_StoredDatabase, kinds[0])
    if stored.ssh_tunnel:
        raise UnsupportedError(f"Database connection '{name}' uses an SSH tunnel. Open one with `ssh -L` instead")
    attributes = {node.name: resolve(node.text) for node in stored.attributes.children}
    own = _extra_options(attributes, f"{_EXTRA_OPTION}{kinds[0].name}.")
    extras = _extra_options(attributes, _EXTRA_OPTION) | own
    left_over = frozenset(extras.keys() - own)
    if stored.instance:
        extras.setdefault("instancename", resolve(stored.instance))
    if stored.integrated_security:
        extras["integratedsecurity"] = "true"
    host, port, database = (resolve(text).strip() for text in (stored.hostname, stored.port, stored.database))
    oracle, url = stored.oracle, resolve(stored.manual_url).strip()
    place = {"URL": url} if url else {"host": host, "port": port, "database": database}
    parts = place | {"user name": stored.username} | {f"option {key}": extras[key] for key in extras.keys() - left_over}
    lacks_password = variables.unset_in(stored.password, is_password=True)
    unset = {each: part for part, text in parts.items() for each in variables.unset_in(text)}
    unset |= dict.fromkeys(lacks_password, "password")
    if kinds[0].name.upper() in _IN_A_FILE:
        unset = {each: part for each, part in unset.items() if part not in ("host", "user name", "password")}
    return Settings(
        name=name,
        type=kinds[0].name,
        url=url,
        address=Address(host, "" if port in ("0", "-1") else port, database, extras),
        user=resolve(stored.username),
        password="" if lacks_password else reveal_password(stored.password, variables),
        attributes=attributes,
        oracle=replace(oracle, tns_admin=resolve(oracle.tns_admin), certificate_name=resolve(oracle.certificate_name)),
        left_over=left_over,
        unset=unset,
    )


def _extra_options(attributes: dict[str, str], prefix: str) -> dict[str, str]:
    return {
        key.partition(".")[2].strip().lower(): value
        for key, value in attributes.items()
        if key.upper().startswith(prefix.upper()) and value not in ("", "><EMPTY><")
    }
