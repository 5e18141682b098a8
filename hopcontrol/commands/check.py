"""`hopcontrol check`: which files of a project can run, and what keeps the others from it."""

import argparse
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from pathlib import Path
from typing import Any

from engine.analysis.departures import Departure, departures_in
from engine.analysis.files import Checker, Verdict
from engine.definitions.parsing import KINDS
from engine.definitions.project import Project
from engine.errors import HopError
from engine.locations import LocalLocation
from engine.runtime.context import RunContext
from hopcontrol.configuration_check import verdict_on_configuration
from hopcontrol.folders import add_common_options, files_by_project
from hopcontrol.terminal import keeping_output_clear, print_lines
from jobs.projects.configuration_file import NAME, NAMES, configuration_files

ALL_RUNNABLE, SOME_NOT_RUNNABLE = 0, 1


@dataclass
class _Report:
    path: str
    verdict: Verdict
    # Each with the names of the steps that it touches.
    departures: Sequence[tuple[Departure, list[str]]] = ()


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="hopcontrol check",
        description="Tell which pipelines and workflows can run, and whether hopcontrol.yaml is right. "
        "It runs nothing and connects to nothing. "
        "Exit status: 0 all can run, 1 some cannot, 2 bad arguments.",
    )
    parser.add_argument(
        "place", type=_place, metavar="PATH", help="a project, a folder of one or of several, or one file of one"
    )
    add_common_options(parser)
    parser.add_argument(
        "--departures", action="store_true", help="also list where each file's results may differ from Hop's"
    )
    asked = parser.parse_args(arguments)
    with keeping_output_clear():
        reports = sorted(_check(asked.place, asked), key=attrgetter("path"))
    if asked.json:
        print(json.dumps({"files": [_as_data(report, asked.departures) for report in reports]}, indent=2))
    else:
        print_lines(_as_text(reports))
    return ALL_RUNNABLE if all(report.verdict.runnable for report in reports) else SOME_NOT_RUNNABLE


def _place(text: str) -> Path:
    place = Path(text).absolute()
    if not (place.is_dir() or (place.is_file() and (place.suffix.lower() in KINDS or place.name.lower() in NAMES))):
        raise argparse.ArgumentTypeError(f"{text} is not a folder, nor an .hpl or .hwf file, nor a {NAME}")
    return place


def _check(place: Path, asked: argparse.Namespace) -> Iterator[_Report]:
    folder, only = (place, "") if place.is_dir() else (place.parent, place.name)
    projects = files_by_project(folder, asked, only)
    if not only or only.lower() in NAMES:
        yield from _check_configurations(folder, [each for each, _ in projects if isinstance(each, Project)])
    for project, paths in [] if only.lower() in NAMES else projects:
        if isinstance(project, HopError):
            yield from (_Report(path, Verdict([str(project)])) for path in paths)
            continue
        checker = Checker(project)
        for path in paths:
            file = LocalLocation(folder / path)
            verdict = checker.check(file)
            verdict = replace(verdict, warnings=[*project.warnings, *verdict.warnings])
            yield _Report(path, verdict, _departures_of(file, project) if asked.departures else ())


def _check_configurations(folder: Path, projects: list[Project]) -> Iterator[_Report]:
    """Of the folder, and of each project within it."""
    top = folder.resolve()
    by_home = {Path(each.variables["PROJECT_HOME"]).resolve(): each for each in projects}
    for home in {top, *by_home}:
        if home.is_relative_to(top) and (files := configuration_files(home)):
            yield _Report(files[0].relative_to(top).as_posix(), verdict_on_configuration(home, by_home.get(home)))


def _departures_of(file: LocalLocation, project: Project) -> list[tuple[Departure, list[str]]]:
    context = RunContext(project, only_checks=True)
    try:
        return list(departures_in(context.load(file), context))
    except HopError:
        # The verdict says why the file cannot be read.
        return []


def _as_data(report: _Report, with_departures: bool) -> dict[str, Any]:
    data = {"path": report.path, "runnable": report.verdict.runnable, **vars(report.verdict)}
    if with_departures:
        data["departures"] = [
            {"where": each.where, "in_hop": each.hop, "here": each.ours, "steps": steps}
            for each, steps in report.departures
        ]
    return data


def _as_text(reports: list[_Report]) -> list[str]:
    lines = []
    for report in reports:
        lines.append(f"{'ok' if report.verdict.runnable else 'CANNOT RUN':10}  {report.path}")
        lines += (f"{'':12}- {problem}" for problem in report.verdict.problems)
        lines += (f"{'':12}- warning: {warning}" for warning in report.verdict.warnings)
        for departure, steps in report.departures:
            lines.append(f"{'':12}- departure: {departure.where} (at {', '.join(map(repr, steps))})")
            lines += (f"{'':16}In Hop: {departure.hop}", f"{'':16}Here:   {departure.ours}")
    runnable = sum(report.verdict.runnable for report in reports)
    total = f"{runnable} of {len(reports)} files can run." if reports else "There is no .hpl or .hwf file here."
    return [*lines, "", total] if lines else [total]
