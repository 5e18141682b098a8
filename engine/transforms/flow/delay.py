import math

from engine.definitions.options import FIELD, options, tag
from engine.errors import HopError
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.values.batch import Batch
from engine.values.types import HopType

_SECONDS = {"milliseconds": 0.001, "seconds": 1, "minutes": 60, "hours": 3600}
_SHORT_UNITS = {
    **dict.fromkeys(("ms", "msec", "millisecond"), "milliseconds"),
    **dict.fromkeys(("s", "sec", "secs", "second"), "seconds"),
    **dict.fromkeys(("m", "min", "mins", "minute"), "minutes"),
    **dict.fromkeys(("h", "hr", "hour"), "hours"),
}


@options
class DelayOptions:
    timeout: str = ""
    timeout_field: str = tag(default="", offers=FIELD)
    unit: str = tag("scaletime", default="seconds", label="Time scale", offers=tuple(_SECONDS))
    unit_from_field: bool = tag("scaletime_from_field", default=False, label="Get time scale from field")
    unit_field: str = tag("scaletime_field", default="", label="Time scale field", offers=FIELD, when="unit_from_field")


class Delay(BatchTransform[DelayOptions]):
    title = "Delay row"
    category = "Utility"

    @classmethod
    def describe(cls, options: DelayOptions, given: Given) -> Description:
        layout = given.input
        timeout = [layout[options.timeout_field]] if options.timeout_field else []
        unit = [layout[options.unit_field]] if options.unit_from_field else []
        return Description(layout, uses=timeout + unit)

    def process(self, batch: Batch) -> Batch | None:
        delays = [count * unit for count, unit in zip(self._timeouts(batch), self._units(batch), strict=True)]
        if not any(delays):
            return batch
        for position, seconds in enumerate(delays):
            self.sleep(seconds)
            self.emit(batch.slice(position, 1))
        return None

    def _timeouts(self, batch: Batch) -> list[int]:
        name = self.options.timeout_field
        if not name:
            return [max(self.number(self.options.timeout, "The timeout", blank=0), 0)] * len(batch)
        timeouts = [math.floor((value or 0) + 0.5) for value in batch.column_as(name, HopType.NUMBER)]
        if min(timeouts, default=0) < 0:
            raise HopError(f"The timeout in field '{name}' is negative: {min(timeouts)}")
        return timeouts

    def _units(self, batch: Batch) -> list[float]:
        if not self.options.unit_from_field:
            return [_SECONDS.get(self.options.unit, 1)] * len(batch)
        return [_seconds_in(unit) if unit else 1 for unit in batch.text(self.options.unit_field)]


def _seconds_in(unit: str) -> float:
    spelling = unit.strip().lower()
    try:
        return _SECONDS[_SHORT_UNITS.get(spelling, spelling)]
    except KeyError:
        raise HopError(f"'{unit}' is no unit of time. Use one of {', '.join(_SECONDS)}") from None
