"""The audit trail."""

from collections.abc import Iterator
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from jobs import limits
from jobs.database import distinct_values
from jobs.models import AuditEntry


def record(user: object, action: str, subject: object = "", detail: str = "") -> None:
    """Called by the function that makes the change, in its transaction.

    `user` is a user or a name, and `action` reads like `job.cancel`. Never pass a secret.
    """
    detail = detail[: limits.REASON_CHARACTERS]
    AuditEntry.objects.create(username=str(user), action=action, subject=str(subject), detail=detail)


def record_once_a_minute(user: object, action: str, subject: object, detail: str) -> None:
    """For what a page asks for again and again."""
    lately = AuditEntry.objects.filter(username=str(user), created_at__gt=timezone.now() - timedelta(minutes=1))
    if not lately.filter(action=action, subject=str(subject), detail=detail).exists():
        record(user, action, subject, detail)


def find_entries(*, username: str = "", action: str = "") -> QuerySet[AuditEntry]:
    """Newest first. Letter case does not matter, and `action` may be a part of one, such as `job` or `cancel`."""
    entries = AuditEntry.objects.all()
    if username:
        entries = entries.filter(username__in=_usernames_meant_by(username))
    if action:
        entries = entries.filter(action__in=_actions_meant_by(action))
    return entries


def recorded_actions() -> list[str]:
    return list(_distinct("action"))


def _usernames_meant_by(text: str) -> list[str]:
    if AuditEntry.objects.filter(username=text).exists():
        return [text]
    return [name for name in _distinct("username") if name.casefold() == text.casefold()]


def _actions_meant_by(text: str) -> list[str]:
    """A whole action means itself alone, so `login` can be had without `login.failed`."""
    actions, wanted = recorded_actions(), text.casefold()
    if wanted in actions:
        return [wanted]
    return [action for action in actions if all(word in action for word in wanted.split())]


def _distinct(column: str) -> Iterator[str]:
    return filter(None, distinct_values(AuditEntry.objects.all(), column))
