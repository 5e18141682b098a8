"""Deletes a project, with its schedules and its jobs."""

from collections.abc import Callable

from django.contrib.auth.models import User
from django.db import transaction
from django.template.defaultfilters import pluralize

from jobs.access.audit import record
from jobs.errors import WrongState
from jobs.models import ACTIVE, Job, Pool, Project, Status
from jobs.queue.declared_pools import give_up_pool
from jobs.queue.followers import release_followers
from jobs.queue.transitions import cancel_queued

_NAMED = 10


@transaction.atomic
def delete_project(project: Project, *, by: User | str, ask: Callable[[str], None] | None = None) -> None:
    """With its history and schedules. Its home stays on disk.

    `ask` is told what will go, and raises to prevent it. Only then are queued jobs cancelled, rather than in the way.
    """
    # Locked as a tick locks them, so that no schedule or job comes after the question.
    schedules = list(project.schedules.select_for_update().order_by("pk").values_list("name", flat=True))
    if not Project.objects.select_for_update().filter(pk=project.pk).first():
        raise WrongState(f"'{project}' has been deleted already")
    release_followers(project.schedules.all(), by=by)
    active = list(project.jobs.filter(status__in=ACTIVE).order_by("pk"))
    if running := [job for job in active if job.status == Status.RUNNING]:
        raise WrongState(f"'{project}' has {_jobs_named('running job', running)}. Wait for the end, or cancel first")
    if ask:
        parts = [_named("schedule", schedules), _jobs_named("queued job", active)]
        also = f" {' and '.join(filter(None, parts))} will be deleted too." if any(parts) else ""
        ask(f"Delete {project} with its history and settings?{also} The files in its home stay.")
    elif active:
        raise WrongState(f"'{project}' has {_jobs_named('queued job', active)}. Cancel first")
    for job in active:
        if not cancel_queued(job, f"{by} deleted its project"):
            raise WrongState(f"Job {job.pk} has just started. Wait for its end, or cancel it first")
    pools = list(Pool.objects.filter(project=project))
    Project.objects.filter(pk=project.pk).delete()
    for pool in pools:
        give_up_pool(pool, by=by)
    record(by, "project.delete", project, _named("schedule", schedules))


def _jobs_named(noun: str, jobs: list[Job]) -> str:
    return _named(noun, [f"#{job.pk} {job.name}" for job in jobs])


def _named(noun: str, names: list[str]) -> str:
    more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    return f"{len(names):,} {noun}{pluralize(names)} ({', '.join(names[:_NAMED])}{more})" if names else ""
