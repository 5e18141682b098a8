"""All that is known of one dataset of a project."""

from dataclasses import dataclass

from jobs import limits
from jobs.errors import Refused
from jobs.lineage.patterns import covers
from jobs.lineage.scope import Scope
from jobs.lineage.walking import Graph, Node, graph_around
from jobs.models import DatasetAccess, DatasetName, FileCall, JobDataset, Project

# Of what a file's steps touched, when a name has to be matched with each.
_LATEST_USES = 2 * limits.STEP_DATASETS


class UnknownDataset(Refused):
    status = 404


@dataclass(frozen=True)
class Step:
    file: str
    step: str
    # The files that run this file.
    callers: list[str]


@dataclass(frozen=True)
class DatasetLineage:
    project: Project
    dataset: str
    column: str
    kind: str
    columns: list[str]
    graph: Graph
    writers: list[Step]
    readers: list[Step]
    last_write: JobDataset | None
    # For one that only jobs know under this name: the names in the settings that stand for it.
    known_as: list[str]


def lineage_of_dataset(scope: Scope, project: Project, dataset: str, column: str = "") -> DatasetLineage:
    scope = scope.only(project)
    names = list(scope.rows(DatasetName).filter(dataset=dataset).order_by("column"))
    known = names[0] if names else scope.rows(JobDataset).filter(dataset=dataset).order_by().first()
    if known is None:
        raise UnknownDataset(f"No file or job of the project '{project}' reads or writes '{dataset}'")
    columns = {each.column.lower(): each.column for each in names if each.column}
    if column and column.lower() not in columns:
        raise UnknownDataset(f"No column '{column}' of '{dataset}' is known")
    column = columns.get(column.lower(), "")
    writers, readers = (_steps(scope, dataset, writes=writes) for writes in (True, False))
    return DatasetLineage(
        project=project,
        dataset=dataset,
        column=column,
        kind=known.kind,
        columns=list(columns.values()),
        graph=graph_around(scope, Node(dataset, column)),
        writers=writers,
        readers=readers,
        last_write=_last_write(scope, dataset, writers),
        known_as=[] if names else _names_for(scope, dataset, known.kind),
    )


def _steps(scope: Scope, dataset: str, *, writes: bool) -> list[Step]:
    accesses = scope.rows(DatasetAccess).filter(dataset=dataset, writes=writes).order_by("file", "step")
    steps = list(accesses.values_list("file", "step")[: limits.LARGEST_PAGE])
    calls = scope.rows(FileCall).filter(called__in={file for file, _ in steps})
    pairs = sorted(set(calls.values_list("called", "caller")))
    return [Step(file, step, [caller for called, caller in pairs if called == file]) for file, step in steps]


def _last_write(scope: Scope, dataset: str, writers: list[Step]) -> JobDataset | None:
    """Under this very name, or by one of its writers under a name that it stands for."""
    written = scope.rows(JobDataset).filter(writes=True).order_by("-id")
    found = list(written.filter(dataset=dataset).values_list("id", flat=True)[:1])
    steps = {(each.file, each.step) for each in writers}
    for file in sorted({file for file, _ in steps})[: limits.LINEAGE_MATCHES]:
        later = written.filter(file=file, id__gt=max(found, default=0)).values_list("id", "step", "dataset")
        found += (pk for pk, step, real in later[:_LATEST_USES] if (file, step) in steps and covers(dataset, real))
    return written.select_related("job").filter(pk=max(found)).first() if found else None


def _names_for(scope: Scope, real: str, kind: str) -> list[str]:
    names = scope.rows(DatasetName).filter(column="", kind=kind).order_by("dataset")
    return [name for name in names.values_list("dataset", flat=True) if covers(name, real)][: limits.LINEAGE_MATCHES]
