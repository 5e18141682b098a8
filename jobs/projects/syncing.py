"""Puts a repository's newest commit into service, or says why not."""

import logging
import threading
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from django.contrib.auth.models import User
from django.db import connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from engine.errors import describe
from jobs.access.audit import record
from jobs.access.managed import ConfigurationFile
from jobs.alerts.troubles import report_trouble, report_well
from jobs.database import OUTAGE, release_connection
from jobs.errors import Refused, WrongState
from jobs.models import Commit, Inspection, Project, ProjectSettings, Repository
from jobs.projects import catalog, configuring, git
from jobs.projects.broken_schedules import alert_about_schedules
from jobs.projects.cleaning import delete_unused_checkouts
from jobs.projects.clones import Clone
from jobs.projects.commits import check_out, store_tree
from jobs.projects.configuration_file import NAME, Document, configuration_files, parse, read_source
from jobs.projects.inspection import Report, inspect
from jobs.projects.specifying import specify_files
from jobs.projects.tree import Tree, project_folders

logger = logging.getLogger(__name__)

# By project and URL, so that correcting a URL need not wait for the one that hangs.
_syncing: dict[tuple[int, str], threading.Lock] = defaultdict(threading.Lock)


@dataclass
class _Candidate:
    commit: Commit
    report: Report
    fingerprint: str
    checkout: Path
    configuration: Document


def sync_now(project: Project, *, by: User) -> None:
    """As the button does it: the files are checked again even if nothing is new. Raises WrongState on a failure."""
    record(by, "project.sync", project)
    before = project.commit
    if not project.folder and (failure := sync(project)):
        raise WrongState(f"The sync failed. {failure}")
    problem = configuring.configure_folder(project, timezone.now()) if project.folder else ""
    if project.commit == before:
        catalog.refresh(project)
    if problem:
        raise WrongState(f"The configuration was not applied. {problem}")


def sync(project: Project) -> str:
    """Returns once a sync that began after this call has ended: with why it failed, if it did."""
    asked = _repository_of(project)
    release_connection()
    with _syncing[asked.pk, asked.url]:
        # Those who have waited together share one sync.
        if _repository_of(project).last_sync_ended <= asked.last_sync_begun:
            _Sync(project).run()
    with suppress(Project.DoesNotExist):
        project.refresh_from_db()
    return _repository_of(project).sync_error


def start_due_syncs(now: datetime) -> list[threading.Thread]:
    """Each on a thread of its own, so that a remote that hangs holds up no other."""
    threads = []
    for repository in Repository.objects.filter(next_sync_at__lte=now).select_related("project"):
        if _syncing[repository.pk, repository.url].locked():
            continue
        unclaimed = Repository.objects.filter(pk=repository.pk, next_sync_at=repository.next_sync_at)
        if unclaimed.update(next_sync_at=next_sync_time(repository, now)):
            thread = threading.Thread(target=_sync_unattended, args=[repository.project], name="sync", daemon=True)
            thread.start()
            threads.append(thread)
    return threads


def next_sync_time(repository: Repository, now: datetime) -> datetime | None:
    return now + timedelta(seconds=repository.sync_seconds) if repository.sync_seconds else None


def read_commit(project: Project, clone: Clone, branch: str, folder: str) -> Commit:
    """Unsaved, but with its content stored."""
    found = project_folders(clone)
    # Only at first: a later commit must not move the home under the data and the schedules.
    if not folder and not project.main.commit and len(found) == 1:
        folder = found[0]
    tree = Tree(clone, folder)
    commit = Commit(project=project, hash=clone.hash, branch=branch, folder=folder)
    commit.author, commit.subject, commit.notices = clone.author, clone.subject, list(tree.notices())
    if not folder and any(found):
        commit.notices.append(f"The repository has projects in {', '.join(found[:20])}. Name one as the folder")
    if folder and configuration_files(clone.files):
        commit.notices.append(f"{NAME} at the top of the repository is not read. Move it into {folder}")
    store_tree(tree, commit)
    return commit


def _sync_unattended(project: Project) -> None:
    try:
        sync(project)
    except (Refused, *OUTAGE) as error:
        logger.warning("'%s' was not synced: %s", project, error)
    finally:
        connection.close()


