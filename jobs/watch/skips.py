"""Tells when a schedule has skipped or missed occurrences, and when it has run again."""

from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef

from jobs.alerts.troubles import mark_well, open_troubles, report_trouble
from jobs.models import Occurrence, Skip, Status, Trouble
from jobs.schedules.timing import zone_of

_TOPIC = "skipped"
# A skip is stamped before its transaction ends, and by another machine's clock.
_OVERLAP = timedelta(minutes=1)


def check_skips(since: datetime, now: datetime) -> None:
    known = Trouble.objects.filter(topic=_TOPIC, schedule=OuterRef("schedule"), seen_at__gte=OuterRef("created_at"))
    new = Skip.objects.filter(~Exists(known), created_at__gt=since - _OVERLAP).select_related("schedule__project")
    for skip in new.order_by("created_at", "id"):
        report_trouble(skip.schedule, _in_words(skip), topic=_TOPIC, state="did not run", seen_at=skip.created_at)
    ran = Occurrence.objects.filter(status__in=(Status.COMPLETED, Status.FAILED))
    later = ran.filter(schedule=OuterRef("schedule"), due_at__gt=OuterRef("seen_at"))
    mark_well(open_troubles().filter(Exists(later), topic=_TOPIC))


def _in_words(skip: Skip) -> str:
    zone = zone_of(skip.schedule)
    first, last = (f"{due.astimezone(zone):%Y-%m-%d %H:%M %Z}" for due in (skip.first_due_at, skip.last_due_at))
    what = f"Its run of {first} was" if skip.count == 1 else f"Its {skip.count:,} runs from {first} to {last} were"
    return f"{what} skipped. {skip.reason}"
