"""Keeps each project's stored lineage in step with its check. It comes after that, as reading SQL is slow."""

from datetime import datetime, timedelta

from django.utils import timezone

from jobs import limits
from jobs.errors import Refused
from jobs.lineage.storing import store_lineage
from jobs.models import Inspection, Project, ProjectSettings, Tracing
from jobs.projects.commits import find_commit
from jobs.projects.inspection import trace
from jobs.projects.specifying import specify_files


def trace_changed(now: datetime) -> None:
    retry_before = now - timedelta(minutes=limits.TRACING_RETRY_MINUTES)
    standing = Tracing.objects.exclude(failure__gt="", tried_at__lt=retry_before)
    checked = Inspection.objects.exclude(fingerprint="").values_list("project", "fingerprint")
    for project_id, fingerprint in sorted(set(checked) - set(standing.values_list("project", "fingerprint"))):
        project = Project.objects.filter(pk=project_id).first()
        # A process on another machine may not have a served folder.
        if project and (project.commit or (project.folder and project.home.is_dir())):
            _trace(project, fingerprint)


def _trace(project: Project, fingerprint: str) -> None:
    """The files are at least as new as the fingerprint. If they are newer, their check brings another."""
    started_at = timezone.now()
    try:
        commit = find_commit(project, project.commit) if project.commit else None
        found = trace(specify_files(project, commit, ProjectSettings.of(project)))
    except (Refused, OSError) as error:
        found = {"failure": str(error)}
    store_lineage(project, found, fingerprint, started_at)
