"""The figures of pools, and of the projects that have a limit."""

from collections.abc import Iterator, Mapping

from prometheus_client.core import GaugeMetricFamily, Metric

from jobs.access.rights import Rights
from jobs.models import Pool, Project
from jobs.queue.pools import pools_seen
from jobs.queue.uses import Uses


def pool_metrics(rights: Rights) -> Iterator[Metric]:
    uses, projects = Uses(rights), rights.rows(Project)
    yield from _gauges("pool", {pool: pool.slots for pool in pools_seen(rights)}, uses)
    yield from _gauges("project", {each: each.limit for each in projects if each.limit is not None}, uses)


def _gauges(kind: str, slots: Mapping[Pool | Project, int], uses: Uses) -> Iterator[Metric]:
    most = GaugeMetricFamily(f"hopcontrol_{kind}_slots", "How many of its jobs may run at once.", labels=[kind])
    running = GaugeMetricFamily(f"hopcontrol_{kind}_jobs_running", "Its jobs that hold a slot.", labels=[kind])
    queued = GaugeMetricFamily(f"hopcontrol_{kind}_jobs_queued", "Its jobs that wait.", labels=[kind])
    for limited, number in slots.items():
        most.add_metric([limited.name], number)
        running.add_metric([limited.name], uses.of(limited).running)
        queued.add_metric([limited.name], uses.of(limited).queued)
    yield from (most, running, queued)
