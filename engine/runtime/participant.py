"""What transforms and actions have in common: their options, and their view of the run that they are part of."""

import uuid
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache, cached_property
from typing import Any, ClassVar, Generic, TypeVar, cast, get_args

from engine.definitions.options import NoOptions
from engine.definitions.parsing import Definition
from engine.definitions.passwords import reveal_password
from engine.definitions.pipeline import PipelineDefinition
from engine.definitions.variables import Variables
from engine.errors import HopError
from engine.kernels.threads import resting
from engine.locations import Location, UnresolvedLocation
from engine.locations.unresolved import references_in
from engine.runtime.context import RunContext
from engine.runtime.description import Description, Given, Surroundings
from engine.runtime.execution import Call, Caller, Execution, Stopped
from engine.runtime.failure import Failure
from engine.runtime.log import Log, LogLevel
from engine.runtime.result import Result
from engine.values.batch import Batch
from engine.values.field import OpenLayout

OptionsT = TypeVar("OptionsT")


class Participant(Surroundings, Generic[OptionsT]):
    # Its name in Hop's user interface.
    title: ClassVar[str]
    # Its heading in the editor's list of types.
    category: ClassVar[str] = "Other"

    def __init__(self, name: str, options: OptionsT, execution: Execution, log: Log) -> None:
        super().__init__(name, execution.context, execution.variables.copy())
        self.id = str(uuid.uuid4())
        self.options = options
        self.execution = execution
        self.log = log
        self._logged_files: set[str] = set()

    @classmethod
    def describe(cls, options: OptionsT, given: Given) -> Description:
        """Its output's fields, and what it reads and writes. It opens no data and no connection.

        Raises a HopError for what would fail any run in which a row arrives, such as a missing field.
        """
        return Description(OpenLayout(), rejected=OpenLayout())

    @classmethod
    def refusals(cls, options: OptionsT) -> Iterable[str]:
        """Each option that is on and that we cannot do as Hop does, by name. Any one keeps the file from running."""
        return ()

    @classmethod
    def history_needs(cls, options: OptionsT) -> Mapping[str, str]:
        """The option for which Hop looks up earlier runs of the `pipeline`, or of the `workflow` that runs that."""
        return {}

    @classmethod
    def derived_definitions(cls, options: OptionsT, context: RunContext, variables: Variables) -> Iterable[Definition]:
        """What it runs that no option names as a file, so that an obstacle there is found beforehand too."""
        return ()

    def password(self, stored: str) -> str:
        return reveal_password(stored, self.variables)

    def locate(self, name: str) -> Location:
        """The file or folder that an option or a field names, with its variables resolved."""
        resolved = self.resolve(name)
        if not resolved.strip():
            raise HopError("No file name is set" if not name.strip() else f"The file name '{name}' is empty")
        return self.locate_as_is(resolved)

    def locate_as_is(self, name: str) -> Location:
        """For a name in which Hop resolves no variables, or in which they are resolved already."""
        location = self.context.project.locate(name)
        if isinstance(location, UnresolvedLocation) and not self.names_a_variable(name) and location.could_be_data():
            location = location.literal
        self.log_file_name(location)
        return location

    def log_file_name(self, location: Location) -> None:
        if self.log.shows(LogLevel.DETAILED) and str(location) not in self._logged_files:
            self._logged_files.add(str(location))
            self.log.detailed(f"Path: {location}")

    def names_a_variable(self, path: str) -> bool:
        """Whether somebody wrote a `${...}` in it to mean one. A file that a listing finds may just be called so."""
        return any(each in self._written_text for each in references_in(path))

    @cached_property
    def _written_text(self) -> str:
        """All that the authors of the project, of this file and of those that call it have typed."""
        written: list[object] = [self.options, self.context.variables]
        run: Any = self.execution
        while run:
            written += (run.definition, run.configuration, None if run.parent else run.call.parameters)
            run = run.parent
        return repr(written)

    def load(self, name: str, kind: str = "") -> Definition:
        """The pipeline or workflow that an option names, which has to be of the `kind`, if one is given."""
        location = self.locate(name)
        definition = self.context.load(location)
        if kind and definition.kind != kind:
            raise HopError(f"{location} is a {definition.kind}, but a {kind} is needed here")
        return definition

    def load_pipeline(self, name: str) -> PipelineDefinition:
        return cast(PipelineDefinition, self.load(name, "pipeline"))

    def nested(self, definition: Definition, call: Call) -> Execution:
        """A run that inherits these variables and this log, and stops with this run. It is not started yet."""
        from engine.runtime.launch import create_execution  # which imports every kind of run

        self.hold()
        return create_execution(definition, self.context, call, self.as_caller())

    def nested_once(self, definition: Definition, call: Call, rows: Batch | None = None) -> Execution:
        """As `nested`, but a continued job takes it over if it had succeeded. `rows` are those that it runs for."""
        from engine.runtime.checkpoints.runs import recorded_execution  # which imports every kind of run

        self.hold()
        return recorded_execution(definition, self.context, call, self.as_caller(), rows)

    def run_within(self, child: Execution, timeout: str) -> Result:
        """Runs it to its end, or stops it and calls it failed after the option's milliseconds, if there are any."""
        milliseconds = self.number(timeout, "The maximum wait time", blank=0)
        if milliseconds <= 0:
            return child.run()
        child.start()
        if result := child.wait(milliseconds / 1000):
            return result
        cause = f"Maximum wait time of {milliseconds} ms reached, stopping the {child.kind}"
        failure = Failure(cause, self.log.error(cause))
        child.stop()
        result = child.wait()
        assert result
        return replace(result, success=False, errors=max(result.errors, 1), failure=failure)

    def refuse_in_preview(self, effect: str) -> None:
        """Call it before a change that the options did not tell of. `effect` follows "it"."""
        if self.context.preview:
            self.context.preview.refuse(self.execution, self.name, effect)

    def as_caller(self) -> Caller:
        return Caller(self.execution, self.id, self.name, self.variables, self.log)

    def sleep(self, seconds: float) -> None:
        """Lasts until a pause is over too. Raises Stopped as soon as the run is stopped."""
        with resting():
            if self.execution.stop_requested.wait(max(seconds, 0)):
                raise Stopped
        self.hold()

    def hold(self) -> None:
        """Waits while the run is paused, and raises Stopped if it is stopped meanwhile."""
        if not self.execution.hold():
            raise Stopped

    def raise_if_stopped(self) -> None:
        if self.execution.stop_requested.is_set():
            raise Stopped


@cache
def options_class(cls: type) -> Any:
    """The class of options that a transform or action names as its type argument."""
    arguments = (
        argument for each in cls.__mro__ for base in vars(each).get("__orig_bases__", ()) for argument in get_args(base)
    )
    return next((argument for argument in arguments if isinstance(argument, type)), NoOptions)