def _repository_of(project: Project) -> Repository:
    if repository := Repository.objects.filter(project=project).select_related("project").first():
        return repository
    raise Refused(f"The project '{project}' has been deleted")


class _Sync:
    def __init__(self, project: Project) -> None:
        with transaction.atomic():
            Repository.objects.filter(project=project).update(last_sync_begun=F("last_sync_begun") + 1)
            self._repository = _repository_of(project)
        self._project, self._number = self._repository.project, self._repository.last_sync_begun

    def run(self) -> None:
        try:
            commit = self._fetch()
            self._succeed(self._check(commit) if commit else None)
        except (Refused, OSError) as error:
            self._fail(str(error) if isinstance(error, Refused) else describe(error))
        # Here too, as the internal task reaches only workers.
        delete_unused_checkouts(timezone.now())

    def _fetch(self) -> Commit | None:
        """None if the commit in service is still the newest."""
        repository, project = self._repository, self._project
        # One that an earlier version stored may lack files, or have a hopcontrol.yaml that was never applied.
        whole = project.commits.filter(hash=project.commit, is_whole=True, project__configuration__isnull=False)
        in_service = whole.values_list("branch", "hash", "folder").first()
        release_connection()
        with git.connect(repository) as remote:
            try:
                branch, newest = remote.tip()
            finally:
                # Even if the login fails: the host's key is trusted from the first contact on.
                if not repository.host_keys and remote.host_keys:
                    self._unless_overtaken().filter(host_keys="").update(host_keys=remote.host_keys)
            if in_service == (branch, newest, repository.folder):
                return None
            release_connection()
            return read_commit(project, Clone.fetch(remote, branch), branch, repository.folder)

    def _check(self, commit: Commit) -> _Candidate:
        settings, checkout = ProjectSettings.of(self._project), check_out(commit)
        configuration = parse(read_source(checkout))
        report = inspect(specify_files(self._project, commit, settings))
        if report.failure:
            self._offer_environment_files(report.environment_files)
            raise Refused(f"No job could run on commit {commit.hash[:10]}: {report.failure}")
        fingerprint = catalog.fingerprint_of(self._project, commit, settings)
        return _Candidate(commit, report, fingerprint, checkout, configuration)

    def _offer_environment_files(self, paths: list[str]) -> None:
        """So that one which the commit renames can be chosen under its new name."""
        known = Inspection.of(self._project).environment_files
        Inspection.objects.filter(project=self._project).update(environment_files=sorted({*known, *paths}))

    @transaction.atomic
    def _fail(self, reason: str) -> None:
        project = self._project
        if not self._unless_overtaken().update(last_sync_ended=self._number, sync_error=reason):
            return
        if reason != self._repository.sync_error:
            logger.warning("The sync of '%s' failed: %s", project, reason)
        if project.commit:
            report_trouble(
                project, f"Its sync failed, so jobs still run commit {project.commit[:10]}. {reason}", topic="sync"
            )

    @transaction.atomic
    def _succeed(self, candidate: _Candidate | None) -> None:
        outcome = {"last_sync_ended": self._number, "sync_error": "", "synced_at": timezone.now()}
        if self._unless_overtaken().update(**outcome):
            if candidate:
                self._put_into_service(candidate)
            else:
                # An older sync may have put another commit into service since this one looked.
                overtaken = Repository.objects.filter(project=self._project).exclude(
                    project__commit=self._project.commit
                )
                overtaken.update(next_sync_at=timezone.now())
            report_well(self._project, topic="sync")

    def _put_into_service(self, candidate: _Candidate) -> None:
        """Together with its hopcontrol.yaml, or not at all."""
        project, commit = self._project, candidate.commit
        configuring.hold_schedules(project)
        Repository.objects.filter(project=project).update(folder=commit.folder)
        project.commits.filter(hash=commit.hash).only("pk").delete()
        commit.save()
        Project.objects.filter(pk=project.pk).update(commit=commit.hash)
        catalog.store_report(project, candidate.report, candidate.fingerprint)
        by = ConfigurationFile(project, commit.hash)
        configuring.configure(candidate.configuration, candidate.checkout, by, timezone.now())
        alert_about_schedules(project)
        logger.info("'%s' is now at commit %s", project, commit.hash)

    def _unless_overtaken(self) -> QuerySet[Repository]:
        return Repository.objects.filter(project=self._project, last_sync_ended__lt=self._number)
