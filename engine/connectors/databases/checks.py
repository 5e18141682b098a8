"""Tells whether a database connection can be used, outside any run."""

from collections.abc import Callable, Iterator

from engine.connectors.databases.access import driver_of, require_file, sign_in
from engine.connectors.databases.kinds import find_dialect
from engine.connectors.databases.session import Session
from engine.connectors.databases.settings import load_settings
from engine.connectors.databases.statements import Statement
from engine.definitions.project import Project
from engine.definitions.variables import Variables
from engine.errors import HopError
from engine.runtime.context import RunContext


def obstacles(name: str, project: Project, variables: Variables, is_given: Callable[[str], bool]) -> Iterator[str]:
    """Why the connection cannot be used, as far as that shows without connecting.

    `is_given` tells the variables that get a value only once a job runs.
    """
    try:
        settings = load_settings(name, project, variables)
        yield from (settings.lack_of(variable) for variable in settings.unset if not is_given(variable))
        if set(settings.unset.values()) <= {"host", "database", "user name", "password"}:
            driver_of(find_dialect(name, project, variables))
    except HopError as error:
        yield str(error)


def try_connection(name: str, project: Project) -> str:
    """Connects, and returns the server's version. Raises HopError with the cause."""
    context = RunContext(project, only_checks=True)
    dialect = find_dialect(name, project, context.variables)
    for reference in context.unanswered:
        raise HopError(f"Only a job can resolve {reference}, so the connection '{name}' cannot be tested here")
    require_file(dialect)
    with Session(sign_in(dialect)) as session:
        return str(Statement(session, dialect.version_sql).fetch()[0][0])
