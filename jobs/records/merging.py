"""Pages through the jobs of several projects. An index has each one's in order, but none has them together."""

from dataclasses import dataclass, replace
from typing import Any

from django.db.models import QuerySet

from jobs.models import Job

# What the history orders by: a job's `created_at` and its id.
PLACE = ("launched_at", "number")


@dataclass(frozen=True)
class MergedJobs:
    """Has as much of a QuerySet as paging uses. Each part is ordered by PLACE."""

    parts: list[QuerySet[Job]]
    # Where the rows of a page are read from, by their ids.
    whole: QuerySet[Job]
    is_newest_first: bool = True

    def filter(self, **conditions: Any) -> "MergedJobs":
        return replace(self, parts=[part.filter(**conditions) for part in self.parts])

    def exclude(self, **conditions: Any) -> "MergedJobs":
        return replace(self, parts=[part.exclude(**conditions) for part in self.parts])

    def defer(self, *names: str) -> "MergedJobs":
        return replace(self, whole=self.whole.defer(*names))

    def order_by(self, *place: str) -> "MergedJobs":
        return self if place[0].startswith("-") == self.is_newest_first else self.reverse()

    def reverse(self) -> "MergedJobs":
        return MergedJobs([part.reverse() for part in self.parts], self.whole, not self.is_newest_first)

    def __getitem__(self, page: slice) -> list[Job]:
        places = (place for part in self.parts for place in part.values_list(*PLACE)[: page.stop])
        ids = [number for _, number in sorted(places, reverse=self.is_newest_first)[page]]
        jobs = self.whole.order_by().in_bulk(ids)
        return [jobs[number] for number in ids if number in jobs]
