"""`hopcontrol check`: which files of a project can run, and what keeps the others from it."""

import argparse
import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import itemgetter
from pathlib import Path

from engine.analysis.files import Checker, Verdict
from engine.errors import HopError
from engine.locations import LocalLocation
from hopcontrol.folders import add_folder_arguments, files_by_project
from hopcontrol.terminal import keeping_output_clear, print_lines

ALL_RUNNABLE, SOME_NOT_RUNNABLE = 0, 1


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="hopcontrol check",
        description="Tell which pipelines and workflows can run. It runs nothing and connects to nothing. "
        "Exit status: 0 all can run, 1 some cannot, 2 bad arguments.",
    )
    add_folder_arguments(parser)
    asked = parser.parse_args(arguments)
    with keeping_output_clear():
        verdicts = dict(sorted(_check(asked.folder, asked.environment), key=itemgetter(0)))
    if asked.json:
        print(_as_json(verdicts))
    else:
        print_lines(_as_text(verdicts))
    return ALL_RUNNABLE if all(verdict.runnable for verdict in verdicts.values()) else SOME_NOT_RUNNABLE


def _check(folder: Path, environment: str) -> Iterator[tuple[str, Verdict]]:
    for project, paths in files_by_project(folder, environment):
        if isinstance(project, HopError):
            yield from ((path, Verdict([str(project)])) for path in paths)
            continue
        checker = Checker(project)
        for path in paths:
            verdict = checker.check(LocalLocation(folder / path))
            yield path, replace(verdict, warnings=[*project.warnings, *verdict.warnings])


def _as_json(verdicts: dict[str, Verdict]) -> str:
    files = [{"path": path, "runnable": verdict.runnable, **vars(verdict)} for path, verdict in verdicts.items()]
    return json.dumps({"files": files}, indent=2)


def _as_text(verdicts: dict[str, Verdict]) -> list[str]:
    lines = []
    for path, verdict in verdicts.items():
        lines.append(f"{'ok' if verdict.runnable else 'CANNOT RUN':10}  {path}")
        lines += (f"{'':12}- {problem}" for problem in verdict.problems)
        lines += (f"{'':12}- warning: {warning}" for warning in verdict.warnings)
    runnable = sum(verdict.runnable for verdict in verdicts.values())
    total = f"{runnable} of {len(verdicts)} files can run." if verdicts else "There is no .hpl or .hwf file here."
    return [*lines, "", total] if lines else [total]
