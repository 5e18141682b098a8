"""Tells each receiver once that something is in trouble, and once that the trouble is over.

A trouble is remembered for a while after its end. The end of one that keeps coming back is told only once it has
lasted, so that a schedule which runs every minute raises no storm.
"""

import hashlib
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from jobs import limits
from jobs.alerts.messages import Message, facts_of
from jobs.alerts.receivers import Receiver, alert_receivers, audience_of
from jobs.models import Alert, Job, Preferences, Project, Schedule, Trouble
from jobs.process.storable import storable

# A job stands for its schedule, or else for its file. None is the whole service.
About = Project | Schedule | Job | None

_KEEPS_COMING_BACK = "This keeps coming back. Its end will be told once it has been right for an hour."


@dataclass(frozen=True)
class _Subject:
    key: str
    name: str
    path: str
    project: Project | None = None
    schedule_id: int | None = None


def subject_key(about: About, topic: str) -> str:
    return f"{_subject(about).key} {topic}"


def open_troubles() -> QuerySet[Trouble]:
    """Apart from jobs that failed."""
    return Trouble.objects.exclude(topic="").filter(well_since=None).order_by("id")


@transaction.atomic
def report_trouble(
    about: About, text: str, *, topic: str = "broken", state: str = "is in trouble", seen_at: datetime | None = None
) -> None:
    """Reporting it again tells only those who have become receivers since. `text` must hold no secret."""
    preferences, subject, key = Preferences.locked(), _subject(about), subject_key(about, topic)
    job, seen_at = about if isinstance(about, Job) else None, seen_at or timezone.now()
    trouble = Trouble.objects.filter(subject=key).first() or Trouble(subject=key, topic=topic, seen_at=seen_at)
    if trouble.well_since and not _keeps_coming_back(trouble):
        trouble.returns, trouble.created_at, trouble.seen_at = trouble.returns + 1, timezone.now(), seen_at
    message = Message(
        headline=f"{subject.name} {state}",
        reason=text[: limits.REASON_CHARACTERS] + f"\n{_KEEPS_COMING_BACK}" * _keeps_coming_back(trouble),
        path=f"/jobs/{job.pk}/" if job else subject.path,
        project=subject.project.name if subject.project else None,
        job=facts_of(job) if job else {},
        topic=topic,
    )
    trouble.project, trouble.schedule_id = subject.project, subject.schedule_id
    trouble.message, trouble.well_since = storable(asdict(message)), None
    trouble.seen_at = max(trouble.seen_at, seen_at)
    trouble.save()
    told = set(trouble.alerts.values_list("receiver", flat=True))
    audience = (
        audience_of(preferences, trouble.project_id, trouble.schedule_id) if about else alert_receivers(preferences)
    )
    for receiver in audience:
        if receiver.key not in told:
            receiver.tell(Alert.Event.TROUBLE, message, trouble=trouble, job=job)


def report_well(about: About, *, topic: str = "broken") -> None:
    mark_well(Trouble.objects.filter(subject=subject_key(about, topic)))


def mark_well(troubles: QuerySet[Trouble]) -> None:
    troubles = troubles.filter(well_since=None)
    if not troubles.exists():
        return
    with transaction.atomic():
        preferences = Preferences.locked()
        for trouble in troubles:
            Trouble.objects.filter(pk=trouble.pk).update(well_since=timezone.now())
            if not _keeps_coming_back(trouble):
                _tell_resolved(trouble, preferences)


def forget_past_troubles(now: datetime) -> None:
    """Those that have stayed away for long enough, and without a word those whose schedule has been deleted."""
    past = Trouble.objects.filter(well_since__lt=now - timedelta(minutes=limits.TROUBLE_CALM_MINUTES))
    orphans = Trouble.objects.filter(subject__startswith="schedule ", schedule=None)
    if (past | orphans).exists():
        with transaction.atomic():
            preferences = Preferences.locked()
            orphans.delete()
            for trouble in past:
                _tell_resolved(trouble, preferences)
            past.delete()


def tell_end(
    troubles: QuerySet[Trouble], receivers: list[Receiver], event: Alert.Event, message: Message, job: Job | None = None
) -> None:
    """One alert stands for all of them, and goes to those who had an alert of one."""
    told = Alert.objects.filter(trouble__in=troubles)
    keys = set(told.values_list("receiver", flat=True))
    for receiver in receivers:
        if receiver.key in keys:
            told.filter(receiver=receiver.key).update(recovery=receiver.tell(event, message, job=job))
    told.update(trouble=None)


def _tell_resolved(trouble: Trouble, preferences: Preferences) -> None:
    was = Message(**trouble.message)
    message = Message(f"Resolved: {was.headline}", "This is over", was.path, was.project, topic=was.topic)
    tell_end(Trouble.objects.filter(pk=trouble.pk), alert_receivers(preferences), Alert.Event.RESOLVED, message)


def _keeps_coming_back(trouble: Trouble) -> bool:
    return trouble.returns >= limits.TROUBLE_RETURNS


def _subject(about: About) -> _Subject:
    match about:
        case Job(schedule=Schedule() as schedule) | (Schedule() as schedule):
            name = f"The schedule {schedule} in {schedule.project}"
            return _Subject(
                f"schedule {schedule.pk}", name, f"/schedules/{schedule.pk}/", schedule.project, schedule.pk
            )
        case Job(file=file, project=project):
            key = f"file {about.project_id} {hashlib.sha256(file.encode()).hexdigest()}"
            return _Subject(key, f"{file} in {project}" if project else file, "/", project)
        case Project():
            return _Subject(f"project {about.pk}", f"The project {about}", f"/projects/{about.pk}/", about)
        case _:
            return _Subject("service", "Hop Control", "/workers/")
