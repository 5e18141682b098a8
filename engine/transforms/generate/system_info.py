import socket
from collections.abc import Callable

from engine.definitions.job_dates import due_time
from engine.definitions.node import Node
from engine.definitions.options import options, tag
from engine.locations import locate
from engine.runtime.description import Description, Given
from engine.runtime.execution import Execution
from engine.runtime.field_source import FieldSource
from engine.runtime.result import Result
from engine.transforms.generate import machine
from engine.transforms.generate.periods import BOUNDARIES
from engine.values.batch import Batch
from engine.values.calendar import DAY_MS, day_number
from engine.values.convert import convert_value
from engine.values.field import Field
from engine.values.moments import from_datetime, now_ms, zone
from engine.values.types import HopType, Value, repeated

LookUp = Callable[["SystemInfo"], Value]

# Each is the last successful start of such a run: null in Hop, unless its run configuration keeps a history.
_START_RANGES = {"start date range": "pipeline", "workflow start date range": "workflow"}
# Hop knows these only with exactly these capitals and spaces.
_ODD_CODES = (
    " pipeline name",
    " pipeline file name",
    "User modified",
    "Date modified",
    "Hostname",
    "Hostname real",
    "IP address",
    "Current PID",
)


def _codes_of_hop() -> list[str]:
    return [code for code in _FACTS if not code.startswith(("last quarter", "last year", "prev month", "prev week"))]


def _write_code(code: str, node: Node) -> None:
    node.text = next((each for each in _ODD_CODES if each.strip().lower() == code), code)


@options
class InfoField:
    name: str = ""
    code: str = tag(
        "type",
        default="",
        parse=lambda node: node.text.strip().lower(),
        write=_write_code,
        label="Type",
        offers=_codes_of_hop,
    )

    @property
    def fact(self) -> tuple[HopType, LookUp]:
        # Hop gives null for what it has dropped since Kettle, such as the command line arguments.
        return _FACTS.get(self.code, (HopType.NONE, lambda _: None))

    def to_field(self) -> Field:
        kind, _ = self.fact
        return Field(self.name, kind, *((10, 0) if kind is HopType.INTEGER else (-1, -1)))


@options
class SystemInfoOptions:
    fields: list[InfoField] = tag("fields/field", factory=list)


class SystemInfo(FieldSource[SystemInfoOptions]):
    title = "Get system info"
    category = "Input"

    @classmethod
    def describe(cls, options: SystemInfoOptions, given: Given) -> Description:
        return Description(given.input.plus(*(each.to_field() for each in options.fields)))

    @classmethod
    def history_needs(cls, options: SystemInfoOptions) -> dict[str, str]:
        return {_START_RANGES[each.code]: each.code for each in options.fields if each.code in _START_RANGES}

    def open(self) -> None:
        self.previous = self.pipeline.call.previous if self.pipeline.caller else Result(success=False)
        self.previous_counts = _counts(self.previous)

    def process(self, batch: Batch) -> Batch:
        facts = (each.fact for each in self.options.fields)
        return batch.extended(self.outgoing, *(repeated(look_up(self), kind, len(batch)) for kind, look_up in facts))


def _started_ms(execution: Execution | None) -> int | None:
    return int(execution.started_at * 1000) if execution and execution.started_at else None


def _workflow_started_ms(info: SystemInfo) -> int | None:
    parent = info.pipeline.parent
    return _started_ms(parent) if parent and parent.kind == "workflow" else None


def _modified_ms(info: SystemInfo) -> Value:
    saved_date = Field("modified_date", mask="yyyy/MM/dd HH:mm:ss.SSS", lenient_dates=True)
    return convert_value(info.pipeline.properties.modified_date, saved_date, HopType.DATE)


def _hostname(info: SystemInfo) -> str:
    return info.context.project.system_properties.get("HOP_SYSTEM_HOSTNAME") or socket.gethostname()


def _counts(result: Result) -> dict[str, int]:
    return {
        "exist status": result.exit_status,
        "entry nr": result.depth,
        "nr errors": result.errors,
        "nr rows": sum(map(len, result.rows)),
        "nr files": len(result.files),
        "nr files retrieved": result.files_retrieved,
        **{f"nr lines {name}": count for name, count in result.lines.as_dict().items()},
    }


def _today(info: SystemInfo) -> int:
    """The day of the job's date, as its schedule has it, unless the user has chosen a zone for the project's files."""
    due = due_time(info.pipeline.variables)
    if due and not info.context.project.system_properties.get("user.timezone"):
        return day_number(due.year, due.month, due.day)
    return zone().wall(from_datetime(due) if due else now_ms()) // DAY_MS


def _from_today(boundary: Callable[[int], int]) -> LookUp:
    return lambda info: boundary(_today(info))


def _of_the_machine(figure: Callable[[], Value]) -> LookUp:
    return lambda _: figure()


def _previous_count(name: str) -> LookUp:
    return lambda info: info.previous_counts[name]


_LOOK_UPS: dict[HopType, dict[str, LookUp]] = {
    HopType.DATE: {
        "system date (variable)": lambda _: now_ms(),
        "system date (fixed)": lambda info: _started_ms(info.pipeline),
        "end date range": lambda info: _started_ms(info.pipeline),
        "workflow end date range": _workflow_started_ms,
        "date modified": _modified_ms,
        **dict.fromkeys(_START_RANGES, lambda _: None),
        **{code: _from_today(boundary) for code, boundary in BOUNDARIES.items()},
    },
    HopType.STRING: {
        "pipeline name": lambda info: info.pipeline.name,
        "pipeline file name": lambda info: str(locate(info.pipeline.uri)) if info.pipeline.uri else None,
        "user modified": lambda info: info.pipeline.properties.modified_user or None,
        "hostname": _hostname,
        "hostname real": _hostname,
        "ip address": _of_the_machine(machine.ip_address),
        "previous result log text": lambda info: info.previous.log_text or None,
    },
    HopType.INTEGER: {
        "copy of transform": lambda info: info.copy.number,
        **{code: _of_the_machine(figure) for code, figure in machine.FIGURES.items()},
        **{f"previous result {name}": _previous_count(name) for name in _counts(Result())},
    },
    HopType.BOOLEAN: {
        "previous result result": lambda info: info.previous.success,
        "previous result is stopped": lambda info: info.previous.stopped,
    },
}
_FACTS = {code: (kind, look_up) for kind, look_ups in _LOOK_UPS.items() for code, look_up in look_ups.items()}
