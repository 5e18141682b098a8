"""Has a worker look for the files of schedules with `on_file`. That takes none of its slots."""

import logging
import threading
import time
from datetime import datetime, timedelta

from django.conf import settings
from django.db import connection
from django.utils import timezone

from engine.errors import describe
from jobs import limits
from jobs.database import OUTAGE, drop_connections, release_connection
from jobs.errors import Refused
from jobs.models import FileWatch, Project
from jobs.projects.inspection import ask
from jobs.projects.lister import ListedFile
from jobs.projects.specifying import specify_project
from jobs.projects.whereabouts import is_here, refuse_unless_here, tie_here
from jobs.schedules.file_marks import next_look, store_failure, store_listing

logger = logging.getLogger(__name__)

_POLL_SECONDS = 1


def watch_for_files() -> None:
    """Each look has a thread of its own, so that a server that hangs holds up no other schedule."""
    looks: dict[int, threading.Thread] = {}
    started_at = timezone.now()
    while True:
        try:
            for watch in due_watches(timezone.now(), started_at):
                if not (watch.pk in looks and looks[watch.pk].is_alive()) and claim(watch, timezone.now()):
                    looks[watch.pk] = threading.Thread(target=_look_unattended, args=[watch], name="files", daemon=True)
                    looks[watch.pk].start()
        except OUTAGE:
            drop_connections()
        except Exception:
            logger.exception("The schedules that wait for files could not be looked at")
        release_connection()
        time.sleep(_POLL_SECONDS)


def due_watches(now: datetime, started_at: datetime) -> list[FileWatch]:
    """Those whose project's home is here, and those that no worker has taken for long, to report that."""
    due = FileWatch.objects.filter(next_look_at__lte=now, schedule__enabled=True)
    long_ago = now - timedelta(seconds=settings.HOME_WAIT_SECONDS + limits.LISTING_SECONDS)
    return [
        watch
        for watch in due.select_related("schedule__project__written_home").defer("schedule__parameters")
        if is_here(watch.schedule.project) or max(watch.next_look_at, started_at) < long_ago
    ]


def claim(watch: FileWatch, now: datetime) -> bool:
    """It only spares other workers the same look. If this one dies, nothing is left to release."""
    unclaimed = FileWatch.objects.filter(pk=watch.pk, next_look_at=watch.next_look_at)
    return bool(unclaimed.update(next_look_at=next_look(watch.schedule, now)))


def look(watch: FileWatch) -> None:
    began_at = timezone.now()
    try:
        store_listing(watch, _list_files(watch), began_at, timezone.now())
    except (Refused, OSError) as error:
        store_failure(watch, str(error) if isinstance(error, Refused) else describe(error), timezone.now())


def _list_files(watch: FileWatch) -> list[ListedFile]:
    project, glob = watch.schedule.project, watch.schedule.on_file
    refuse_unless_here(project)
    answer = ask(specify_project(project), "", [glob], "Listing the files", limits.LISTING_SECONDS, program="lister")
    if "failure" in answer:
        raise Refused(answer["failure"])
    # This machine has files, or a folder, that others may lack. So the looks and the jobs stay here from now on.
    if answer["is_local"] and (answer["files"] or watch.error) and not project.folder:
        tie_here([project])
        refuse_unless_here(Project.objects.get(pk=project.pk))
    return [ListedFile(*each) for each in answer["files"]]


def _look_unattended(watch: FileWatch) -> None:
    try:
        look(watch)
    except OUTAGE as error:
        logger.warning("The look for the files of '%s' must wait for the database: %s", watch.schedule, error)
    except Exception:
        logger.exception("The look for the files of '%s' broke down", watch.schedule)
    finally:
        connection.close()
