from engine.definitions.options import NoOptions
from engine.runtime.action import Action
from engine.runtime.description import Description, Given
from engine.runtime.result import Result


class Success(Action[NoOptions]):
    title = "Success"
    category = "General"
    stays_inside = True

    @classmethod
    def describe(cls, options: NoOptions, given: Given) -> Description:
        return Description()

    def execute(self, result: Result) -> bool:
        result.errors = 0
        return True


class Dummy(Success):
    title = "Dummy"
    category = "General"
    evaluates = False
    only_tells = True
