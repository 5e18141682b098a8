import socket
from collections.abc import Callable
from functools import partial

from engine.definitions.options import options, tag
from engine.locations import locate
from engine.runtime.execution import Execution
from engine.runtime.result import Result
from engine.transforms.generate import machine
from engine.transforms.generate.field_source import FieldSource
from engine.transforms.generate.periods import BOUNDARIES
from engine.values.batch import Batch
from engine.values.convert import convert_value
from engine.values.field import Field
from engine.values.moments import now_ms
from engine.values.types import HopType, Value, repeated

Fact = tuple[HopType, Callable[[], Value]]

# Each is the last successful start of such a run: null in Hop, unless its run configuration keeps a history.
_START_RANGES = {"start date range": "pipeline", "workflow start date range": "workflow"}


@options
class InfoField:
    name: str = ""
    code: str = tag("type", default="", parse=lambda node: node.text.strip().lower())


@options
class SystemInfoOptions:
    fields: list[InfoField] = tag("fields/field", factory=list)


class SystemInfo(FieldSource[SystemInfoOptions]):
    title = "Get system info"

    @classmethod
    def history_needs(cls, options: SystemInfoOptions) -> dict[str, str]:
        return {_START_RANGES[each.code]: each.code for each in options.fields if each.code in _START_RANGES}

    def open(self) -> None:
        facts = self._of_the_clock() | self._of_the_pipeline() | self._of_the_machine() | self._of_previous_result()
        self._fields = []
        for each in self.options.fields:
            # Hop gives null for what it has dropped since Kettle, such as the command line arguments.
            kind, look_up = facts.get(each.code, (HopType.NONE, lambda: None))
            field = Field(each.name, kind, *((10, 0) if kind is HopType.INTEGER else (-1, -1)))
            self._fields.append((field, look_up))

    def process(self, batch: Batch) -> Batch:
        return batch.append(*((field, repeated(look_up(), field.type, len(batch))) for field, look_up in self._fields))

    def _workflow(self) -> Execution | None:
        parent = self.pipeline.parent
        return parent if parent and parent.kind == "workflow" else None

    def _of_the_clock(self) -> dict[str, Fact]:
        workflow = self._workflow()
        moments: dict[str, Callable[[], int | None]] = {
            "system date (variable)": now_ms,
            "system date (fixed)": partial(_started_ms, self.pipeline),
            "end date range": partial(_started_ms, self.pipeline),
            "workflow end date range": partial(_started_ms, workflow),
            **dict.fromkeys(_START_RANGES, lambda: None),
            **{code: partial(_from_now, boundary) for code, boundary in BOUNDARIES.items()},
        }
        return {code: (HopType.DATE, moment) for code, moment in moments.items()}

    def _of_the_pipeline(self) -> dict[str, Fact]:
        pipeline, properties = self.pipeline, self.pipeline.properties
        saved_date = Field("modified_date", mask="yyyy/MM/dd HH:mm:ss.SSS", lenient_dates=True)
        return {
            "copy of transform": (HopType.INTEGER, lambda: self.copy.number),
            "pipeline name": (HopType.STRING, lambda: pipeline.name),
            "pipeline file name": (HopType.STRING, lambda: str(locate(pipeline.uri)) if pipeline.uri else None),
            "user modified": (HopType.STRING, lambda: properties.modified_user or None),
            "date modified": (HopType.DATE, partial(convert_value, properties.modified_date, saved_date, HopType.DATE)),
        }

    def _of_the_machine(self) -> dict[str, Fact]:
        named = self.context.project.system_properties.get("HOP_SYSTEM_HOSTNAME")
        return {
            **dict.fromkeys(("hostname", "hostname real"), (HopType.STRING, lambda: named or socket.gethostname())),
            "ip address": (HopType.STRING, machine.ip_address),
            **{code: (HopType.INTEGER, figure) for code, figure in machine.FIGURES.items()},
        }

    def _of_previous_result(self) -> dict[str, Fact]:
        result = self.pipeline.call.previous if self.pipeline.caller else Result(success=False)
        counts = {
            "exist status": result.exit_status,
            "entry nr": result.depth,
            "nr errors": result.errors,
            "nr rows": sum(map(len, result.rows)),
            "nr files": len(result.files),
            "nr files retrieved": result.files_retrieved,
            **{f"nr lines {name}": count for name, count in result.lines.as_dict().items()},
        }
        return {
            "previous result result": (HopType.BOOLEAN, lambda: result.success),
            "previous result is stopped": (HopType.BOOLEAN, lambda: result.stopped),
            "previous result log text": (HopType.STRING, lambda: result.log_text or None),
            **{f"previous result {code}": (HopType.INTEGER, partial(counts.get, code)) for code in counts},
        }


def _started_ms(execution: Execution | None) -> int | None:
    return int(execution.started_at * 1000) if execution and execution.started_at else None


def _from_now(boundary: Callable[[int], int]) -> int:
    return boundary(now_ms())
