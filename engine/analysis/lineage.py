"""Which columns, tables and files feed which others, through the pipelines and workflows of a project."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import NamedTuple

from engine.analysis.described import DescribedFile, DescribedStep
from engine.analysis.streams import describe_file
from engine.analysis.variables import has_variable
from engine.errors import describe as cause_of
from engine.locations import Location
from engine.runtime.context import RunContext
from engine.runtime.description import Write
from engine.runtime.refusals import role_in
from engine.values.datasets import ANY_COLUMN, Column, Dataset
from engine.values.types import HopType


class Edge(NamedTuple):
    """An end whose name is ANY_COLUMN is a whole table or file."""

    # The URI of the file, and the name of its step, that writes the target, or reads the source under that name.
    file: str
    step: str
    source: Column
    target: Column


class Access(NamedTuple):
    """A step reads or writes a column, or with ANY_COLUMN its dataset, whether or not an edge comes of it."""

    file: str
    step: str
    column: Column
    writes: bool


@dataclass
class Lineage:
    edges: list[Edge]
    accesses: list[Access]
    # What could not be followed, so that edges may be missing: a file's URI with the cause.
    gaps: list[tuple[str, str]]


@dataclass
class _Facts:
    edges: set[Edge] = field(default_factory=set)
    accesses: set[Access] = field(default_factory=set)

    def add(self, file: DescribedFile) -> None:
        for name, step in file.steps.items():
            self.edges.update(Edge(file.definition.uri, name, *ends) for ends in _ends(step))
            self.accesses.update(Access(file.definition.uri, name, *each) for each in _accessed(step))


def lineage_of(files: Iterable[Location], context: RunContext) -> Lineage:
    """Of these files of one project, and of those that they call. Nothing runs, and no connection is opened."""
    alone, called = _Facts(), _Facts()
    gaps: set[tuple[str, str]] = set()
    for location in files:
        try:
            file, *calls = describe_file(context.load(location), context).with_calls()
        except Exception as error:  # One odd file must not hide the others.
            gaps.add((location.uri, cause_of(error).removeprefix(f"{location} ").removeprefix(f"{location}: ")))
            continue
        gaps.update((location.uri, cause) for cause in _failures(file))
        alone.add(file)
        for each in calls:
            called.add(each)
    # What a file by itself names with a variable, its callers have settled as far as anything can.
    settled = {access[:2] for access in called.accesses}
    edges = called.edges | {each for each in alone.edges if each[:2] not in settled or not _has_variable(*each[2:])}
    accesses = called.accesses | {
        each for each in alone.accesses if each[:2] not in settled or not _has_variable(each.column)
    }
    edges.update(_overlaps(accesses))
    spelt = _spellings(edges, accesses)
    return Lineage(
        sorted({each._replace(source=spelt[each.source], target=spelt[each.target]) for each in edges}),
        sorted({each._replace(column=spelt[each.column]) for each in accesses}),
        sorted(gaps),
    )


def _accessed(step: DescribedStep) -> Iterator[tuple[Column, bool]]:
    """Each with whether it is written."""
    reads, writes = step.description.reads, step.description.writes
    written = (each for write in writes for each in write.columns.values())
    sources = (source for each in (*step.output.layout, *written) for source in each.sources)
    yield from ((_whole(dataset), False) for dataset in reads)
    yield from ((source, False) for source in sources if source.dataset in reads)
    yield from ((Column(write.dataset, name), True) for write in writes for name in (ANY_COLUMN, *write.columns))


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


def _overlaps(accesses: set[Access]) -> Iterator[Edge]:
    """From a written file to one that is read under another name: by a wildcard, or as a part of a folder."""
    files = [each for each in accesses if each.column.name == ANY_COLUMN and each.column.dataset.kind == "file"]
    written = {each.column.dataset for each in files if each.writes}
    readers: dict[Dataset, list[Access]] = defaultdict(list)
    for each in files:
        if not each.writes:
            readers[each.column.dataset].append(each)
    for source, target in (*_covered(written, readers), *(pair[::-1] for pair in _covered(readers, written))):
        yield from (Edge(each.file, each.step, _whole(source), each.column) for each in readers[target])


def _covered(wholes: Iterable[Dataset], parts: Iterable[Dataset]) -> Iterator[tuple[Dataset, Dataset]]:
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


def _spellings(edges: set[Edge], accesses: set[Access]) -> dict[Column, Column]:
    """Columns match in any letter case. The spelling of a writer wins."""
    written = {each.column for each in accesses if each.writes}
    others = {each.column for each in accesses} | {end for edge in edges for end in (edge.source, edge.target)}
    first: dict[tuple[Dataset, str], Column] = {}
    return {
        each: first.setdefault((each.dataset, each.name.lower()), each) for each in sorted(written) + sorted(others)
    }


def _has_variable(*columns: Column) -> bool:
    return any(has_variable(str(column.dataset)) for column in columns)


def _whole(dataset: Dataset) -> Column:
    return Column(dataset, ANY_COLUMN)
