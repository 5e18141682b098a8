from engine.definitions.options import options, tag
from engine.runtime.action import Action
from engine.runtime.description import Description, Given
from engine.runtime.result import Result

_SECONDS = {0: 1, 1: 60}
_HOUR = 3600


@options
class WaitForOptions:
    timeout: str = tag("maximumTimeout", default="", label="Maximum timeout")
    unit: int = tag("scaletime", default=0, label="Time scale", offers={"0": "Seconds", "1": "Minutes", "2": "Hours"})


class WaitFor(Action[WaitForOptions]):
    title = "Wait for"
    category = "Conditions"
    resets_errors = False

    @classmethod
    def describe(cls, options: WaitForOptions, given: Given) -> Description:
        return Description()

    def execute(self, result: Result) -> bool:
        count = self.number(self.options.timeout, "The time to wait", blank=0)
        self.sleep(count * _SECONDS.get(self.options.unit, _HOUR))
        return True
