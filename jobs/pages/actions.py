"""What an operator does to jobs."""

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST

from jobs.access.guards import SignedInRequest, requires
from jobs.access.intents import key_of
from jobs.access.roles import InProject
from jobs.errors import WrongState
from jobs.models import DefinitionFile, Job, Trigger
from jobs.pages.launch_form import LaunchForm
from jobs.pages.relaunch_form import RelaunchForm
from jobs.pages.replies import done, go_to, validated
from jobs.queue import continuing, control, launching

_PAST_TENSE = {"relaunch": "Relaunched", "cancel": "Cancelled", "delete": "Deleted"}


class BulkForm(forms.Form):
    action = forms.CharField()
    ids = forms.RegexField(r"^\d{1,18}(,\d{1,18})*$", label="Selected jobs")


@requires(InProject.VIEWER, change=InProject.OPERATOR)
@require_http_methods(["GET", "POST"])
def launch(request: SignedInRequest, file_id: int) -> HttpResponse:
    file = request.rights.get(DefinitionFile.objects.select_related("project"), pk=file_id)
    if request.method == "GET":
        form = LaunchForm(file=file, rights=request.rights, auto_id="launch-%s")
        return render(
            request, "launch/form.html", {"form": form, "file": file, "acts_as": request.rights.acts_as(file.project)}
        )
    options = validated(LaunchForm(request.POST, file=file, rights=request.rights))
    if file.project.trunk:
        options["branch"] = file.project.name
    job = launching.launch(
        file.path, project=file.project.main, trigger=Trigger.PAGE, by=request.user, key=key_of(request), **options
    )
    return done(f"Launched {job.name} as job {job.pk}")


@requires(InProject.OPERATOR)
@require_POST
def relaunch(request: SignedInRequest, job_id: int) -> HttpResponse:
    job = request.rights.get(Job, pk=job_id)
    again = launching.relaunch(
        job, trigger=Trigger.PAGE, by=request.user, key=key_of(request), latest="latest" in request.GET
    )
    return _outcome(request, f"Relaunched {job.name} as job {again.pk}", reverse("job", args=[again.pk]))


@requires(InProject.OPERATOR)
@require_http_methods(["GET", "POST"])
def edit_and_relaunch(request: SignedInRequest, job_id: int) -> HttpResponse:
    job = request.rights.get(Job, pk=job_id)
    if request.method == "GET":
        return render(request, "job/relaunch.html", {"job": job, "form": RelaunchForm(job=job)})
    asked = validated(RelaunchForm(request.POST, job=job))
    again = launching.relaunch(job, trigger=Trigger.PAGE, by=request.user, key=key_of(request), **asked)
    return go_to(request, reverse("job", args=[again.pk]), f"Relaunched {job.name} as job {again.pk}")


@requires(InProject.OPERATOR)
@require_POST
def continue_job(request: SignedInRequest, job_id: int) -> HttpResponse:
    job = request.rights.get(Job, pk=job_id)
    onward = continuing.continue_job(
        job, trigger=Trigger.PAGE, by=request.user, key=key_of(request), latest="latest" in request.GET
    )
    return go_to(request, reverse("job", args=[onward.pk]), f"Continued {job.name} as job {onward.pk}")


@requires(InProject.OPERATOR)
@require_POST
def cancel(request: SignedInRequest, job_id: int) -> HttpResponse:
    job = request.rights.get(Job, pk=job_id)
    control.cancel(job, by=request.user)
    return done(f"{'Cancelling' if job.is_active else 'Cancelled'} job {job.pk}")


@requires(InProject.OPERATOR)
@require_POST
def delete(request: SignedInRequest, job_id: int) -> HttpResponse:
    job = request.rights.get(Job, pk=job_id)
    control.delete(job, by=request.user)
    return _outcome(request, f"Deleted job {job.pk}", reverse("home"))


@requires(InProject.OPERATOR)
@require_POST
def set_paused(request: SignedInRequest, job_id: int, paused: bool) -> HttpResponse:
    job = request.rights.get(Job, pk=job_id)
    control.set_paused(job, paused, by=request.user)
    return done(f"{'Paused' if paused else 'Resumed'} job {job.pk}")


@requires(InProject.OPERATOR)
@require_POST
def bulk(request: SignedInRequest) -> HttpResponse:
    asked = validated(BulkForm(request.POST))
    action, ids = asked["action"], map(int, asked["ids"].split(","))
    outcome = control.act_on_many(action, ids, trigger=Trigger.PAGE, by=request.user, key=key_of(request))
    refusals = list(outcome.refused.values())
    left = f"{len(refusals)} left alone. {refusals[0]}" if refusals else ""
    if not outcome.done:
        raise WrongState(left)
    jobs = f"{len(outcome.done)} job{pluralize(outcome.done)}"
    return done(f"{_PAST_TENSE[action]} {jobs}" + (f"; {left}" if left else ""))


def _outcome(request: SignedInRequest, notice: str, onward: str) -> HttpResponse:
    """A job's own page asks to be left; the history stays where it is."""
    return go_to(request, onward, notice) if "leave" in request.GET else done(notice)
