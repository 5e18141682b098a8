from engine.definitions.options import COLUMN, FIELD, options, tag
from engine.errors import HopError
from engine.kernels.plain_text import plain_text
from engine.runtime.description import Description, Given
from engine.runtime.scopes import Scope, set_variable
from engine.runtime.transform import BatchTransform
from engine.values.batch import Batch


@options
class Assignment:
    field: str = tag("field_name", default="", label="Field name", offers=FIELD)
    name: str = tag("variable_name", default="", label="Variable name", offers=COLUMN)
    scope: str = tag(
        "variable_type", default=Scope.JVM.value, label="Variable scope type", offers=[each.value for each in Scope]
    )
    default: str = tag("default_value", default="", label="Default value")


@options
class SetVariablesOptions:
    assignments: list[Assignment] = tag("fields/field", factory=list, label="Field values")
    formatted: bool = tag("use_formatting", default=False, label="Apply formatting")


class SetVariables(BatchTransform[SetVariablesOptions]):
    title = "Set variables"
    category = "Workflow"

    @classmethod
    def describe(cls, options: SetVariablesOptions, given: Given) -> Description:
        layout = given.input
        return Description(layout, uses=[layout[assignment.field] for assignment in options.assignments])

    def process(self, batch: Batch) -> Batch:
        if len(batch) == self.counters.read > 0:
            for assignment in self.options.assignments:
                self._set(assignment, self._text(batch.slice(0, 1), assignment.field))
        if self.counters.read > 1:
            raise HopError("Only one row can set variables, but more than one arrived")
        return batch

    def finish(self) -> None:
        if not self.counters.read:
            for assignment in self.options.assignments:
                if assignment.default:
                    self._set(assignment, self.resolve(assignment.default))

    def _text(self, row: Batch, name: str) -> str:
        text = row.text(name) if self.options.formatted else plain_text(row.carried(name), row.layout[name])
        return text[0] or ""

    def _set(self, assignment: Assignment, value: str) -> None:
        name = assignment.name
        if not name:
            raise HopError(f"No variable is named for field '{assignment.field}'")
        self.variables[name] = value
        if not set_variable(self.pipeline, name, value, self._scope_of(assignment)):
            self.log.basic(f"WARNING: Variable {name} is set as far up as it can be: there is no such parent workflow")
        self.log.basic(f"Set variable {name} to value [{value}]")

    def _scope_of(self, assignment: Assignment) -> Scope:
        try:
            return Scope(assignment.scope)
        except ValueError:
            unknown = f"Hop has no scope '{assignment.scope}'"
            self.log.basic(f"WARNING: Variable {assignment.name} is set in this pipeline alone: {unknown}")
            return Scope.CURRENT
