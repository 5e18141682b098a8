"""Answers with a job, at once or after `?wait=`. Hundreds of waits may end at the same moment."""

import time
from collections.abc import Callable
from contextlib import nullcontext
from datetime import tzinfo
from functools import cache
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from jobs.api.fields import validated
from jobs.api.job_serializers import AwaitSerializer, JobSerializer
from jobs.models import Job
from jobs.queue.endings import await_end, room_to_wait
from jobs.queue.shared_look import SharedLook
from jobs.queue.waiting import waits
from jobs.records.history import retries_of

_ARRIVAL = "hopcontrol.arrival"


def note_arrival(respond: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """A middleware, so that the time which signing in takes counts towards the wait."""

    def middleware(request: HttpRequest) -> HttpResponse:
        request.META[_ARRIVAL] = time.monotonic()
        return respond(request)

    return middleware


def answer_after_waiting(request: Request, get_job: Callable[[], Job], status: int = 200) -> Response:
    """For as long as `?wait=` says. Where there is no room to wait, nothing is launched."""
    seconds = validated(AwaitSerializer, request.query_params)["wait"]
    with room_to_wait() if seconds else nullcontext():
        job = get_job()
        try:
            return job_response(await_end(job, request.META[_ARRIVAL] + seconds) if seconds else job, status)
        except Job.DoesNotExist:
            raise NotFound(f"Job {job.pk} was deleted.") from None


def job_response(job: Job, status: int = 200) -> Response:
    return Response(_look_in(timezone.get_current_timezone()).ask(job), status=status)


def described(jobs: list[Job]) -> list[dict[str, Any]]:
    return list(JobSerializer(jobs, many=True, context={"waits": waits(jobs), "retries": retries_of(jobs)}).data)


@cache
def _look_in(zone: tzinfo) -> SharedLook[Job, dict[str, Any]]:
    """One for each, as times are given in the zone of the request that has the turn."""
    return SharedLook(described)
