"""The custom logging that Hop's editor sets on one transform or action."""

from engine.definitions.document import Document
from engine.definitions.options import is_yes
from engine.definitions.variables import Variables
from engine.runtime.log import Log, LogLevel
from engine.runtime.result import Result
from engine.runtime.sniffing import rows_for_log

_NO_END = 2**63


def _setting(definition: Document, step: str, key: str) -> str:
    return definition.attribute("debug_plugin", f"{step} : {key}")


def own_level(definition: Document, step: str, variables: Variables) -> LogLevel | None:
    level = _setting(definition, step, "log_level" if definition.kind == "pipeline" else "action_log_level")
    return LogLevel(variables.resolve(level)) if level else None


def logged_rows(definition: Document, transform: str) -> range:
    """The numbers, from 1, of the rows that the Rowlevel level shows."""
    first, last = (_setting(definition, transform, key) for key in ("start_row", "end_row"))
    return range(int(first) if first.isdecimal() else 1, int(last) + 1 if last.isdecimal() and int(last) else _NO_END)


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
