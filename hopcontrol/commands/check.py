"""`hopcontrol check`: which files of a project can run, and what keeps the others from it."""

import argparse
import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from engine.analysis.files import Checker, Verdict
from engine.definitions.discovery import discover_project
from engine.definitions.listing import definition_files
from engine.errors import HopError
from engine.locations import LocalLocation

ALL_RUNNABLE, SOME_NOT_RUNNABLE = 0, 1


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="hopcontrol check",
        description="Tell which pipelines and workflows can run. It runs nothing and connects to nothing. "
        "Exit status: 0 all can run, 1 some cannot, 2 bad arguments.",
    )
    parser.add_argument("folder", type=Path, metavar="DIR", help="a project, a folder of one, or a folder of several")
    parser.add_argument("-e", "--environment", default="", help="an environment of hop-config.json")
    parser.add_argument("--json", action="store_true", help="print JSON")
    asked = parser.parse_args(arguments)
    if not asked.folder.is_dir():
        parser.error(f"{asked.folder} is not a folder")
    verdicts = _check(asked.folder.absolute(), asked.environment)
    print(_as_json(verdicts) if asked.json else _as_text(verdicts))
    return ALL_RUNNABLE if all(verdict.runnable for verdict in verdicts.values()) else SOME_NOT_RUNNABLE


def _check(folder: Path, environment: str) -> dict[str, Verdict]:
    """Each file in the project that `hopcontrol run` would find for it, or else with the folder as its home."""
    checkers: dict[str, Checker] = {}
    by_folder: dict[Path, tuple[Checker, list[str]]] = {}
    verdicts = {}
    for path in definition_files(folder):
        file = folder / path
        try:
            if file.parent not in by_folder:
                project = discover_project(str(file), environment=environment, fallback_home=folder)
                checker = checkers.setdefault(project.variables["PROJECT_HOME"], Checker(project))
                by_folder[file.parent] = checker, project.warnings
            checker, warnings = by_folder[file.parent]
            verdict = checker.check(LocalLocation(file))
            verdicts[path] = replace(verdict, warnings=[*warnings, *verdict.warnings])
        except HopError as error:
            verdicts[path] = Verdict([str(error)])
    return verdicts


def _as_json(verdicts: dict[str, Verdict]) -> str:
    files = [{"path": path, "runnable": verdict.runnable, **vars(verdict)} for path, verdict in verdicts.items()]
    return json.dumps({"files": files}, indent=2)


def _as_text(verdicts: dict[str, Verdict]) -> str:
    lines = []
    for path, verdict in verdicts.items():
        lines.append(f"{'ok' if verdict.runnable else 'CANNOT RUN':10}  {path}")
        lines += (f"{'':12}- {problem}" for problem in verdict.problems)
        lines += (f"{'':12}- warning: {warning}" for warning in verdict.warnings)
    runnable = sum(verdict.runnable for verdict in verdicts.values())
    total = f"{runnable} of {len(verdicts)} files can run." if verdicts else "There is no .hpl or .hwf file here."
    return "\n".join([*lines, "", total] if lines else [total])
