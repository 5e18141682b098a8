"""Makes a project's schedules, pools, limit and receivers what its hopcontrol.yaml declares."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from django.db import transaction

from jobs.access.audit import record
from jobs.access.changes import Values
from jobs.access.links import rights_of_author
from jobs.access.managed import ConfigurationFile
from jobs.alerts.naming import require_receivers
from jobs.configuration import schedules
from jobs.configuration.declaration import Declaration, declaration_in
from jobs.configuration.matching import match
from jobs.errors import Refused
from jobs.models import Configuration, Pool, Project
from jobs.projects.configuration_file import BadConfiguration, Document, Mistake, Place
from jobs.queue.declared_pools import declare_pool, give_up_pool
from jobs.queue.wakeups import wake_a_worker


def apply_file(document: Document, folder: Path, by: ConfigurationFile, now: datetime, **_: object) -> None:
    """Within a transaction that holds the project's row, and which a BadConfiguration must undo."""
    declaration, project = declaration_in(document, folder, by.project.name), by.project
    state, _is_new = Configuration.objects.get_or_create(project=project)
    for pool in declaration.pools:
        with _blamed_on(document, pool.place):
            declare_pool(**pool.values, is_news=state.pools.get(pool.name) != pool.values["slots"], by=by)
    _apply_schedules(declaration, document, by, now)
    state.pools = {pool.name: pool.values["slots"] for pool in declaration.pools}
    state.save(update_fields=["pools"])
    for dropped in Pool.objects.filter(project=project).exclude(name__in=state.pools):
        give_up_pool(dropped, by=by)
    with _blamed_on(document, ()):
        _apply_to_project(declaration, by)


def _apply_schedules(declaration: Declaration, document: Document, by: ConfigurationFile, now: datetime) -> None:
    existing = list(by.project.schedules.select_related("project").order_by("pk"))
    if document.is_blank and any(each.managed for each in existing):
        raise BadConfiguration(Mistake(0, "it is empty. To delete its schedules, delete it, or write 'schedules: []'"))
    matches, leftovers = match(declaration.schedules, existing)
    for entry in declaration.schedules:
        with _blamed_on(document, entry.place):
            schedule = matches.get(entry.name)
            # One that was made by hand later must not fail every sync.
            if not (schedule and schedule.managed and schedule.name == entry.name):
                schedules.refuse_namesakes(entry, leftovers)
            schedules.put(entry, schedule, by, now)
    with _blamed_on(document, ("schedules",)):
        schedules.remove([each for each in leftovers if each.managed], by)


def _apply_to_project(declaration: Declaration, by: ConfigurationFile) -> None:
    """Beside what an admin has set, which a push can neither lift nor silence."""
    rows = Project.objects.filter(pk=by.project.pk)
    declared = {"declared_max_parallel": declaration.max_parallel, "declared_receivers": declaration.receivers}
    if changes := Values(declared).changes_since(Values.of(rows.get(), declared)):
        require_receivers(declaration.receivers, rights_of_author(by))
        rows.update(**declared)
        record(by, "project.change", by.project, changes)
        transaction.on_commit(wake_a_worker)


@contextmanager
def _blamed_on(document: Document, place: Place) -> Iterator[None]:
    try:
        yield
    except Refused as refusal:
        raise BadConfiguration(Mistake(document.line_of((*place, refusal.field)), str(refusal))) from None
