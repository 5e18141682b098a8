from engine.definitions.options import PATH, options, tag
from engine.errors import HopError
from engine.runtime.action import Action
from engine.runtime.description import Description, Given
from engine.runtime.result import Result
from engine.runtime.scopes import Scope, set_variable


@options
class Assignment:
    name: str = tag("variable_name", default="", label="Variable name")
    value: str = tag("variable_value", default="")
    scope: Scope = tag("variable_type", default=Scope.JVM, label="Variable scope type")


@options
class SetVariablesOptions:
    assignments: list[Assignment] = tag("fields/field", factory=list, label="Variables")
    substitutes: bool = tag("replacevars", default=False, label="Variable substitution")
    filename: str = tag(default="", refers_to=PATH, label="Name of properties file")
    file_scope: Scope = tag("file_variable_type", default=Scope.CURRENT, label="Variable scope")


class SetVariables(Action[SetVariablesOptions]):
    title = "Set variables"
    category = "Utility"
    stays_inside = True

    @classmethod
    def describe(cls, options: SetVariablesOptions, given: Given) -> Description:
        return Description(reads=[given.file(options.filename)] if given.text(options.filename) else [])

    def execute(self, result: Result) -> bool:
        for assignment in (*self._from_file(), *self.options.assignments):
            name, value = assignment.name, assignment.value
            if self.options.substitutes:
                name, value = self.resolve(name), self.resolve(value)
            self.variables[name] = value
            if not set_variable(self.workflow, name, value, assignment.scope):
                raise HopError(f"Variable '{name}' cannot be set in the parent workflow, since there is none")
            self.log.detailed(f"Set variable {name} to value [{value}]")
        return True

    def _from_file(self) -> list[Assignment]:
        if not self.resolve(self.options.filename):
            return []
        import javaproperties

        file = self.locate(self.options.filename)
        try:
            properties = javaproperties.loads(file.read_bytes().decode("utf-8-sig"))
        except ValueError as error:
            raise HopError(f"{file} is no properties file in UTF-8: {error}") from None
        return [Assignment(name=name, value=value, scope=self.options.file_scope) for name, value in properties.items()]
