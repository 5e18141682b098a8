"""Asks a running job, on whichever worker, for the rows that pass a transform."""

import time
from dataclasses import asdict
from typing import Any

from django.contrib.auth.models import User

from jobs.access.audit import record_once_a_minute
from jobs.database import release_connection
from jobs.errors import Refused, WrongState
from jobs.models import Job, Sniff, Status
from jobs.process.messages import SniffRequest
from jobs.queue.endings import room_to_wait

_POLL_SECONDS = 0.1
# On top of the time asked for, for the request and its reply to travel.
_TRAVEL_SECONDS = 5


def sniff(job: Job, request: SniffRequest, *, by: User) -> dict[str, Any]:
    """Waits for `fields`, and `rows` as text: as many as were asked for, or those that passed in the time.

    `passed` counts the rows so far, and `state` is running, paused or finished. Only a running transform is waited for.
    """
    status = Job.objects.filter(pk=job.pk).values_list("status", flat=True).first()
    if status == Status.QUEUED:
        raise WrongState(f"Job {job.pk} is not running: it is still queued")
    if status != Status.RUNNING:
        raise WrongState(f"Job {job.pk} is not running: it has ended, so no more rows will pass")
    with room_to_wait():
        record_once_a_minute(by, "job.sniff", job, request.transform)
        asked = Sniff.objects.filter(pk=Sniff.objects.create(job=job, request=asdict(request)).pk)
        deadline = time.monotonic() + request.seconds + _TRAVEL_SECONDS
        try:
            while True:
                release_connection()
                time.sleep(_POLL_SECONDS)
                reply, status = asked.values_list("reply", "job__status").first() or (None, None)
                if reply is not None or status != Status.RUNNING or time.monotonic() > deadline:
                    break
        finally:
            asked.delete()
    if reply and "error" in reply:
        raise Refused(reply["error"], field="transform")
    # Without an answer, the job has ended meanwhile, or is slow to start or to hear.
    state = "running" if status == Status.RUNNING else "finished"
    return reply or {"fields": [], "rows": [], "state": state, "passed": None}
