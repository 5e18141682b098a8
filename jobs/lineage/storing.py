"""Stores what the inspector has found of a project's lineage."""

import json
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import partial
from itertools import islice
from typing import Any

from django.db import transaction

from jobs.models import DatasetAccess, DatasetName, Flow, Project, StepText, Tracing
from jobs.process.storable import storable

_ROWS_AT_ONCE = 500
# For each key of the inspector's answer: the model, and the fields that its rows have.
_TABLES: dict[str, tuple[Any, tuple[str, ...]]] = {
    "names": (DatasetName, ("dataset", "kind", "column", "folded")),
    "accesses": (DatasetAccess, ("file", "step", "dataset", "writes")),
    "flows": (Flow, ("file", "step", "source", "source_column", "target", "target_column")),
    "texts": (StepText, ("file", "step", "texts", "folded")),
}


def store_lineage(project: Project, found: dict[str, Any], fingerprint: str, started_at: datetime) -> None:
    """In short transactions, since on SQLite everyone else waits for each. Meanwhile the lineage counts as behind.

    It gives way to an attempt that started later. After a failure nothing stays, as it could hold what has since
    been made a secret.
    """
    with transaction.atomic():
        if not Project.objects.filter(pk=project.pk).exists():
            return
        Tracing.objects.get_or_create(project=project, defaults={"tried_at": started_at})
    # Each UPDATE of it holds the row, and says whether this is still the latest attempt.
    ours = Tracing.objects.filter(project=project, tried_at__lte=started_at)
    if not ours.update(tried_at=started_at, fingerprint="", digests={}):
        return
    for key, (model, fields) in _TABLES.items():
        for change in _changes(model, fields, project, found.get(key, [])):
            with transaction.atomic():
                if not ours.update(tried_at=started_at):
                    return
                change()
    failure = storable(found.get("failure", ""))
    ours.update(fingerprint=fingerprint, failure=failure, gaps=found.get("gaps", []), digests=found.get("digests", {}))


def _changes(
    model: Any, fields: tuple[str, ...], project: Project, rows: list[list[Any]]
) -> Iterator[Callable[[], object]]:
    """What makes the stored rows these, a batch at a time. Those that are the same stay."""
    new = {json.dumps(row): row for row in rows}
    stored = model.objects.filter(project=project).values_list("pk", *fields)
    gone = iter([pk for pk, *row in stored if new.pop(json.dumps(row), None) is None])
    while batch := list(islice(gone, _ROWS_AT_ONCE)):
        yield model.objects.filter(pk__in=batch).delete
    added = (model(project_id=project.pk, **dict(zip(fields, row, strict=True))) for row in new.values())
    while batch := list(islice(added, _ROWS_AT_ONCE)):
        yield partial(model.objects.bulk_create, batch)
