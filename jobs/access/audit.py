"""The audit trail."""

from django.db.models import QuerySet

from jobs import limits
from jobs.models import AuditEntry
from jobs.row_writes import insert


def record(user: object, action: str, subject: object = "", detail: str = "") -> None:
    """`user` is a user or a name, and `action` reads like `job.cancel`. Never pass a secret."""
    detail = detail[: limits.REASON_CHARACTERS]
    insert([AuditEntry(username=str(user), action=action, subject=str(subject), detail=detail)])


def find_entries(*, username: str = "", action: str = "") -> QuerySet[AuditEntry]:
    """Newest first."""
    wanted = {"username": username, "action": action}
    return AuditEntry.objects.filter(**{name: value for name, value in wanted.items() if value})
