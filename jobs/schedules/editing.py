"""What a user does to a schedule. Nothing but `run_now` makes a job."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from copy import copy
from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from jobs import limits
from jobs.access.audit import record
from jobs.access.changes import Values
from jobs.access.intents import once
from jobs.access.links import rights_of_author
from jobs.access.managed import Author, refuse_if_managed
from jobs.access.rights import Rights
from jobs.alerts.naming import require_receivers
from jobs.alerts.troubles import report_well
from jobs.errors import Refused, WrongState
from jobs.models import ACTIVE, Job, Overlap, Project, Purpose, Schedule, Skip, Status, Trigger, Unit
from jobs.models.masked_values import unmasked
from jobs.projects.catalog import find_file
from jobs.projects.specifying import require_run_configuration
from jobs.queue.followers import ORPHANED, release_followers
from jobs.queue.launching import job_for, only_project, submit
from jobs.queue.pools import require_pools
from jobs.queue.transitions import cancel_queued
from jobs.queue.typed import admit_schedule
from jobs.schedules.dates import extra_date
from jobs.schedules.events import EVENT_FIELDS, event_of
from jobs.schedules.file_marks import restart_watch
from jobs.schedules.keys import KEYS
from jobs.schedules.moving import leave_history_behind
from jobs.schedules.timing import (
    KINDS,
    TIMING_FIELDS,
    backlog_of,
    in_words,
    kept_start,
    moved_into_the_past,
    occurrences,
    rule_of,
    without_other_kinds,
)
from jobs.schedules.upstreams import find_upstreams, hide_unseen, link, pass_zone_on, take_turn
from jobs.schedules.wall_clock import find_zone

_EDITED = ("project", *KEYS)


def schedule_values(schedule: Schedule) -> Values:
    return Values.of(schedule, _EDITED)


def require_editable(schedule: Schedule, by: Author) -> None:
    if schedule.managed:
        refuse_if_managed(f"The schedule '{schedule}'", schedule.project, by)


def create_schedule(
    *, now: datetime, by: Author, key: str = "", project: Project | None = None, **fields: Any
) -> Schedule:
    rights = rights_of_author(by)

    def make() -> Schedule:
        if Schedule.objects.count() >= limits.SCHEDULES:
            raise Refused(f"There are {limits.SCHEDULES:,} schedules already, which is the most")
        schedule = Schedule(project=project or only_project(by), created_at=now, **fields)
        _find_what_runs(schedule)
        require_pools(schedule.pools, rights)
        require_receivers(schedule.receivers, rights)
        schedule.parameters = unmasked(schedule.parameters, {}, field="parameters")
        upstreams = _complete_event(schedule, Schedule(), rights, has_zone="time_zone" in fields)
        _plan(schedule, now)
        admit_schedule(schedule, by=by)
        schedule.save()
        if upstreams:
            link(schedule, upstreams, rights)
        if schedule.on_file:
            restart_watch(schedule, now)
        record(by, "schedule.create", schedule, f"{schedule.file}: {in_words(schedule)}")
        return schedule

    return once(Schedule, make, by=by, key=key, asked=["schedule", project, fields])


@transaction.atomic
def change_schedule(schedule: Schedule, *, now: datetime, by: Author, version: str = "", **changes: Any) -> Schedule:
    """Its next run stays unless its timing changes. Giving one kind of rule takes the other away."""
    before, rights = locked(schedule), rights_of_author(by)
    old_values, shown = schedule_values(before), copy(before)
    hide_unseen([shown], rights)
    schedule_values(shown).refuse_if_stale(version)
    after = copy(before)
    replaced = next((without_other_kinds(kind) for kind in KINDS if changes.get(kind)), {})
    for name, value in (replaced | changes).items():
        setattr(after, name, value)
    if "parameters" in changes:
        after.parameters = unmasked(after.parameters, before.parameters, field="parameters")
    if "starts_at" not in replaced | changes:
        after.starts_at = kept_start(before, after.unit, after.time_zone)
    upstreams = _complete_event(after, before, rights, has_zone="time_zone" in changes)
    changed = [name for name in _EDITED if getattr(before, name) != getattr(after, name)]
    if not changed:
        return before
    if changed != ["enabled"]:
        require_editable(before, by)
    if {"project", "file", "run_configuration"} & set(changed):
        _find_what_runs(after)
    if "project" in changed:
        leave_history_behind(before, after.project)
    require_pools([name for name in after.pools if name not in before.pools], rights)
    admit_schedule(after, before, by=by)
    if "receivers" in changed:
        require_receivers(after.receivers, rights)
    if "enabled" in changed:
        report_well(after, topic=ORPHANED)
    if _changes_its_times(after, changed):
        _plan(after, now)
        _skip_what_is_lost(before, after, now, by)
    elif "time_zone" in changed:
        find_zone(after.time_zone)
    after.save()
    if upstreams != before.upstreams:
        link(after, upstreams, rights)
    if "on_file" in changed or (after.on_file and "project" in changed):
        restart_watch(after, now)
    if "time_zone" in changed:
        pass_zone_on(after, before.time_zone)
    if changed == ["enabled"]:
        record(by, "schedule.enable" if after.enabled else "schedule.disable", after)
    else:
        record(by, "schedule.change", after, schedule_values(after).changes_since(old_values))
    return after


@transaction.atomic
def delete_schedule(
    schedule: Schedule, *, by: Author, confirm: Callable[[list[Job], list[Job]], None] | None = None
) -> None:
    """Its jobs stay. Those that wait behind another of them are cancelled, or they would all start at once.

    `confirm` is given the jobs that would be cancelled and those that would go on. It raises to leave all as it is.
    """
    schedule = locked(schedule)
    require_editable(schedule, by)
    take_turn()
    release_followers(Schedule.objects.filter(pk=schedule.pk), by=by)
    active = list(schedule.jobs.filter(status__in=ACTIVE).defer("parameters").order_by("-status", "-attempt", "id"))
    behind = [] if schedule.overlap == Overlap.ALLOW else [job for job in active[1:] if job.status == Status.QUEUED]
    if confirm:
        confirm(behind, [job for job in active if job not in behind])
    for job in behind:
        cancel_queued(job, f"{by} deleted its schedule")
    record(by, "schedule.delete", schedule)
    schedule.delete()


def run_now(
    schedule: Schedule,
    *,
    trigger: Trigger,
    by: User,
    key: str = "",
    parameters: Mapping[str, str] | None = None,
    due_at: str = "",
) -> Job:
    """An extra job, which moves no occurrence and is never skipped. `parameters` are laid over the schedule's."""

    def make() -> Job:
        current = locked(schedule)
        given = unmasked(parameters or {}, current.parameters, field="parameters")
        options = current.launch_options() | {"parameters": current.parameters | given}
        options |= extra_date(current, due_at, timezone.now())
        if options["parameters"] != current.parameters:
            options["purpose"] = Purpose.OTHER_WORK
        job = submit(job_for(current.project, schedule=current, **options), trigger=trigger, by=by)
        record(by, "schedule.run", current, f"Job {job.pk}")
        return job

    return once(Job, make, by=by, key=key, asked=["run", schedule, parameters or {}, *filter(None, [due_at])])


