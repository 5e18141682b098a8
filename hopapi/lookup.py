"""Finds registrations and jobs as one list, which is how Hop's clients see them."""

from datetime import datetime, timedelta
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from hopapi.models import UNSTARTED, Phase, Registration
from jobs import limits
from jobs.access.rights import Rights
from jobs.models import ACTIVE, Job, Status

_LISTED_OF_JOB = (
    *("uuid", "project", "kind", "name", "status", "paused", "cancel_reason"),
    *("created_at", "started_at", "ended_at"),
)


def find(rights: Rights, kind: str, name: str, hop_id: str) -> Registration | None:
    """Raises Forbidden for one that the caller sees, but lacks the servlet's role for."""
    if registration := _seen(rights, kind, name, hop_id):
        rights.require_for(registration)
    return registration


def _seen(rights: Rights, kind: str, name: str, hop_id: str) -> Registration | None:
    """By id if there is one, whatever the name. Otherwise the newest of that name."""
    registrations = rights.rows(Registration).filter(kind=kind, removed=False).select_related("job")
    jobs = rights.rows(_jobs_under_their_own_id()).filter(kind=kind)
    if hop_id:
        uuid = as_uuid(hop_id)
        if uuid and (registration := registrations.filter(id=uuid).first()):
            return registration
        job = jobs.filter(uuid=uuid).first() if uuid else None
        return Registration.standing_for(job) if job else None
    if not name:
        return None
    found = list(registrations.filter(name=name).order_by("-created_at")[:1])
    # An older job cannot be meant, and to pass over those that have a registration would take as long as the queue is.
    jobs = jobs.filter(created_at__gt=found[0].created_at) if found else jobs
    found += map(Registration.standing_for, jobs.filter(name=name, draft=None)[:1])
    return max(found, key=lambda each: each.created_at, default=None)


def as_uuid(text: str) -> UUID | None:
    try:
        return UUID(text)
    except ValueError:
        return None


def listed(rights: Rights) -> list[Registration]:
    """Newest first: whatever runs, and the latest of the rest. Only what a list shows of them is loaded."""
    since, most = _start_of_list(), limits.LISTED_EXECUTIONS
    brief = rights.rows(Job).only(*_LISTED_OF_JOB)
    latest = (*brief.filter(status=Status.QUEUED)[:most], *brief.filter(created_at__gte=since, draft=None)[:most])
    jobs = {job.pk: job for job in (*brief.filter(status=Status.RUNNING), *latest)}
    registrations = rights.rows(Registration).defer("parameters", "transforms", "problem")
    unstarted = registrations.filter(phase__in=UNSTARTED, created_at__gte=since).order_by("-created_at")[:most]
    of_jobs = registrations.filter(job__in=jobs) | registrations.filter(id__in=[job.uuid for job in jobs.values()])
    entries = {registration.id: registration for registration in (*unstarted, *of_jobs)}
    for registration in entries.values():
        if registration.job_id in jobs:
            registration.job = jobs.pop(registration.job_id)
    for job in jobs.values():
        entries.setdefault(job.uuid, Registration.standing_for(job))
    shown = (registration for registration in entries.values() if not registration.removed)
    return sorted(shown, key=lambda each: each.created_at, reverse=True)


def count_unfinished(rights: Rights) -> int:
    waiting = rights.rows(Registration).filter(
        phase__in=(Phase.REGISTERED, Phase.PREPARED), removed=False, created_at__gte=_start_of_list()
    )
    return waiting.count() + rights.rows(Job).filter(status__in=ACTIVE).count()


def _start_of_list() -> datetime:
    return timezone.now() - timedelta(hours=limits.LISTED_HOURS)


def _jobs_under_their_own_id() -> QuerySet[Job]:
    return Job.objects.filter(~Exists(Registration.objects.filter(id=OuterRef("uuid"))), registration=None)
