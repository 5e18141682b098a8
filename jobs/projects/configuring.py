"""When a project's hopcontrol.yaml is applied: with its commit, or once it has changed in a served folder."""

import hashlib
import logging
from datetime import datetime, timedelta
from pathlib import Path

from django.db import transaction
from django.dispatch import Signal

from engine.errors import HopError
from jobs.access.managed import ConfigurationFile
from jobs.alerts.troubles import report_trouble, report_well
from jobs.models import Configuration, Project
from jobs.projects.configuration_file import (
    BadConfiguration,
    Document,
    Mistake,
    configuration_files,
    parse,
    read_source,
)
from jobs.projects.confining import refuse_link_to_what_is_closed

logger = logging.getLogger(__name__)

# A file that is being saved, or checked out, can be absent or cut short for a moment.
_SETTLING = timedelta(seconds=2)
# What refused it may be mended elsewhere, as by adding a pool or the file that it names.
_RETRY = timedelta(seconds=15)

# Schedules and pools lie above projects, so jobs.configuration.applying is reached through this.
file_read = Signal()


def hold_schedules(project: Project) -> None:
    """First in the transaction. No tick then launches a schedule as it was on the files as they will be."""
    list(project.schedules.select_for_update(no_key=True).order_by("pk").values_list("pk"))


def configure(document: Document, folder: Path, by: ConfigurationFile, now: datetime) -> None:
    """Within a transaction, which a BadConfiguration must undo. `folder` holds the project's files."""
    file_read.send(None, document=document, folder=folder, by=by, now=now)


def follow_folders(now: datetime) -> None:
    for project in filter(_is_here, Project.objects.exclude(folder="")):
        state, _ = Configuration.objects.get_or_create(project=project)
        if (digest := _digest_of(project.home)) != state.digest:
            Configuration.objects.filter(project=project).update(digest=digest, next_try_at=now + _SETTLING)
        elif state.next_try_at and state.next_try_at <= now:
            configure_folder(project, now)


def configure_folder(project: Project, now: datetime) -> str:
    """Returns why the file is not applied, if it is not."""
    if not _is_here(project):
        return ""
    digest = _digest_of(project.home)
    try:
        document = parse(_source_of(project))
        with transaction.atomic():
            hold_schedules(project)
            if _is_current(project, digest):
                configure(document, project.home, ConfigurationFile(project), now)
                Configuration.objects.filter(project=project).update(digest=digest, next_try_at=None, problem="")
                report_well(project, topic="configuration")
    except BadConfiguration as refusal:
        _note_problem(project, digest, str(refusal), now)
        return str(refusal)
    return ""


def configuration_problem(project: Project) -> str:
    return Configuration.objects.filter(project=project).values_list("problem", flat=True).first() or ""


@transaction.atomic
def _note_problem(project: Project, digest: str, problem: str, now: datetime) -> None:
    if _is_current(project, digest):
        if problem != configuration_problem(project):
            logger.warning("The configuration of '%s' was not applied: %s", project, problem)
        Configuration.objects.filter(project=project).update(digest=digest, next_try_at=now + _RETRY, problem=problem)
        text = f"Its configuration was not applied, so its schedules stay as they were. {problem}"
        report_trouble(project, text, topic="configuration")


def _is_current(project: Project, digest: str) -> bool:
    """Takes the project's turn. False if the file has changed since it was read, so that it undoes no later look."""
    if not Project.objects.select_for_update(no_key=True).filter(pk=project.pk).first():
        return False
    Configuration.objects.get_or_create(project=project)
    return _digest_of(project.home) == digest


def _source_of(project: Project) -> bytes:
    try:
        for file in configuration_files(project.home):
            refuse_link_to_what_is_closed(project, file)
    except HopError as refusal:
        raise BadConfiguration(Mistake(0, str(refusal))) from None
    return read_source(project.home)


def _is_here(project: Project) -> bool:
    """An empty folder is taken for a disk that is not mounted, and not for a deleted file."""
    return next(project.home.glob("*"), None) is not None


def _digest_of(folder: Path) -> str:
    try:
        return hashlib.sha256(read_source(folder)).hexdigest()
    except BadConfiguration as refusal:
        return hashlib.sha256(str(refusal).encode()).hexdigest()
