"""The custom logging that Hop's editor sets on one transform or action."""

from base64 import b64decode
from collections.abc import Mapping

from engine.definitions.document import Document
from engine.definitions.node import parse_xml
from engine.definitions.options import is_yes, read_options
from engine.definitions.variables import Variables
from engine.errors import HopError
from engine.kernels.condition import Condition
from engine.runtime.log import Log, LogLevel
from engine.runtime.result import Result
from engine.runtime.sniffing import rows_for_log
from engine.values.batch import Batch

_NO_END = 2**63


def _setting(definition: Document, step: str, key: str) -> str:
    return definition.attribute("debug_plugin", f"{step} : {key}")


def own_level(definition: Document, step: str, variables: Variables) -> LogLevel | None:
    level = _setting(definition, step, "log_level" if definition.kind == "pipeline" else "action_log_level")
    return LogLevel(variables.resolve(level)) if level else None


class RowLog:
    """Shows the rows that a transform writes: all of them, or those chosen by their numbers and by a condition."""

    def __init__(self, definition: Document, transform: str, log: Log) -> None:
        first, last = (_setting(definition, transform, key) for key in ("start_row", "end_row"))
        self._start = max(int(first) - 1, 0) if first.isdecimal() else 0
        self._end = int(last) if last.isdecimal() and int(last) else _NO_END
        self._condition = _setting(definition, transform, "condition")
        self._log = log
        self._passed = 0

    def show(self, batch: Batch) -> None:
        start, end = (min(max(position - self._passed, 0), len(batch)) for position in (self._start, self._end))
        self._passed += len(batch)
        try:
            chosen = self._meeting_condition(batch.slice(start, max(end - start, 0)))
        except (HopError, ValueError) as error:
            self._log.basic(f"No more rows are logged, since the condition for them cannot be tested: {error}")
            self._end, self._condition = 0, ""
            return
        for row in rows_for_log(chosen):
            self._log.write(LogLevel.ROWLEVEL, f"Wrote row: {row}")

    def _meeting_condition(self, batch: Batch) -> Batch:
        if not self._condition:
            return batch
        condition = read_options(Condition, parse_xml(b64decode(self._condition), "The condition"))
        return batch if condition.is_empty else batch.filter(condition.holds(batch))


def log_outcome(definition: Document, action: str, result: Result, log: Log) -> None:
    def wanted(what: str) -> bool:
        return is_yes(_setting(definition, action, f"action_log_{what}"))

    if wanted("result"):
        counts = ", ".join(f"{name}={count}" for name, count in result.lines.as_dict().items())
        log.minimal(f"Action results: result={str(result.success).lower()}, errors={result.errors}, {counts}")
    if wanted("result_rows"):
        rows = (f" - {row}" for batch in result.rows for row in rows_for_log(batch))
        log.minimal("\n".join(["Action result rows:", *rows]))
    if wanted("result_files"):
        files = (f" - {file.location} from {file.origin}" for file in result.files.values())
        log.minimal("\n".join(["Action result files:", *files]))


def log_changed_variables(
    definition: Document, action: str, variables: Mapping[str, str], at_start: Mapping[str, str], log: Log
) -> None:
    if is_yes(_setting(definition, action, "action_log_variables")):
        changed = (name for name, value in variables.items() if value != at_start.get(name))
        listed = (f" - {name}={variables[name]}" for name in changed if not name.startswith("Internal."))
        log.minimal("\n".join(["Action notable variables:", *listed]))
