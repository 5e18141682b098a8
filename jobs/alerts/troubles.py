"""Tells each receiver once that a project or a schedule is in trouble, and once that a trouble is over."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from jobs import limits
from jobs.alerts.messages import Message
from jobs.alerts.receivers import Receiver, receivers_of
from jobs.models import Alert, Job, Preferences, Project, Schedule, Trouble


@transaction.atomic
def report_trouble(about: Project | Schedule, text: str, *, topic: str = "") -> None:
    """Reporting it again tells only those who have become receivers since. `text` must hold no secret."""
    if receivers := receivers_of(Preferences.locked()):
        trouble, _ = Trouble.objects.update_or_create(**_identity(about, topic), defaults={"seen_at": timezone.now()})
        told = set(trouble.alerts.values_list("receiver", flat=True))
        message = _message(about, "is in trouble", text[: limits.REASON_CHARACTERS])
        for receiver in receivers:
            if receiver.key not in told:
                receiver.tell(Alert.Event.TROUBLE, message, trouble=trouble)


def report_well(about: Project | Schedule, *, topic: str = "") -> None:
    troubles = Trouble.objects.filter(**_identity(about, topic))
    if troubles.exists():
        with transaction.atomic():
            receivers = receivers_of(Preferences.locked())
            message = _message(about, "is well again", "What was reported has been put right")
            end_troubles(troubles, receivers, Alert.Event.RESOLVED, message)


def end_troubles(
    troubles: QuerySet[Trouble], receivers: list[Receiver], event: Alert.Event, message: Message, job: Job | None = None
) -> None:
    """One alert stands for all of them, and goes to those who had an alert of one."""
    for receiver in receivers:
        failures = Alert.objects.filter(trouble__in=troubles, receiver=receiver.key)
        if failures.exists():
            failures.update(recovery=receiver.tell(event, message, job=job))
    troubles.delete()


def _identity(about: Project | Schedule, topic: str) -> dict[str, Any]:
    project_id = about.pk if isinstance(about, Project) else about.project_id
    return {"project_id": project_id, "subject": f"{about._meta.model_name} {about.pk} {topic}"}


def _message(about: Project | Schedule, state: str, text: str) -> Message:
    if isinstance(about, Project):
        return Message(f"The project {about} {state}", text, f"/projects/{about.pk}/", about.name)
    headline = f"The schedule {about} in {about.project} {state}"
    return Message(headline, text, f"/schedules/{about.pk}/", about.project.name)
