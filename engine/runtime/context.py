"""What a run shares with every pipeline and workflow that it starts."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from engine.definitions.parsing import Definition, parse_definition
from engine.definitions.project import Project
from engine.errors import UnsupportedError
from engine.locations import Location
from engine.runtime.log import Log, LogLevel
from engine.values import settings

if TYPE_CHECKING:
    from engine.runtime.execution import Execution
    from engine.runtime.logging_pipelines import Report
    from engine.runtime.transform_copy import TransformCopy

# The engine switches that Hop reads again and again. It reads the others once, as it starts.
_LIVE_SWITCHES = ("HOP_EMPTY_STRING_DIFFERS_FROM_NULL", "HOP_LENIENT_STRING_TO_NUMBER_CONVERSION")


class RunContext:
    def __init__(self, project: Project, level: LogLevel = LogLevel.BASIC) -> None:
        self.project = project
        self.metadata = project.metadata
        # Add a listener here to receive every line of the run.
        self.log = Log("Hop Control", level)
        # Each is told of every pipeline and workflow, nested ones too, just before it is prepared.
        self.observers: list[Callable[[Execution], None]] = []
        # Set in the context of a logging pipeline: the run that it reports on.
        self.report: Report | None = None
        # Set in the context of a probe's pipeline: whose rows it is sent.
        self.probed: TransformCopy | None = None
        self.variables = project.variables.copy()
        self.variables.resolver = self._resolve
        # Those of the JVM scope, which every later run gets unless its caller has one of that name.
        self.job_variables: dict[str, str] = {}
        self._definitions: dict[str, Definition] = {}
        settings.configure(project.system_properties)

    def load(self, location: Location) -> Definition:
        """Shared between callers, so change only a deep copy of it."""
        content = self.project.source.read(location)
        known = self._definitions.get(location.uri)
        if known is None or known.content != content:
            known = self._definitions[location.uri] = parse_definition(content, location.uri)
        return known

    def set_job_variable(self, name: str, value: str) -> None:
        self.job_variables[name] = value
        if name in _LIVE_SWITCHES:
            switches = {each: self.job_variables[each] for each in _LIVE_SWITCHES if each in self.job_variables}
            settings.configure(self.project.system_properties | switches)

    def _resolve(self, name: str, _: str) -> str | None:
        if self.metadata.find("variable-resolver", name) is None:
            return None
        raise UnsupportedError(f"The variable resolver '{name}' needs Apache Hop")
