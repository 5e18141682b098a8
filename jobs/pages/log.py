"""The pieces of a job's log that its page asks for. Lines count from 0."""

from django import forms
from django.http import JsonResponse
from django.views.decorators.http import require_safe

from jobs.access.guards import SignedInRequest, requires
from jobs.access.roles import InProject
from jobs.models import Job
from jobs.pages.replies import validated
from jobs.records import logs

_LINES = 300
_MATCHES = 1000
# A browser lays out long lines slowly. The download has them whole.
_CHARACTERS = 4000


class Window(forms.Form):
    start = forms.IntegerField(min_value=-_LINES, max_value=2**31 - 1)
    count = forms.IntegerField(min_value=1, max_value=_LINES)


class Search(forms.Form):
    text = forms.CharField(strip=False, max_length=1000)
    place = forms.IntegerField()


@requires(InProject.VIEWER)
@require_safe
def lines(request: SignedInRequest, job_id: int) -> JsonResponse:
    """A negative start counts from the end."""
    job = request.rights.get(Job.objects.defer("parameters"), pk=job_id)
    window = validated(Window(request.GET))
    start = window["start"] if window["start"] >= 0 else max(job.log_lines + window["start"], 0)
    found = [_clipped(line) for line in logs.read_lines(job, start, window["count"])]
    state = {"total": job.log_lines, "firstError": job.first_error_line, "active": job.is_active}
    return JsonResponse({"start": start, "lines": found, **state})


@requires(InProject.VIEWER)
@require_safe
def matches(request: SignedInRequest, job_id: int) -> JsonResponse:
    """How many lines hold the text, and the batch of them with match number `place`. Past an end it goes around."""
    job = request.rights.get(Job.objects.defer("parameters"), pk=job_id)
    search = validated(Search(request.GET))
    found = logs.matching_lines(job, search["text"])
    place = search["place"] % len(found) if found else 0
    start = place - place % _MATCHES
    return JsonResponse({"count": len(found), "start": start, "lines": list(found[start : start + _MATCHES])})


def _clipped(line: str) -> str:
    return line if len(line) <= _CHARACTERS else f"{line[:_CHARACTERS]}… (the download has the whole line)"
