from enum import Enum

from engine.connectors.databases.access import connect
from engine.connectors.databases.settings import METADATA_KEY
from engine.definitions.options import options, tag
from engine.errors import HopError
from engine.runtime.action import Action
from engine.runtime.description import Description, Given
from engine.runtime.result import Result


class TimeUnit(Enum):
    MILLISECOND = "millisecond"
    SECOND = "second"
    MINUTE = "minute"
    HOUR = "hour"

    @classmethod
    def _missing_(cls, value: object) -> "TimeUnit":
        return cls.MILLISECOND


_SECONDS = {TimeUnit.MILLISECOND: 0.001, TimeUnit.SECOND: 1, TimeUnit.MINUTE: 60, TimeUnit.HOUR: 3600}


@options
class CheckedConnection:
    name: str = tag(default="", refers_to=METADATA_KEY)
    keep_open_for: str = tag("waitfor", default="", label="Wait")
    unit: TimeUnit = tag("waittime", default=TimeUnit.MILLISECOND, label="Units of time")


@options
class CheckConnectionsOptions:
    connections: list[CheckedConnection] = tag("connections/connection", factory=list)


class CheckConnections(Action[CheckConnectionsOptions]):
    title = "Check DB connections"
    category = "Conditions"

    @classmethod
    def describe(cls, options: CheckConnectionsOptions, given: Given) -> Description:
        return Description()

    def execute(self, result: Result) -> bool:
        failures = []
        for checked in self.options.connections:
            self.raise_if_stopped()
            try:
                with connect(self, checked.name):
                    self.sleep(self.number(checked.keep_open_for, "The wait", blank=0) * _SECONDS[checked.unit])
            except HopError as error:
                failures.append(str(error))
        if failures:
            result.errors += len(failures) - 1
            raise HopError("\n".join(failures))
        return True
