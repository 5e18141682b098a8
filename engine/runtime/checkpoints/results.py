"""What an action or a run did to the result that it was given.

Only that is stored: rows that many actions pass on are then kept once, and an action that is taken over passes on
what the one before it gives this time.
"""

from operator import is_
from typing import Any

from engine.locations import locate
from engine.runtime.checkpoints.checkpoint import Checkpoint
from engine.runtime.result import Counters, Result, ResultFile
from engine.runtime.shared_dict import SharedDict

_FIGURES = ("errors", "stopped", "exit_status", "files_retrieved", "rows_emptied")


def difference(before: Result, after: Result, checkpoint: Checkpoint) -> dict[str, Any]:
    changed = {name: getattr(after, name) for name in _FIGURES if getattr(after, name) != getattr(before, name)}
    if after.lines != before.lines:
        changed["lines"] = after.lines.as_dict()
    if len(after.rows) != len(before.rows) or not all(map(is_, after.rows, before.rows)):
        changed["rows"] = [checkpoint.keep(batch) for batch in after.rows]
    if files := SharedDict.differences(before.files, after.files):
        changed["files"] = {uri: file and _facts_of(file) for uri, file in files.items()}
    return changed | {"success": after.success}


def apply_difference(changed: dict[str, Any], result: Result, checkpoint: Checkpoint) -> None:
    for name in ("success", *_FIGURES):
        setattr(result, name, changed.get(name, getattr(result, name)))
    if "lines" in changed:
        result.lines = Counters(**changed["lines"])
    if "rows" in changed:
        result.rows = [checkpoint.batch_of(digest) for digest in changed["rows"]]
    for uri, facts in changed.get("files", {}).items():
        if facts:
            result.files[uri] = ResultFile(locate(uri), *facts)
        else:
            result.files.pop(uri, None)


def _facts_of(file: ResultFile) -> list[str | float]:
    return [file.origin, file.parent_origin, file.comment, file.kind, file.added]
