import json
from collections.abc import Iterable
from contextlib import closing
from functools import partial
from itertools import groupby
from typing import Any

from engine.definitions.options import options, tag
from engine.expressions.javascript import source
from engine.expressions.javascript.last_value import keeping_last_value
from engine.expressions.javascript.refusals import ACTION_OBJECTS, refusals
from engine.expressions.javascript.run_services import RunServices
from engine.expressions.javascript.v8 import V8, Services
from engine.runtime.action import Action
from engine.runtime.description import Description, Given
from engine.runtime.result import Counters, Result, ResultFile


@options
class EvaluateScriptOptions:
    script: str = tag(default="", language="javascript")


class EvaluateScript(Action[EvaluateScriptOptions]):
    title = "JavaScript"
    category = "Scripting"
    resets_errors = False

    @classmethod
    def describe(cls, options: EvaluateScriptOptions, given: Given) -> Description:
        return Description()

    @classmethod
    def refusals(cls, options: EvaluateScriptOptions) -> Iterable[str]:
        return refusals(options.script, ACTION_OBJECTS)

    def execute(self, result: Result) -> bool:
        # A script gets the number of the action before it.
        facts = {**result.figures(), "number": max(result.depth - 1, 0)}
        # The script sees the errors before it, and then they are forgotten.
        result.errors = 0
        run = RunServices(self)
        services: Services = {
            **run.table(),
            "logText": lambda: result.log_text,
            "resultRows": lambda: [run.fields.encode_rows(batch) for batch in result.rows],
            "resultFiles": lambda: [_described(file) for file in result.files.values()],
            "saveResult": partial(_save, result),
        }
        script = keeping_last_value(source.for_v8(self.options.script))
        with closing(V8(self.execution, services, "result", "action")) as engine:
            return engine.call("evaluate", f"{json.dumps(script)},{json.dumps(facts)}")


def _described(file: ResultFile) -> dict[str, Any]:
    origins = {"origin": file.origin, "parentOrigin": file.parent_origin}
    return {
        "uri": file.location.uri,
        "comment": file.comment,
        "kind": file.kind,
        "added": int(file.added * 1000),
        **origins,
    }


def _save(
    result: Result, exit_status: int, lines: dict[str, int], places: list[list[int]] | None, uris: list[str] | None
) -> None:
    """`places` and `uris` are the rows and files that the script left, or None if it never looked at them."""
    result.exit_status, result.lines = exit_status, Counters(**lines)
    if places is not None:
        by_batch = groupby(places, key=lambda place: place[0])
        result.rows = [result.rows[number].take([position for _, position in rows]) for number, rows in by_batch]
    if uris is not None:
        result.files = {uri: result.files[uri] for uri in uris}
