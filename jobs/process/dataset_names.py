"""A dataset's namespace and name after OpenLineage's conventions, by which other tools know the same one."""

from collections.abc import Callable

from engine.connectors.databases.dialect import Dialect

# The scheme and the default port, by sqlglot's name for the kind of database.
_SERVERS = {
    "postgres": ("postgres", 5432),
    "redshift": ("redshift", 5439),
    "mysql": ("mysql", 3306),
    "tsql": ("mssql", 1433),
    "oracle": ("oracle", 1521),
}
_REDSHIFT_DOMAIN = ".redshift.amazonaws.com"

Hide = Callable[[str], str]


def name_of_file(location: str, hide: Hide) -> tuple[str, str]:
    scheme, is_remote, rest = location.partition("://")
    if location.startswith("/") or not is_remote:
        return "file", hide(location)
    authority, _, path = hide(rest).partition("/")
    server = authority.rpartition("@")[2]
    if scheme == "s3":
        return f"s3://{server}", path
    return f"{'file' if scheme == 'sftp' else scheme}://{server}", f"/{path}"


def name_of_table(table: str, dialect: Dialect, hide: Hide) -> tuple[str, str]:
    """The conventions have nothing for a database in a file, which is named by its kind and its path."""
    kind, address, parts = dialect.sqlglot_name, dialect.address, table.split(".")
    if kind not in _SERVERS:
        return f"{kind or 'database'}://{hide(dialect.file or address.host or dialect.settings.name)}", hide(table)
    scheme, port = _SERVERS[kind]
    host = address.host.lower() or "localhost"
    if host.endswith(_REDSHIFT_DOMAIN):
        labels = host.removesuffix(_REDSHIFT_DOMAIN).split(".")
        host = f"{labels[0]}.{labels[-1]}"
    above = [address.database] if kind == "mysql" else [address.database, dialect.default_schema]
    lacking = above[: max(len(above) + 1 - len(parts), 0)]
    return f"{scheme}://{hide(host)}:{address.port or port}", hide(".".join(filter(None, [*lacking, *parts])))