def locked(schedule: Schedule) -> Schedule:
    """As it is now: a tick may have moved it on since it was read."""
    # The weaker lock lets a retry refer to the row meanwhile.
    if current := Schedule.objects.select_for_update(no_key=True).filter(pk=schedule.pk).first():
        return current
    raise WrongState(f"The schedule '{schedule}' has been deleted")


def _find_what_runs(schedule: Schedule) -> None:
    file = find_file(schedule.project, schedule.file)
    schedule.file = file.path
    require_run_configuration(schedule.project, file.kind, schedule.run_configuration)


def _complete_event(schedule: Schedule, before: Schedule, rights: Rights, *, has_zone: bool) -> list[Schedule]:
    """Fills in what `after` and `on_file` imply, and gives its upstreams."""
    if not event_of(schedule):
        return []
    schedule.on_file = unmasked({"on_file": schedule.on_file}, {"on_file": before.on_file}, field="on_file")["on_file"]
    # A date or a file does not come again, so none is skipped.
    if schedule.overlap == Overlap.SKIP:
        schedule.overlap = Overlap.QUEUE
    followed = before.upstreams
    is_unchanged = schedule.after == [schedule.name_for(each) for each in followed]
    upstreams = followed if is_unchanged else find_upstreams(schedule, rights)
    schedule.after = [schedule.name_for(each) for each in upstreams]
    has_own_zone = has_zone or (followed and followed[0].time_zone != before.time_zone)
    if upstreams and not has_own_zone:
        schedule.time_zone = upstreams[0].time_zone
    return upstreams


def _plan(schedule: Schedule, now: datetime) -> None:
    """Sets the next run, which is always still to come."""
    if schedule.every:
        schedule.starts_at = schedule.starts_at or now.replace(microsecond=0)
    rule_of(schedule)
    # A tick whose clock is ahead of this one may have launched the next already.
    ahead = Job.objects.filter(schedule=schedule.pk, trigger=Trigger.SCHEDULE, due_at__gt=now).order_by()
    launched = set(ahead.values_list("due_at", flat=True) if schedule.pk else ())
    to_come = (due for due in occurrences(schedule, now) if due not in launched)
    schedule.next_run_at = next(to_come, None) if schedule.enabled else None


def _changes_its_times(schedule: Schedule, changed: list[str]) -> bool:
    """Minutes and hours are the same in every zone."""
    unaffected = {"time_zone"} if schedule.unit in (Unit.MINUTES, Unit.HOURS) else set()
    return not ({"enabled", *TIMING_FIELDS, *EVENT_FIELDS} - unaffected).isdisjoint(changed)


def _skip_what_is_lost(before: Schedule, after: Schedule, now: datetime, by: Author) -> None:
    with suppress(Refused):  # The edit may be what mends an unreadable rule.
        if backlog := backlog_of(before, now):
            reason = f"{by} {'changed' if after.enabled else 'disabled'} the schedule before it could run"
            Skip.objects.bulk_create(backlog.skip_all_but(0, reason))
        if lost := moved_into_the_past(before, after, now):
            reason = f"{by} moved it to a time that had already passed"
            after.skips.create(first_due_at=lost[0], last_due_at=lost[-1], count=len(lost), reason=reason)
