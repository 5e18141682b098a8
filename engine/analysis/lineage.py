"""Which columns, tables and files feed which others, through the pipelines and workflows of a project."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import NamedTuple

from engine.analysis.described import DescribedFile, DescribedStep
from engine.analysis.streams import describe_file
from engine.analysis.variables import has_variable
from engine.errors import HopError
from engine.errors import describe as cause_of
from engine.locations import Location
from engine.runtime.context import RunContext
from engine.runtime.description import Write
from engine.runtime.refusals import role_in
from engine.values.datasets import ANY_COLUMN, Column, Dataset
from engine.values.types import HopType


class Edge(NamedTuple):
    """An end whose name is ANY_COLUMN is a whole table or file."""

    # The URI of the file, and the name of its step, that writes the target.
    file: str
    step: str
    source: Column
    target: Column


@dataclass
class Lineage:
    edges: list[Edge] = field(default_factory=list)
    # What could not be followed, so that edges may be missing: a file's URI with the cause.
    gaps: list[tuple[str, str]] = field(default_factory=list)


def lineage_of(files: Iterable[Location], context: RunContext) -> Lineage:
    """Of these files of one project, and of those that they call. Nothing runs, and no connection is opened."""
    by_itself: set[Edge] = set()
    for_a_caller: set[Edge] = set()
    gaps: set[tuple[str, str]] = set()
    readers: dict[Dataset, set[tuple[str, str]]] = defaultdict(set)
    written: set[Dataset] = set()
    for location in files:
        try:
            top = describe_file(context.load(location), context)
        except HopError as error:
            gaps.add((location.uri, str(error).removeprefix(f"{location} ").removeprefix(f"{location}: ")))
            continue
        gaps.update((location.uri, cause) for cause in _failures(top))
        for file in top.with_calls():
            uri = file.definition.uri
            for name, step in file.steps.items():
                (by_itself if file is top else for_a_caller).update(Edge(uri, name, *ends) for ends in _ends(step))
                written.update(write.dataset for write in step.description.writes)
                for dataset in step.description.reads:
                    readers[dataset].add((uri, name))
    settled = {(edge.file, edge.step) for edge in for_a_caller}
    edges = for_a_caller | {edge for edge in by_itself if not (_has_variable(edge) and edge[:2] in settled)}
    for source, target in _overlaps(written, readers.keys()):
        edges.update(Edge(*reader, _whole(source), _whole(target)) for reader in readers[target])
    return Lineage(sorted(_in_one_spelling(edges)), sorted(gaps))


def _failures(file: DescribedFile) -> Iterator[str]:
    for name, step in file.steps.items():
        if step.failure and not step.has_answered:
            yield f"{role_in(file.definition)} '{name}': {cause_of(step.failure)}"


def _ends(step: DescribedStep) -> Iterator[tuple[Column, Column]]:
    writes = step.description.writes
    filling = {source.dataset for write in writes for each in write.columns.values() for source in each.sources}
    for write in writes:
        for name, each in write.columns.items():
            target = Column(write.dataset, name)
            yield from ((source, target) for source in each.sources if source != target)
        own = step.description.reads if write.origins is None else write.origins
        if write.columns and write.origins is None:
            own = [dataset for dataset in own if dataset not in filling]
        wholes = {*own, *_behind(write, step)} - {write.dataset}
        yield from ((_whole(dataset), _whole(write.dataset)) for dataset in wholes)


def _behind(write: Write, step: DescribedStep) -> set[Dataset]:
    """The datasets upstream whose part in it the columns do not show."""
    fields = write.columns.values()
    if any(each.type is HopType.NONE and not each.sources for each in fields):
        return {*step.influence.read, *(column.dataset for column in step.influence.used)}
    shown = {(source.dataset, source.name.lower()) for each in fields for source in each.sources}
    deciding = {column.dataset for column in step.influence.used if (column.dataset, column.name.lower()) not in shown}
    return deciding | (step.influence.read - {dataset for dataset, _ in shown})


def _overlaps(written: Iterable[Dataset], read: Iterable[Dataset]) -> set[tuple[Dataset, Dataset]]:
    """Each written file with one that is read under another name: by a wildcard, or as a part of a folder."""
    written, read = ([each for each in datasets if each.kind == "file"] for datasets in (written, read))
    return {*_covered(written, read), *((part, whole) for whole, part in _covered(read, written))}


def _covered(wholes: list[Dataset], parts: list[Dataset]) -> Iterator[tuple[Dataset, Dataset]]:
    by_folder = defaultdict(list)
    for whole in wholes:
        start, wildcard, _ = whole.name.partition("*")
        by_folder[start.rpartition("/")[0] if wildcard else start].append(whole)
    for part in parts:
        steps = part.name.split("/")
        for whole in (each for depth in range(len(steps)) for each in by_folder.get("/".join(steps[:depth]), ())):
            pattern = whole.name.replace("[", "[[]") if "*" in whole.name else "*"
            if whole.name and whole != part and fnmatchcase(part.name, pattern):
                yield whole, part


def _in_one_spelling(edges: set[Edge]) -> set[Edge]:
    """Columns match in any letter case. The spelling of a writer wins."""
    spelt: dict[tuple[Dataset, str], Column] = {}
    for column in (*sorted(edge.target for edge in edges), *sorted(edge.source for edge in edges)):
        spelt.setdefault((column.dataset, column.name.lower()), column)
    return {Edge(*edge[:2], *(spelt[end.dataset, end.name.lower()] for end in edge[2:])) for edge in edges}


def _has_variable(edge: Edge) -> bool:
    return has_variable(str(edge.source.dataset)) or has_variable(str(edge.target.dataset))


def _whole(dataset: Dataset) -> Column:
    return Column(dataset, ANY_COLUMN)
