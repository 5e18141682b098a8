from itertools import count

from engine.definitions.options import DEFINITION, PATH, RUN_CONFIGURATION, NoOptions, options, tag
from engine.definitions.variables import Variables
from engine.runtime.action import Action
from engine.runtime.checkpoints.settings import Setting, set_in
from engine.runtime.description import Description, Given
from engine.runtime.execution import Execution
from engine.runtime.failure import Failure
from engine.runtime.log_file import logging_to, name_stamp
from engine.runtime.parameters import nested_call
from engine.runtime.result import Result

_ENDS_REPEAT = "ends repeat"


@options
class RepeatParameter:
    name: str = ""
    value: str = ""


@options
class RepeatOptions:
    filename: str = tag(default="", refers_to=DEFINITION)
    run_configuration: str = tag(default="", offers=RUN_CONFIGURATION)
    parameters: list[RepeatParameter] = tag("parameters/parameter", factory=list)
    stop_variable: str = tag("variable_name", default="", label="Stop when this variable is set")
    stop_value: str = tag("variable_value", default="", label="Optional variable value")
    delay: str = ""
    keep_values: bool = False
    pass_all_parameters: bool = False
    own_log: bool = tag("logfile_enabled", default=False, label="Log to a file")
    log_file: str = tag("logfile_base", default="", refers_to=PATH)
    log_extension: str = tag("logfile_extension", default="log")
    append_to_log: bool = tag("logfile_appended", default=True)
    add_date: bool = tag("logfile_add_date", default=True)
    add_time: bool = tag("logfile_add_time", default=False)
    add_repetition: bool = tag("logfile_add_repetition", default=False)

    shown_first = ("filename", "run_configuration", "stop_variable", "stop_value", "delay", "parameters")


class EndRepeat(Action[NoOptions]):
    title = "End Repeat"
    category = "General"
    stays_inside = True

    @classmethod
    def describe(cls, options: NoOptions, given: Given) -> Description:
        return Description()

    def execute(self, result: Result) -> bool:
        set_in(self.workflow, Setting.SHARED, _ENDS_REPEAT, "Y")
        result.errors = 0
        return True


class Repeat(Action[RepeatOptions]):
    """As in Hop, it passes the previous action's success or failure on, unless a repetition fails."""

    title = "Repeat"
    category = "General"

    @classmethod
    def describe(cls, options: RepeatOptions, given: Given) -> Description:
        if child := given.called(options.filename):
            # It is handed no rows, but what it reads and writes may be named by these parameters.
            values = {each.name: given.text(each.value) for each in options.parameters if each.name and each.value}
            given.outputs_of(child, nested_call(child, values, pass_all=options.pass_all_parameters), {}, [])
        return Description()

    def execute(self, result: Result) -> bool:
        delay = self.number(self.options.delay, "The delay", blank=0)
        self._stop_value = self.resolve(self.options.stop_value).lower()
        if self._is_done(self.variables):
            return result.success
        listed = (each for each in self.options.parameters if each.value or not self.options.pass_all_parameters)
        values = {each.name: self.resolve(each.value) for each in listed if each.name}
        for repetition in count(1):
            child = self._child(values)
            outcome = self._run(child, repetition)
            failed = outcome.stopped or not outcome.success
            if failed or _ENDS_REPEAT in child.shared or self._is_done(child.variables):
                break
            if self.options.keep_values:
                values = {name: value for name, value in child.variables.items() if not name.startswith("Internal.")}
            self.sleep(delay)
        self.raise_if_stopped()
        result.add(outcome)
        if failed:
            result.failure = outcome.failure or Failure(f"Repetition {repetition} was stopped")
            self.log.error(f"Repetition {repetition} did not succeed, which ends the loop")
        return result.success and not failed

    def _child(self, values: dict[str, str]) -> Execution:
        definition = self.load(self.options.filename)
        if definition.kind == "pipeline":
            # A pipeline sees what the one before it set in this workflow. In Hop a repeated workflow does not.
            self.variables.update(self.workflow.variables.copy())
        pass_all = self.options.pass_all_parameters
        # In Hop the parameters of a repeated workflow never blank an inherited variable.
        inherited = {
            each.name: self.variables[each.name]
            for each in definition.properties.parameters
            if each.name in self.variables and (pass_all or (definition.kind == "workflow" and not each.default))
        }
        call = nested_call(definition, inherited | values, pass_all=pass_all)
        call.run_configuration = self.options.run_configuration
        return self.nested_once(definition, call)

    def _run(self, child: Execution, repetition: int) -> Result:
        options = self.options
        if not options.own_log:
            return child.run()
        stamp = name_stamp(date=options.add_date, time_of_day=options.add_time)
        number = f"_{repetition:04}" if options.add_repetition else ""
        file = self.locate(f"{options.log_file}{stamp}{number}.{options.log_extension}")
        with logging_to(file, child.log, append=options.append_to_log, create_folder=True):
            return child.run()

    def _is_done(self, variables: Variables) -> bool:
        value = variables.get(variables.resolve(self.options.stop_variable), "")
        return bool(value) and self._stop_value in ("", value.lower())
