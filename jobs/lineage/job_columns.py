"""The column lineage of one job: the project's flows, between the datasets that the job really touched."""

from collections import defaultdict
from itertools import product

from jobs.lineage.patterns import covers
from jobs.lineage.scope import Scope
from jobs.models import DatasetAccess, Flow, Job, JobDataset, Tracing

# Wildcards on both sides multiply. Past this an event has no column lineage, rather than a part of it.
_MOST_SOURCES = 20_000

FullName = tuple[str, str]


def column_sources(job: Job, used: list[JobDataset]) -> dict[FullName, dict[str, list[list[str]]]]:
    """For each written dataset and each of its columns: the namespace, the name and the column of each source."""
    if not (job.project and any(each.writes for each in used)):
        return {}
    scope = Scope([job.project])
    files = _traced_as_they_ran(scope, job) & {each.file for each in used}
    targets = _real_names(scope, files, used, writes=True)
    sources: dict[str, set[FullName]] = defaultdict(set)
    for (_, _, name), real in _real_names(scope, files, used, writes=False).items():
        sources[name] |= real
    found: dict[FullName, dict[str, list[list[str]]]] = {}
    room = _MOST_SOURCES
    flows = scope.rows(Flow).filter(file__in=files).exclude(source_column="").exclude(target_column="")
    for flow in flows.order_by("target_column", "source", "source_column"):
        for target, source in product(
            targets.get((flow.file, flow.step, flow.target), ()), sorted(sources[flow.source])
        ):
            if (room := room - 1) < 0:
                return {}
            listed = found.setdefault(target, {}).setdefault(flow.target_column, [])
            if [*source, flow.source_column] not in listed:
                listed.append([*source, flow.source_column])
    return found


def _traced_as_they_ran(scope: Scope, job: Job) -> set[str]:
    digests = scope.rows(Tracing).values_list("digests", flat=True).first() or {}
    ran = set(job.executions.values_list("stored_definition", flat=True))
    return {path for path, digest in digests.items() if digest in ran}


def _real_names(
    scope: Scope, files: set[str], used: list[JobDataset], *, writes: bool
) -> dict[tuple[str, str, str], set[FullName]]:
    """By file, step and the name in its settings. A step with one such name means it, whatever a launch made of it."""
    named: dict[tuple[str, str], list[str]] = defaultdict(list)
    for access in scope.rows(DatasetAccess).filter(file__in=files, writes=writes):
        named[access.file, access.step].append(access.dataset)
    touched: dict[tuple[str, str], list[JobDataset]] = defaultdict(list)
    for each in used:
        if each.writes == writes:
            touched[each.file, each.step].append(each)
    real = {}
    for step, names in named.items():
        for name in names:
            meant = [each for each in touched[step] if covers(name, each.dataset)]
            meant = meant or (touched[step] if len(names) == 1 else [])
            real[*step, name] = {(each.namespace, each.full_name) for each in meant}
    return real
