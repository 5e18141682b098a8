from engine.definitions.options import options, tag
from engine.runtime.action import Action
from engine.runtime.description import Description, Given
from engine.runtime.failure import Failure
from engine.runtime.log import LogLevel
from engine.runtime.result import Result


@options
class AbortOptions:
    message: str = ""
    level: LogLevel | None = tag("loglevel", default=None, label="Log level of the message")
    always_log_rows: bool = False


class Abort(Action[AbortOptions]):
    title = "Abort workflow"
    category = "General"
    stays_inside = True
    resets_errors = False
    aborts = True

    @classmethod
    def describe(cls, options: AbortOptions, given: Given) -> Description:
        return Description()

    def execute(self, result: Result) -> bool:
        level = self.options.level or (LogLevel.MINIMAL if self.options.always_log_rows else LogLevel.ERROR)
        failure = Failure(self.resolve(self.options.message), is_abort=True)
        result.failure = failure.told_by(self.log.write(level, str(failure)))
        result.errors = 1
        self.workflow.stop()
        return False
