"""Tells whether a database connection can be used, outside any run."""

from engine.databases.access import open_connection
from engine.databases.dialects import find_dialect
from engine.databases.session import Session
from engine.databases.statements import Statement
from engine.definitions.project import Project
from engine.definitions.variables import Variables
from engine.errors import HopError


def obstacle(name: str, project: Project, variables: Variables) -> str | None:
    """Why the connection cannot be used, as far as that shows without connecting."""
    try:
        dialect = find_dialect(name, project, variables)
    except HopError as error:
        return str(error)
    label, address = f"Database connection '{dialect.settings.name}'", dialect.address
    for part, text in {"host": address.host, "port": address.port, "database": address.database}.items():
        if "${" in text:
            return f"{label}: its {part} '{text}' names a variable that is not set"
    try:
        dialect.driver()
    except HopError as error:
        return f"{label}: {error}"
    return None


def try_connection(name: str, project: Project) -> str:
    """Connects, and returns the server's version. Raises HopError with the cause."""
    dialect = find_dialect(name, project, project.variables)
    with Session(open_connection(dialect)) as session:
        return str(Statement(session, dialect.version_sql).fetch()[0][0])
