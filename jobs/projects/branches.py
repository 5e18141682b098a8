"""A developer's branch of a git project. It is never put into service: its own row has its commits, files and home."""

import threading
from collections import defaultdict

from django.db import transaction
from django.utils import timezone

from engine.errors import describe
from jobs import limits
from jobs.database import release_connection
from jobs.errors import Refused, WrongState
from jobs.models import Commit, Inspection, Project, ProjectSettings, Repository
from jobs.projects import catalog, git
from jobs.projects.clones import Clone
from jobs.projects.inspection import inspect
from jobs.projects.specifying import specify_files
from jobs.projects.syncing import read_commit

_fetching: dict[tuple[int, str], threading.Lock] = defaultdict(threading.Lock)


def fetch_branch(project: Project, name: str) -> Project:
    """Its row, at the branch's newest commit and with its files checked. Raises Refused if no job could run on it."""
    repository = Repository.objects.filter(project=project).first()
    if not repository:
        raise Refused(f"'{project}' is a served folder, which has no branches", field="branch")
    if len(name) > limits.BRANCH_CHARACTERS:
        raise Refused(f"A branch's name has at most {limits.BRANCH_CHARACTERS} characters", field="branch")
    repository.branch = name
    release_connection()
    try:
        with _fetching[project.pk, name], git.connect(repository) as remote:
            _, newest = remote.tip()
            branch, _ = Project.with_branches.update_or_create({"used_at": timezone.now()}, trunk=project, name=name)
            commit = branch.commits.defer("entries").filter(hash=newest, folder=repository.folder).first()
            release_connection()
            _move(branch, commit or read_commit(branch, Clone.fetch(remote, name), name, repository.folder))
    except (Refused, OSError) as error:
        raise Refused(str(error) if isinstance(error, Refused) else describe(error), field="branch") from None
    return branch


def keep_branch(project: Project | None, name: str, commit_hash: str) -> None:
    """In the transaction that queues a job of it. Raises WrongState if the commit has been cleaned up."""
    branch = Project.with_branches.filter(trunk=project, name=name)
    is_kept = branch.update(used_at=timezone.now())
    if not (is_kept and Commit.objects.filter(project__in=branch, hash=commit_hash).exists()):
        raise WrongState(
            f"The commit {commit_hash[:10]} of the branch '{name}' is no longer kept. Relaunch on the latest commit"
        )


def _move(branch: Project, commit: Commit) -> None:
    settings = ProjectSettings.of(branch)
    fingerprint = catalog.fingerprint_of(branch, commit, settings)
    if (commit.hash, fingerprint) == (branch.commit, Inspection.of(branch).fingerprint):
        return
    report = inspect(specify_files(branch, commit, settings))
    if report.failure:
        raise Refused(f"No job could run on commit {commit.hash[:10]}: {report.failure}")
    with transaction.atomic():
        # First, for the lock: another web process may store the same commit.
        branch.commit = commit.hash
        branch.save(update_fields=["commit"])
        if not commit.pk:
            branch.commits.filter(hash=commit.hash).only("pk").delete()
            commit.save()
        catalog.store_findings(branch, report, fingerprint)
