"""Finds datasets and columns by their names, and steps by any text of their settings."""

import re
from dataclasses import dataclass
from typing import Any

from django.db.models import Max
from django.db.models.functions import Length

from jobs import limits
from jobs.lineage.scope import Scope
from jobs.models import DatasetName, JobDataset, StepText

_AROUND_A_MATCH = 60


@dataclass(frozen=True)
class SettingMatch:
    project_id: int
    file: str
    step: str
    setting: str
    before: str
    match: str
    after: str


@dataclass(frozen=True)
class Matches:
    datasets: list[dict[str, Any]]
    columns: list[dict[str, Any]]
    settings: list[SettingMatch]
    # Whether any of the three was cut short.
    has_more: bool


def search(scope: Scope, text: str) -> Matches:
    """In any letter case. Without a text it gives the first datasets."""
    most, folded = limits.LINEAGE_MATCHES, text.casefold()
    names = scope.rows(DatasetName).filter(folded__contains=folded).values("project_id", "dataset", "kind", "column")
    # The closest matches first.
    names = names.order_by(*([Length("folded")] if text else []), "folded", "dataset", "project_id")
    datasets: list[Any] = list(names.filter(column="")[: most + 1])
    if not text:
        return Matches(datasets[:most], [], [], len(datasets) > most)
    datasets += (each for each in _touched_by_jobs(scope, text) if each not in datasets)
    columns: list[Any] = list(names.exclude(column="")[: most + 1])
    steps = scope.rows(StepText).filter(folded__contains=folded).defer("folded").order_by("project_id", "file", "step")
    settings = [_first_match(step, text) for step in steps[: most + 1]]
    return Matches(
        datasets[:most], columns[:most], settings[:most], max(map(len, (datasets, columns, settings))) > most
    )


def _touched_by_jobs(scope: Scope, text: str) -> list[dict[str, Any]]:
    """The real names behind wildcards and stamps. No index finds a part of a name, so only the latest are searched."""
    newest = JobDataset.objects.aggregate(newest=Max("id"))["newest"] or 0
    recent = scope.rows(JobDataset).filter(id__gt=newest - limits.SEARCHED_JOB_DATASETS, dataset__icontains=text)
    found = recent.values("project_id", "dataset", "kind").alias(last=Max("id")).order_by("-last")
    return [{**each, "column": ""} for each in found[: limits.LINEAGE_MATCHES + 1]]


def _first_match(step: StepText, wanted: str) -> SettingMatch:
    label, text = next((each for each in step.texts if wanted.casefold() in each[1].casefold()), step.texts[0])
    start, end = found.span() if (found := re.search(re.escape(wanted), text, re.IGNORECASE)) else (0, 0)
    before = "…" * (start > _AROUND_A_MATCH) + text[max(start - _AROUND_A_MATCH, 0) : start]
    after = text[end : end + _AROUND_A_MATCH] + "…" * (len(text) > end + _AROUND_A_MATCH)
    return SettingMatch(step.project_id, step.file, step.step, label, before, text[start:end], after)
