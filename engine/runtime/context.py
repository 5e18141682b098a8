"""What a run shares with every pipeline and workflow that it starts."""

import copy
from collections.abc import Callable
from typing import TYPE_CHECKING

from engine.definitions.parsing import Definition, parse_definition
from engine.definitions.project import Project
from engine.definitions.variables import Resolver, Variables
from engine.locations import Location
from engine.masking import SHORTEST_GUESS, Mask
from engine.runtime.log import Log, LogLevel
from engine.runtime.typed_text import Typed
from engine.values import settings

if TYPE_CHECKING:
    from engine.runtime.execution import Execution
    from engine.runtime.logging_pipelines import Report
    from engine.runtime.previews import Preview
    from engine.runtime.transform_copy import TransformCopy

RESOLVERS = "variable-resolver"

# The engine switches that Hop reads again and again. It reads the others once, as it starts.
_LIVE_SWITCHES = ("HOP_EMPTY_STRING_DIFFERS_FROM_NULL", "HOP_LENIENT_STRING_TO_NUMBER_CONVERSION")


class RunContext:
    def __init__(self, project: Project, level: LogLevel = LogLevel.BASIC, *, only_checks: bool = False) -> None:
        self.project = project
        # Executions can then be made, which finds their faults, but none runs: not even to answer a variable.
        self.only_checks = only_checks
        # The references that were left as they are written, as only a run can ask their resolver.
        self.unanswered: set[str] = set()
        self.metadata = project.metadata
        # Add a listener here to receive every line of the run.
        self.log = Log("Hop Control", level)
        # Each is told of every pipeline and workflow, nested ones too, just before it is prepared.
        self.observers: list[Callable[[Execution], None]] = []
        # Each is told of a reference to a variable resolver, such as `conf:dwh:password`, and of its value.
        self.resolution_listeners: list[Callable[[str, str], None]] = []
        # What the resolvers have answered, which may well be secrets.
        self.resolved_values: set[str] = set()
        # Is told of every answer of a vault. Whoever shows the run's text hides these at every level.
        self.secrets = Mask()
        # Each is called before a Hop Server is told to start a run, once that is among the unfinished remote runs.
        self.remote_start_listeners: list[Callable[[], object]] = []
        # Set in the context of a logging pipeline: the run that it reports on.
        self.report: Report | None = None
        # Set in the context of a probe's pipeline: whose rows it is sent.
        self.probed: TransformCopy | None = None
        # Set if the run may change nothing.
        self.preview: Preview | None = None
        self.typed = Typed()
        self.variables = project.variables.copy()
        self.variables.resolver = self.resolver()
        # Those of the JVM scope, which every later run gets unless its caller has one of that name.
        self.job_variables: dict[str, str] = {}
        self._definitions: dict[str, Definition] = {}
        self.settings = settings.configure(project.system_properties)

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
            self.settings.now = settings.Settings.of(self.project.system_properties | switches)

    def unobserved(self) -> "RunContext":
        """For the pipelines that serve a run, such as those that log it, and are not reported as a part of it."""
        context = copy.copy(self)
        context.observers = []
        return context

    def resolver(self, execution: "Execution | None" = None) -> Resolver:
        """Without an execution it runs nothing: a reference that a pipeline or a vault would answer stays as it is."""

        def resolve(name: str, arguments: str, variables: Variables) -> str | None:
            if self.metadata.find(RESOLVERS, name) is None:
                return None
            from engine.runtime.resolvers import resolve_reference  # which runs pipelines itself

            value = resolve_reference(self, execution, name, arguments, variables)
            if value and len(value) >= SHORTEST_GUESS:
                self.resolved_values.add(value)
            return value

        return resolve
