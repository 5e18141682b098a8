"""Stores what the inspector has found of a project's lineage."""

import json
from datetime import datetime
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


@transaction.atomic
def store_lineage(project: Project, found: dict[str, Any], fingerprint: str, started_at: datetime) -> None:
    """After a failure nothing stays, as it could hold what has since been made a secret."""
    if not Project.objects.filter(pk=project.pk).exists():
        return
    tracing, _ = Tracing.objects.select_for_update().get_or_create(project=project, defaults={"tried_at": started_at})
    if tracing.tried_at > started_at:
        return
    tracing.fingerprint, tracing.tried_at, tracing.failure = fingerprint, started_at, storable(found.get("failure", ""))
    tracing.gaps, tracing.digests = found.get("gaps", []), found.get("digests", {})
    tracing.save()
    for key, (model, fields) in _TABLES.items():
        _replace(model, fields, project, found.get(key, []))


def _replace(model: Any, fields: tuple[str, ...], project: Project, rows: list[list[Any]]) -> None:
    """Writes only what differs, since on SQLite everyone else waits meanwhile."""
    new = {json.dumps(row): row for row in rows}
    stored = model.objects.filter(project=project).values_list("pk", *fields)
    gone = iter([pk for pk, *row in stored if new.pop(json.dumps(row), None) is None])
    while batch := list(islice(gone, _ROWS_AT_ONCE)):
        model.objects.filter(pk__in=batch).delete()
    added = (model(project_id=project.pk, **dict(zip(fields, row, strict=True))) for row in new.values())
    model.objects.bulk_create(added, _ROWS_AT_ONCE)
