"""Stores an OpenLineage event with a job's start and with its end. It is sent afterwards, as an alert is."""

import logging
from collections import defaultdict
from typing import Any

from django.db import transaction

from jobs.alerts.messages import message_about
from jobs.alerts.receivers import lineage_receiver
from jobs.database import OUTAGE
from jobs.lineage.job_columns import column_sources
from jobs.models import Alert, Job, JobDataset, Preferences, Status

logger = logging.getLogger(__name__)

_STATES = {Status.RUNNING: "START", Status.COMPLETED: "COMPLETE", Status.FAILED: "FAIL", Status.CANCELLED: "ABORT"}


def queue_event(job: Job) -> None:
    """Within the transaction in which the job starts, or ends after it has started."""
    if not job.is_in_service or not lineage_receiver(Preferences.load()):
        return
    try:
        with transaction.atomic():
            run = _run_of(job)
            if receiver := lineage_receiver(Preferences.locked()):
                receiver.tell(Alert.Event.LINEAGE, message_about(job, run["state"]), run=run)
    except OUTAGE:
        raise
    except Exception:  # The job must not suffer for it.
        logger.exception("The OpenLineage event of %s could not be made", job)


def _run_of(job: Job) -> dict[str, Any]:
    """What jobs.alerts.openlineage takes. It holds no parameter: a value may be private, whatever its name."""
    used = list(job.datasets.all())
    columns = column_sources(job, used)
    outputs = _merged([each for each in used if each.writes])
    return {
        "state": _STATES[Status(job.status)],
        "time": (job.ended_at or job.started_at or job.created_at).isoformat(),
        "id": str(job.uuid),
        "namespace": job.project.name if job.project else "hopcontrol",
        "name": job.file or job.name,
        "kind": job.kind,
        "error": job.reason if job.status == Status.FAILED else "",
        "inputs": _merged([each for each in used if not each.writes]),
        "outputs": [each | {"columns": columns.get((each["namespace"], each["name"]), {})} for each in outputs],
    }


def _merged(used: list[JobDataset]) -> list[dict[str, Any]]:
    """Each dataset once. It has a count if each of its steps has one."""
    counts: dict[tuple[str, str], list[int | None]] = defaultdict(list)
    for each in used:
        counts[each.namespace, each.full_name].append(each.rows)
    return [
        {"namespace": namespace, "name": name, "rows": None if None in rows else sum(filter(None, rows))}
        for (namespace, name), rows in counts.items()
    ]
