"""What an alert says. All of it is stored with the alert, which may outlast its job and its project."""

from dataclasses import dataclass, field
from typing import Any

from django.conf import settings

from jobs.models import Job

JOB_FIELDS = ("id", "file", "status", "reason", "commit", "started_by")


@dataclass(frozen=True)
class Message:
    headline: str
    reason: str
    # Of the page that tells more.
    path: str
    project: str | None = None
    job: dict[str, Any] = field(default_factory=dict)
    # Which kind of trouble it is about.
    topic: str = ""

    @property
    def link(self) -> str:
        return settings.PUBLIC_URL + self.path if settings.PUBLIC_URL else ""


def message_about(job: Job, event: str, *, remark: str = "") -> Message:
    """It holds no parameter: a value may be private, whatever its name."""
    project = job.project.name if job.project else None
    return Message(
        headline=f"{job.file} {event} (job {job.pk})" + (f" in {project}" if project else ""),
        reason=f"{job.reason}\n{remark}".strip(),
        path=f"/jobs/{job.pk}/",
        project=project,
        job=facts_of(job),
    )


def facts_of(job: Job) -> dict[str, Any]:
    return {name: getattr(job, name) for name in JOB_FIELDS}
