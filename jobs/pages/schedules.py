"""A schedule's own page, its form, and what an operator does to it."""

from functools import partial

from django.http import HttpResponse
from django.shortcuts import render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from jobs.access.guards import SignedInRequest, requires
from jobs.access.intents import key_of
from jobs.access.roles import InProject
from jobs.alerts.troubles import open_troubles
from jobs.errors import Refused
from jobs.models import Job, Schedule, Trigger
from jobs.pages.backfills import dates_of
from jobs.pages.paging import page_of
from jobs.pages.replies import confirm, done, go_to, validated
from jobs.pages.schedule_form import ScheduleForm, TimingForm
from jobs.pages.schedule_list import rows_of
from jobs.schedules import editing
from jobs.schedules.awaited import awaited_dates, awaited_files
from jobs.schedules.timing import preview, zone_of
from jobs.schedules.upstreams import hide_unseen

_NAMED_JOBS = 20


@requires(InProject.VIEWER)
@require_safe
def details(request: SignedInRequest, schedule_id: int, template: str = "schedules/page.html") -> HttpResponse:
    schedule = request.rights.get(Schedule.objects.select_related("project"), pk=schedule_id)
    context = {
        "schedule": schedule,
        "acts_as": request.rights.acts_as(schedule.project),
        "schedule_rows": rows_of([schedule], request.rights),
        "upstreams": request.rights.rows(Schedule).filter(dependents__follower=schedule),
        "followers": request.rights.rows(schedule.followers),
        "zone": zone_of(schedule),
        # The page tells of the others in its own way.
        "troubles": open_troubles().filter(schedule=schedule).exclude(topic__in=["broken", "files"]),
        "awaited_dates": awaited_dates(schedule, timezone.now(), request.rights),
        "awaited_files": awaited_files(schedule),
        "parameters": schedule.shown_parameters.items(),
        **dates_of(schedule, request.GET),
    }
    return render(request, template, context | {"page": page_of(schedule.skips.all(), request.GET)})


@requires(InProject.OPERATOR)
@require_http_methods(["GET", "POST"])
def edit(request: SignedInRequest, schedule_id: int | None = None) -> HttpResponse:
    schedule = None if schedule_id is None else request.rights.get(Schedule, pk=schedule_id)
    if schedule:
        editing.require_editable(schedule, request.user)
        hide_unseen([schedule], request.rights)
    if request.method == "GET":
        form = ScheduleForm(None, request.rights, schedule, request.GET.get("target", ""))
        title = f"Edit {schedule}" if schedule else "New schedule"
        timing = TimingForm(None, request.rights, schedule)
        context = {"form": form, "timing": timing, "title": title, "schedule": schedule}
        return render(request, "schedules/form.html", context)
    timing = TimingForm(request.POST, request.rights, schedule)
    form = ScheduleForm(request.POST, request.rights, schedule, request.POST.get("target", ""))
    fields = validated(form, timing)
    fields.update(project=form.file.project, file=form.file.path)
    del fields["target"]
    version = fields.pop("version")
    if schedule:
        saved = editing.change_schedule(schedule, now=timezone.now(), by=request.user, version=version, **fields)
    else:
        saved = editing.create_schedule(now=timezone.now(), by=request.user, key=key_of(request), **fields)
    return go_to(request, f"{reverse('home')}#schedules", f"Saved the schedule {saved}")


@requires(InProject.VIEWER)
@require_safe
def timing_preview(request: SignedInRequest, schedule_id: int | None = None) -> HttpResponse:
    schedule = None if schedule_id is None else request.rights.get(Schedule, pk=schedule_id)
    try:
        timing = validated(TimingForm(request.GET, request.rights, schedule))
        context = {"preview": preview(timezone.now(), **timing), "zone": timing.get("time_zone")}
    except Refused as refusal:
        context = {"refusal": refusal}
    return render(request, "schedules/preview.html", context)


@requires(InProject.OPERATOR)
@require_POST
def set_enabled(request: SignedInRequest, schedule_id: int, enabled: bool) -> HttpResponse:
    schedule = request.rights.get(Schedule, pk=schedule_id)
    editing.change_schedule(schedule, now=timezone.now(), by=request.user, enabled=enabled)
    return done(f"{'Enabled' if enabled else 'Disabled'} {schedule}")


@requires(InProject.OPERATOR)
@require_POST
def run(request: SignedInRequest, schedule_id: int) -> HttpResponse:
    schedule = request.rights.get(Schedule, pk=schedule_id)
    job = editing.run_now(schedule, trigger=Trigger.PAGE, by=request.user, key=key_of(request))
    return done(f"Launched {schedule} as job {job.pk}")


@requires(InProject.OPERATOR)
@require_POST
def delete(request: SignedInRequest, schedule_id: int) -> HttpResponse:
    schedule = request.rights.get(Schedule, pk=schedule_id)
    editing.delete_schedule(schedule, by=request.user, confirm=partial(_confirm_deletion, request, schedule))
    notice = f"Deleted the schedule {schedule}"
    return go_to(request, reverse("home"), notice) if "leave" in request.GET else done(notice)


def _confirm_deletion(request: SignedInRequest, schedule: Schedule, cancelled: list[Job], going_on: list[Job]) -> None:
    fates = {"Queued, and will be cancelled": cancelled, "Will go on": going_on}
    lines = [f"{fate}: {_numbers(jobs)}." for fate, jobs in fates.items() if jobs]
    confirm(request, "\n".join([f"Delete the schedule {schedule}? Its jobs stay in the history.", *lines]))


def _numbers(jobs: list[Job]) -> str:
    numbers = sorted(job.pk for job in jobs)
    more = f" and {len(numbers) - _NAMED_JOBS} more" if len(numbers) > _NAMED_JOBS else ""
    return f"job{pluralize(numbers)} {', '.join(map(str, numbers[:_NAMED_JOBS]))}{more}"
