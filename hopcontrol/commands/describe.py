"""`hopcontrol describe`: each step of a file with its fields, and what it reads and writes."""

import argparse
import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from engine.analysis.described import DescribedFile, DescribedStep
from engine.analysis.doubt import Stream
from engine.analysis.streams import describe_file
from engine.definitions.discovery import discover_project
from engine.definitions.document import Step
from engine.definitions.pipeline import PipelineDefinition, TransformStep
from engine.errors import HopError, MissingField, WrongType, describe
from engine.locations import locate
from engine.runtime.context import RunContext
from engine.runtime.launch import load_file
from engine.runtime.refusals import role_in
from engine.values.datasets import Dataset
from engine.values.types import HopType
from hopcontrol.options import add_environment_options
from hopcontrol.terminal import keeping_output_clear, print_lines

DESCRIBED, UNREADABLE = 0, 1


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="hopcontrol describe",
        description="Show each step of a pipeline or workflow with its fields, and what it reads and writes. "
        "It runs nothing. Exit status: 0 described, 1 the file cannot be read, 2 bad arguments.",
    )
    parser.add_argument("file", metavar="FILE", help="the .hpl or .hwf, also looked for under the project's home")
    parser.add_argument("-j", "--project", default="", help="a project of hop-config.json")
    add_environment_options(parser)
    parser.add_argument("--connect", action="store_true", help="ask the databases for the fields of queries")
    parser.add_argument("--json", action="store_true", help="print JSON")
    asked = parser.parse_args(arguments)
    try:
        project = discover_project(
            asked.file, project=asked.project, environment=asked.environment, environment_files=asked.environment_files
        )
        context = RunContext(project, only_checks=True)
        with keeping_output_clear():
            file = describe_file(load_file(context, asked.file), context, asks_databases=asked.connect)
    except (HopError, OSError) as error:
        print_lines([f"ERROR: {describe(error)}"], sys.stderr)
        return UNREADABLE
    if asked.json:
        steps = [_as_json(step, file.steps.get(step.name)) for step in file.definition.steps]
        print(json.dumps({"transforms": [], f"{role_in(file.definition)}s": steps}, indent=2))
    else:
        print_lines(_as_text(file))
    return DESCRIBED


def _as_json(step: Step, described: DescribedStep | None) -> dict[str, Any]:
    described = described or DescribedStep(step, {})
    fields = [{"name": each.name, "type": each.type.value} for each in described.output.layout]
    return {
        "name": step.name,
        "type": step.type,
        "fields": fields if described.output.is_known and isinstance(step, TransformStep) else None,
        "reads": _names(described.description.reads),
        "writes": _names(write.dataset for write in described.description.writes),
        "notes": _notes(described),
    }


def _as_text(file: DescribedFile) -> Iterator[str]:
    for name, described in file.steps.items():
        yield f"{name} ({described.step.type})"
        yield from (f"  reads {each}" for each in _names(described.description.reads))
        yield from (f"  writes {each}" for each in _names(write.dataset for write in described.description.writes))
        yield from (f"  runs {each}" for each in dict.fromkeys(_shown(each) for each in described.calls))
        yield from (f"  ! {note}" for note in _notes(described))
        if isinstance(file.definition, PipelineDefinition):
            yield from _fields(described.output, "  ")
            for target, step in file.steps.items():
                if name in step.inputs and step.inputs[name].layout != described.output.layout:
                    yield f"  to {target}:"
                    yield from _fields(step.inputs[name], "    ")
    yield from (
        f"{step.name} ({step.type}) does not run" for step in file.definition.steps if step.name not in file.steps
    )


def _fields(stream: Stream, indent: str) -> Iterator[str]:
    width = max(map(len, stream.layout.names), default=0)
    for field in stream.layout:
        yield f"{indent}- {field.name:{width}}  {'(type unknown)' if field.type is HopType.NONE else field.type.value}"
    if not stream.has_names:
        yield f"{indent}- ({'other ' if stream.layout else ''}fields unknown)"


def _notes(described: DescribedStep) -> list[str]:
    notes, failure = [*described.problems, *described.warnings], described.failure
    # A complaint of a field that is not among those is not certain.
    if failure and not isinstance(failure, (MissingField, WrongType)) and str(failure) not in notes:
        notes.append(f"It could not be described: {describe(failure)}")
    return notes


def _names(datasets: Iterable[Dataset]) -> list[str]:
    return list(dict.fromkeys(map(str, datasets)))


def _shown(called: DescribedFile) -> str:
    return locate(called.definition.uri).name
