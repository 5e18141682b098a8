"""A result with its files and rows, to and from Hop's `<result>`."""

from typing import Any

from engine.definitions.node import Node
from engine.definitions.options import is_yes
from engine.definitions.project import Project
from engine.definitions.whole_numbers import whole_number
from engine.engines.remote.rows import read_rows, row_tags
from engine.engines.remote.wire import date_text
from engine.errors import HopError
from engine.locations import LocalLocation, Location
from engine.runtime.result import Counters, Result, ResultFile
from engine.values.batch import Batch


def file_tags(result: Result) -> dict[str, Any]:
    """The children of the outer `<result-file>`."""
    return {
        "result-file": [
            {
                "type": file.kind,
                "file": uri,
                "parentorigin": file.parent_origin,
                "origin": file.origin,
                "comment": file.comment,
                "timestamp": date_text(file.added),
            }
            for uri, file in result.files.items()
        ]
    }


def result_row_tags(result: Result, *, for_hop: bool = False) -> dict[str, Any]:
    batches = [batch for batch in result.rows if len(batch)]
    return row_tags(Batch.concat(batches).settled(), for_hop=for_hop) if batches else {}


def read_result(node: Node, project: Project) -> Result:
    def number(name: str) -> int:
        return whole_number(node.get(name), f"The result's {name}", blank=0)

    files = [_read_file(each, project) for each in node.all("result-file/result-file")]
    rows = read_rows(node.first("result-rows") or Node())
    return Result(
        success=is_yes(node.get("result")),
        errors=number("nr_errors"),
        stopped=is_yes(node.get("is_stopped")),
        exit_status=number("exit_status"),
        lines=Counters(**{name: number(f"lines_{name}") for name in Counters().as_dict()}),
        files_retrieved=number("nr_files_retrieved"),
        rows=[rows] if len(rows) else [],
        files={file.location.uri: file for file in files},
    )


def _locate(uri: str, project: Project) -> Location:
    try:
        return project.locate(uri)
    except HopError:
        # It is on the other machine, which matters only to whoever opens it.
        return LocalLocation("/" + uri.removeprefix("file:").lstrip("/"))


def _read_file(node: Node, project: Project) -> ResultFile:
    return ResultFile(
        _locate(node.get("file"), project),
        origin=node.get("origin"),
        parent_origin=node.get("parentorigin"),
        comment=node.get("comment"),
        kind=node.get("type") or "GENERAL",
    )
