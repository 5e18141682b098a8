from datetime import UTC, datetime, timedelta

NOON = datetime(2027, 1, 4, 12, tzinfo=UTC)


def at(hours=0, **more):
    """So long after noon."""
    return NOON + timedelta(hours=hours, **more)


def launched(schedule):
    return list(schedule.jobs.order_by("id").values_list("due_at", flat=True))


def skipped(schedule):
    return list(schedule.skips.order_by("id").values_list("first_due_at", "last_due_at", "count"))
