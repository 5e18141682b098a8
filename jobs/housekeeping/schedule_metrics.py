"""Each schedule's last success, for Prometheus."""

from collections.abc import Iterator

from django.db.models import OuterRef, Subquery
from prometheus_client.core import GaugeMetricFamily, Metric

from jobs.access.rights import Rights
from jobs.models import Occurrence, Schedule, Status


def schedule_metrics(rights: Rights) -> Iterator[Metric]:
    """Of the latest date that has completed, so that filling in an old one hides no stale schedule."""
    success = _family("success_timestamp_seconds", "When its latest date completed. 0 if none has.")
    duration = _family("duration_seconds", "How long that took.")
    rows = _family("rows_written", "How many rows that wrote.")
    completed = Occurrence.objects.filter(schedule=OuterRef("pk"), succeeded_at__isnull=False).order_by("-due_at")
    schedules = rights.rows(Schedule).annotate(latest=Subquery(completed.values("pk")[:1])).order_by("pk")
    listed = list(schedules.values_list("project__name", "name", "pk", "latest"))
    occurrences = Occurrence.objects.in_bulk([latest for *_, latest in listed if latest])
    for project, name, number, latest in listed:
        # Two schedules of a project may have one name.
        labels, last = [project, name, str(number)], occurrences.get(latest) or Occurrence()
        success.add_metric(labels, last.succeeded_at.timestamp() if last.succeeded_at else 0)
        for family, figure in ((duration, last.seconds), (rows, last.rows_written)):
            # If that date has been run again and failed, the figures are those of the failure.
            if figure is not None and last.status == Status.COMPLETED:
                family.add_metric(labels, figure)
    yield from (success, duration, rows)


def _family(name: str, description: str) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"hopcontrol_schedule_last_{name}", description, labels=["project", "schedule", "id"])
