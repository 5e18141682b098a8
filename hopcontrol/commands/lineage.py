"""`hopcontrol lineage`: which columns, tables and files feed which others."""

import argparse
import json
import os
import sys
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from engine.analysis.lineage import lineage_of
from engine.errors import HopError
from engine.locations import LocalLocation, locate
from engine.runtime.context import RunContext
from engine.values.datasets import ANY_COLUMN, Column
from hopcontrol.folders import add_folder_arguments, files_by_project
from hopcontrol.terminal import keeping_output_clear, print_lines


class _Line(NamedTuple):
    file: str
    target: Column
    source: Column


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="hopcontrol lineage",
        description="Show which columns, tables and files feed which others. It runs nothing and connects to nothing. "
        "What it cannot follow is named on the standard error.",
    )
    add_folder_arguments(parser)
    asked = parser.parse_args(arguments)
    lines: set[_Line] = set()
    gaps: list[tuple[str, str]] = []
    for project, paths in files_by_project(asked.folder, asked):
        if isinstance(project, HopError):
            gaps += ((path, str(project)) for path in paths)
            continue
        files = (LocalLocation(asked.folder / path) for path in paths)
        with keeping_output_clear():
            found = lineage_of(files, RunContext(project, only_checks=True))
        lines.update(_Line(_path(edge.file, asked.folder), edge.target, edge.source) for edge in found.edges)
        gaps += ((_path(uri, asked.folder), cause) for uri, cause in found.gaps)
    if asked.json:
        print(_as_json(sorted(lines)))
    else:
        print_lines(_as_text(sorted(lines)) if lines else ["No step here writes what another has read."])
    print_lines((f"Not followed: {path}: {cause}" for path, cause in gaps), sys.stderr)
    return 0


def _path(uri: str, folder: Path) -> str:
    file = locate(uri)
    return Path(os.path.relpath(file.local_path, folder)).as_posix() if file.local_path else str(file)


def _as_json(lines: list[_Line]) -> str:
    def end(column: Column) -> dict[str, str | None]:
        return {"dataset": str(column.dataset), "column": None if column.name == ANY_COLUMN else column.name}

    edges = [{"file": line.file, "from": end(line.source), "to": end(line.target)} for line in lines]
    return json.dumps({"edges": edges}, indent=2)


def _as_text(lines: list[_Line]) -> Iterator[str]:
    for (file, dataset), writing in groupby(lines, lambda line: (line.file, line.target.dataset)):
        yield f"{dataset}, in {file}"
        for name, feeding in groupby(writing, lambda line: line.target.name):
            sources = ", ".join(_source(line.source) for line in feeding)
            yield f"  {'(as a whole)' if name == ANY_COLUMN else name} <- {sources}"


def _source(column: Column) -> str:
    return str(column.dataset) if column.name == ANY_COLUMN else f"{column.dataset} [{column.name}]"
