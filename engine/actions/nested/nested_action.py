"""What the Pipeline and Workflow actions have in common: running once or for each row, and their own log file."""

from typing import ClassVar, TypeVar

from engine.definitions.options import DEFINITION, PATH, RUN_CONFIGURATION, options, tag
from engine.definitions.parsing import Definition
from engine.errors import HopError
from engine.kernels.layouts import present
from engine.locations import Location
from engine.runtime.action import Action
from engine.runtime.description import Description, Given
from engine.runtime.execution import Call, Execution
from engine.runtime.log import LogLevel
from engine.runtime.log_file import logging_to, name_stamp
from engine.runtime.result import Result
from engine.values.batch import Batch
from engine.values.field import Layout, OpenLayout


@options
class PassedParameter:
    name: str = ""
    value: str = ""
    field: str = tag("stream_name", default="", label="Stream column name")

    def value_in(self, row: Batch | None) -> str:
        return (row.text(self.field)[0] or "") if row else ""


def _declared_parameters(options: "NestedOptions", given: Given) -> list[PassedParameter]:
    if not (called := given.called(options.filename)):
        raise HopError(f"'{options.filename}' cannot be read" if options.filename else "Choose a file first")
    return [PassedParameter(name=each.name) for each in called.properties.parameters]


@options
class NestedOptions:
    filename: str = tag(default="", refers_to=DEFINITION)
    run_configuration: str = tag(default="", offers=RUN_CONFIGURATION, new="local")
    parameters: list[PassedParameter] = tag("parameters/parameter", factory=list, suggest=_declared_parameters)
    pass_all_parameters: bool = tag("parameters/pass_all_parameters", default=True)
    per_row: bool = tag("exec_per_row", default=False, label="Execute for every result row")
    waits: bool = tag("wait_until_finished", default=True, label="Wait until finished")
    timeout: str = tag("wait_timeout", default="", label="Maximum wait time")
    own_log: bool = tag("set_logfile", default=False, label="Specify logfile")
    log_file: str = tag("logfile", default="", refers_to=PATH, when="own_log")
    log_extension: str = tag("logext", default="", when="own_log")
    log_level: LogLevel = tag("loglevel", default=LogLevel.BASIC, when="own_log")
    append_to_log: bool = tag("set_append_logfile", default=False, when="own_log")
    add_date: bool = tag(default=False, when="own_log")
    add_time: bool = tag(default=False, when="own_log")
    create_parent_folder: bool = tag(default=False, when="own_log")

    shown_first = ("filename", "run_configuration", "pass_all_parameters", "parameters")


NestedOptionsT = TypeVar("NestedOptionsT", bound=NestedOptions)


class NestedAction(Action[NestedOptionsT]):
    kind: ClassVar[str]

    @classmethod
    def describe(cls, options: NestedOptionsT, given: Given) -> Description:
        """Its output is the rows of the result."""
        child = given.called(options.filename)
        if not child or child.kind != cls.kind:
            return Description(OpenLayout())
        uses = present(given.input, (each.field for each in options.parameters if options.per_row))
        rows = cls.rows_returned(child, options, given)
        return Description(rows if options.waits else Layout(), uses=uses)

    @classmethod
    def rows_returned(cls, child: Definition, options: NestedOptionsT, given: Given) -> Layout:
        """The fields of the child's result. None at all if it leaves the rows as they came."""
        raise NotImplementedError

    def call_for(self, child: Definition, row: Batch | None) -> Call:
        """The child's parameters and variables. `row` is given only where it runs for each row."""
        raise NotImplementedError

    def run_child(self, child: Execution, result: Result) -> None:
        """Runs it or sets it off, and brings its outcome into `result`."""
        raise NotImplementedError

    def execute(self, result: Result) -> bool:
        if not self.options.own_log:
            return self._run_all(result)
        file = self._log_file()
        with logging_to(
            file, self.log, append=self.options.append_to_log, create_folder=self.options.create_parent_folder
        ):
            self.add_result_file(result, file, kind="LOG")
            return self._run_all(result)

    def _run_all(self, result: Result) -> bool:
        child = self.load(self.options.filename, self.kind)
        for row in result.copy().each_row() if self.options.per_row else [None]:
            self.raise_if_stopped()
            if row:
                result.rows = [row]
            call = self.call_for(child, row)
            call.run_configuration = self.options.run_configuration
            call.level = self.options.log_level if self.options.own_log else None
            call.previous = result.copy()
            call.previous.rows_emptied = False
            self.run_child(self.nested_once(child, call, row), result)
            if result.errors:
                break
        self.raise_if_stopped()
        return not result.errors

    def _log_file(self) -> Location:
        options = self.options
        if not self.resolve(options.log_file).strip():
            raise HopError("A log file is asked for, but it has no name")
        stamp = name_stamp(date=options.add_date, time_of_day=options.add_time)
        return self.locate(options.log_file + stamp + (f".{options.log_extension}" if options.log_extension else ""))
