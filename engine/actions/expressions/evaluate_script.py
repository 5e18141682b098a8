import json
from collections.abc import Iterable
from contextlib import closing
from typing import Any

from engine.definitions.options import options
from engine.expressions.javascript import source
from engine.expressions.javascript.run_services import RunServices
from engine.expressions.javascript.v8 import V8, Services
from engine.runtime.action import Action
from engine.runtime.result import Result, ResultFile


@options
class EvaluateScriptOptions:
    script: str = ""


class EvaluateScript(Action[EvaluateScriptOptions]):
    title = "JavaScript"
    resets_errors = False

    @classmethod
    def refusals(cls, options: EvaluateScriptOptions) -> Iterable[str]:
        return source.refusals(options.script)

    def execute(self, result: Result) -> bool:
        # A script gets the number of the action before it.
        facts = {**result.summary(), "number": max(result.depth - 1, 0)}
        # The script sees the errors before it, and then they are forgotten.
        result.errors = 0
        run = RunServices(self)
        services: Services = {
            **run.table(),
            "logText": lambda: result.log_text,
            "resultRows": lambda: [run.fields.encode_rows(batch) for batch in result.rows],
            "resultFiles": lambda: [_described(file) for file in result.files.values()],
            "clearResult": lambda part: getattr(result, part).clear(),
            "setExitStatus": lambda status: setattr(result, "exit_status", status),
        }
        with closing(V8(self.execution, services, "action")) as engine:
            return engine.call("evaluate", f"{json.dumps(source.for_v8(self.options.script))},{json.dumps(facts)}")


def _described(file: ResultFile) -> dict[str, Any]:
    location = file.location
    names = {"uri": location.uri, "path": str(location), "name": location.name}
    return {**names, "comment": file.comment, "origin": file.origin, "kind": file.kind}
