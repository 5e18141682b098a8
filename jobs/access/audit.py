"""The audit trail."""

from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from jobs import limits
from jobs.models import AuditEntry
from jobs.row_writes import insert


def record(user: object, action: str, subject: object = "", detail: str = "") -> None:
    """Called by the function that makes the change, in its transaction.

    `user` is a user or a name, and `action` reads like `job.cancel`. Never pass a secret.
    """
    detail = detail[: limits.REASON_CHARACTERS]
    insert([AuditEntry(username=str(user), action=action, subject=str(subject), detail=detail)])


def record_once_a_minute(user: object, action: str, subject: object, detail: str) -> None:
    """For what a page asks for again and again."""
    lately = AuditEntry.objects.filter(username=str(user), created_at__gt=timezone.now() - timedelta(minutes=1))
    if not lately.filter(action=action, subject=str(subject), detail=detail).exists():
        record(user, action, subject, detail)


def find_entries(*, username: str = "", action: str = "") -> QuerySet[AuditEntry]:
    """Newest first."""
    wanted = {"username": username, "action": action}
    return AuditEntry.objects.filter(**{name: value for name, value in wanted.items() if value})
