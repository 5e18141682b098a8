from engine.definitions.options import options, tag
from engine.runtime.action import Action
from engine.runtime.description import Description, Given
from engine.runtime.log import LogLevel
from engine.runtime.result import Result


@options
class WriteToLogOptions:
    level: LogLevel = tag("loglevel", default=LogLevel.BASIC, label="Log level")
    subject: str = tag("logsubject", default="", label="Log subject")
    message: str = tag("logmessage", default="", label="Log message", language="text")


class WriteToLog(Action[WriteToLogOptions]):
    title = "Write to log"
    category = "Utility"
    stays_inside = True
    resets_errors = False
    only_tells = True

    @classmethod
    def describe(cls, options: WriteToLogOptions, given: Given) -> Description:
        return Description()

    def execute(self, result: Result) -> bool:
        if message := self.resolve(self.options.message):
            self.log.child(self.resolve(self.options.subject) or self.name).write(self.options.level, message)
        return True
