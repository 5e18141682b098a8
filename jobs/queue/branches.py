"""Who may launch a branch or a draft, and when a branch is fetched."""

from django.contrib.auth.models import User

from jobs.access.intents import was_sent
from jobs.access.rights import Rights
from jobs.access.roles import lack_of
from jobs.errors import Forbidden
from jobs.models import Job, Project, Role
from jobs.projects.branches import fetch_branch, keep_branch
from jobs.queue.endings import room_to_wait


def newest_source(project: Project, branch: str | None, *, by: User, key: str = "") -> Project:
    """The project, or else its branch as the repository has it now. Call it outside a transaction."""
    # A request that comes again gets its job, even if the branch is gone by now.
    if not branch or was_sent(key, by=by):
        return project
    _require_developer(by, project)
    with room_to_wait():
        return fetch_branch(project, branch)


def newest_commit(job: Job, *, by: User, key: str) -> str:
    return newest_source(job.project, job.branch, by=by, key=key).commit if job.project else ""


def admit_branch(job: Job, *, by: User) -> None:
    """In the transaction that queues the job."""
    if job.draft and not Rights.of(by).has(Role.DEVELOPER, job.project):
        raise Forbidden(f"A draft is code that is not in service. {lack_of(Role.DEVELOPER)}")
    if job.branch:
        _require_developer(by, job.project)
        keep_branch(job.project, job.branch, job.commit)


def _require_developer(user: User, project: Project | None) -> None:
    if not Rights.of(user).has(Role.DEVELOPER, project):
        raise Forbidden(f"A branch runs code that is not in service. {lack_of(Role.DEVELOPER)}")
