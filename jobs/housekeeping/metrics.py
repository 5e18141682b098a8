"""The service's figures for Prometheus. All are read from the database, so every web process gives the same."""

from collections.abc import Iterator
from datetime import datetime
from itertools import accumulate

from django.db.models import Exists, Min, OuterRef, Q
from django.db.models.functions import Coalesce
from django.utils import timezone
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector

from jobs.access.rights import Rights
from jobs.housekeeping.pool_metrics import pool_metrics
from jobs.housekeeping.schedule_metrics import schedule_metrics
from jobs.models import FINISHED, Alert, Job, Repository, Role, Schedule, Tally
from jobs.models.tallies import BUCKET_SECONDS
from jobs.queue.overview import overview
from jobs.queue.transitions import ready_jobs


class ServiceCollector(Collector):
    """Labels and totals alike are of the projects that the caller sees."""

    def __init__(self, rights: Rights) -> None:
        self._rights = rights

    def collect(self) -> Iterator[Metric]:
        for part in (_queue, pool_metrics, _endings, _delays, _syncs, schedule_metrics):
            yield from part(self._rights)


def _queue(rights: Rights) -> Iterator[Metric]:
    now = overview(rights)
    yield _gauge("jobs_queued", "Jobs that wait.", now.queued)
    yield _gauge("jobs_running", "Jobs that hold a slot.", now.running)
    yield _gauge("max_parallel", "Max in parallel.", now.max_parallel)
    yield _gauge("workers_taking_jobs", "Workers that take jobs.", now.workers)
    yield _gauge("workers_holding", "Workers that take none, as they drain or their disk is full.", now.holding)
    yield _gauge("cores", "Of the workers' machines.", now.cores)
    yield _gauge("cpu_used_ratio", "Of the workers' machines.", now.cpu_percent / 100)
    yield _gauge("memory_bytes", "Of the workers' machines.", now.memory_bytes)
    yield _gauge("memory_used_bytes", "Of the workers' machines.", now.memory_used_bytes)


def _endings(rights: Rights) -> Iterator[Metric]:
    ended = CounterMetricFamily("hopcontrol_jobs_ended", "Jobs that have ended.", labels=["status"])
    durations = HistogramMetricFamily("hopcontrol_job_duration_seconds", "How long jobs ran.", labels=["status"])
    tallies = list(rights.rows(Tally))
    for status in FINISHED:
        own = [tally for tally in tallies if tally.status == status]
        counts = (sum(tally.jobs for tally in own if tally.bucket == most) for most in (*BUCKET_SECONDS, 0))
        totals = list(accumulate(counts))
        bounds = [*(str(float(most)) for most in BUCKET_SECONDS), "+Inf"]
        ended.add_metric([status], totals[-1])
        durations.add_metric([status], list(zip(bounds, totals, strict=True)), sum(tally.seconds for tally in own))
    yield from (ended, durations)


def _delays(rights: Rights) -> Iterator[Metric]:
    ready = rights.rows(ready_jobs(timezone.now()))
    ready_since = ready.aggregate(since=Min(Coalesce("not_before", "created_at")))["since"]
    due_since = rights.rows(Schedule).aggregate(since=Min("next_run_at"))["since"]
    # With a join, SQLite would go through all of a team's jobs.
    seen = Q() if rights.has(Role.VIEWER) else Exists(rights.rows(Job).filter(pk=OuterRef("job")))
    unsent = Alert.waiting().filter(seen).count()
    yield _gauge("queue_wait_seconds", "The longest wait of a job that is ready to start.", _age(ready_since))
    yield _gauge("schedule_lag_seconds", "How far the most overdue schedule is behind.", _age(due_since))
    yield _gauge("alerts_pending", "Alerts that are still to be sent.", unsent)


def _syncs(rights: Rights) -> Iterator[Metric]:
    failing = GaugeMetricFamily("hopcontrol_sync_failing", "1 if the last sync failed.", labels=["project"])
    for name, error in rights.rows(Repository).values_list("project__name", "sync_error"):
        failing.add_metric([name], bool(error))
    yield failing


def _gauge(name: str, description: str, value: float) -> Metric:
    return GaugeMetricFamily(f"hopcontrol_{name}", description, value)


def _age(moment: datetime | None) -> float:
    return max((timezone.now() - moment).total_seconds(), 0) if moment else 0
