from engine.definitions.options import options, tag
from engine.runtime.action import Action
from engine.runtime.log import LogLevel
from engine.runtime.result import Result


@options
class WriteToLogOptions:
    level: LogLevel = tag("loglevel", default=LogLevel.BASIC)
    subject: str = tag("logsubject", default="")
    message: str = tag("logmessage", default="")


class WriteToLog(Action[WriteToLogOptions]):
    title = "Write to log"
    resets_errors = False
    only_tells = True

    def execute(self, result: Result) -> bool:
        if message := self.resolve(self.options.message):
            self.log.child(self.resolve(self.options.subject) or self.name).write(self.options.level, message)
        return True
