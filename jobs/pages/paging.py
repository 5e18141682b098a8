"""Pages through rows by their time, which costs the same on any page and needs no count."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, QueryDict

from jobs.errors import Refused
from jobs.records.merging import MergedJobs

ROWS = 20
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


@dataclass(frozen=True)
class Page:
    rows: list[Any]
    # The values of `after` and `before` that lead to its neighbours. Empty where there is none.
    newer: str
    older: str


def page_of(
    newest_first: QuerySet[Any] | MergedJobs,
    query: QueryDict,
    size: int = ROWS,
    by: tuple[str, str] = ("created_at", "id"),
) -> Page:
    """`by` names the time and the id that order the rows. A place beyond either end gives the page at that end."""

    def beyond(cursor: str, onward: str, back: str) -> QuerySet[Any] | MergedJobs:
        time, number = _place(cursor)
        passed = {by[0]: time, f"{by[1]}__{back}": number}
        return newest_first.filter(**{f"{by[0]}__{onward}": time}).exclude(**passed)

    if after := query.get("after"):
        rows = list(beyond(after, "gte", "lte").reverse()[: size + 1])
        if len(rows) > size:
            return Page(rows[size - 1 :: -1], newer=_cursor(rows[size - 1]), older=_cursor(rows[0]))
    elif before := query.get("before"):
        if rows := list(beyond(before, "lte", "gte")[: size + 1]):
            return Page(rows[:size], newer=_cursor(rows[0]), older=_cursor_if_more(rows, size))
        rows = list(newest_first.reverse()[: size + 1])
        return Page(rows[:size][::-1], newer=_cursor_if_more(rows, size), older="")
    rows = list(newest_first[: size + 1])
    return Page(rows[:size], newer="", older=_cursor_if_more(rows, size))


def with_held_rows(rows: Sequence[Any], every_row: QuerySet[Any], request: HttpRequest) -> list[Any]:
    """Adds those that have left the page, but that static/js/aim.js still holds under the user's pointer."""
    held = {int(number) for number in re.findall(r"[0-9]{1,18}", request.headers.get("Held-Rows", ""))[:ROWS]}
    return [*rows, *every_row.filter(pk__in=held - {row.pk for row in rows})]


def _cursor_if_more(rows: list[Any], size: int) -> str:
    return _cursor(rows[size - 1]) if len(rows) > size else ""


def _cursor(row: Any) -> str:
    return f"{(row.created_at - _EPOCH) // _MICROSECOND}_{row.pk}"


def _place(cursor: str) -> tuple[datetime, int]:
    microseconds, _, number = cursor.partition("_")
    try:
        return _EPOCH + int(microseconds) * _MICROSECOND, int(number)
    except (ValueError, OverflowError):
        raise Refused("The address names no page of the list") from None
