"""Adds, changes and deletes the schedules of a hopcontrol.yaml, through the functions that the pages call."""

from collections.abc import Sequence
from datetime import datetime
from graphlib import TopologicalSorter
from typing import Any

from jobs.access.audit import record
from jobs.access.managed import ConfigurationFile
from jobs.configuration.declaration import Entry
from jobs.configuration.secrets import with_stored_secrets
from jobs.errors import Refused
from jobs.models import Schedule
from jobs.schedules import editing
from jobs.schedules.keys import KEYS


def put(entry: Entry, schedule: Schedule | None, by: ConfigurationFile, now: datetime) -> None:
    declared = {"enabled": entry.values.get("enabled", True), "has_zone": "time_zone" in entry.values}
    if schedule is None:
        editing.create_schedule(now=now, by=by, project=by.project, declared=declared, **entry.values)
        return
    if schedule.declared != declared:
        Schedule.objects.filter(pk=schedule.pk).update(declared=declared, typed_parameters=None)
    if not schedule.managed:
        record(by, "schedule.take_over", schedule)
    wanted = _wanted(entry, schedule)
    # Most commits change none. A follower may have changed with its leader since it was read.
    if wanted["after"] or any(getattr(schedule, key) != value for key, value in wanted.items()):
        editing.change_schedule(schedule, now=now, by=by, **wanted)


def refuse_namesakes(entry: Entry, leftovers: Sequence[Schedule]) -> None:
    for other in leftovers:
        if other.name == entry.name:
            raise Refused(
                f"A schedule '{other}' that runs {other.file} was made by hand. Rename one of the two", field="name"
            )


def remove(schedules: Sequence[Schedule], by: ConfigurationFile) -> None:
    """Followers first, as one that is followed cannot be deleted."""
    leaders_first = TopologicalSorter({each: each.upstreams for each in schedules}).static_order()
    for schedule in reversed(list(leaders_first)):
        if schedule in schedules:
            try:
                editing.delete_schedule(schedule, by=by)
            except Refused as refusal:
                raise Refused(f"The schedule '{schedule}' cannot leave the file. {refusal}") from None


def _wanted(entry: Entry, schedule: Schedule) -> dict[str, Any]:
    """A key that is left out has its default."""
    blank, earlier = Schedule(), schedule.declared or {"enabled": True, "has_zone": True}
    wanted = {key: getattr(blank, key) for key in KEYS} | entry.values
    wanted["parameters"] = with_stored_secrets(wanted["parameters"], schedule.parameters)
    # The switch on the pages holds until the file says something new.
    if wanted["enabled"] == earlier["enabled"]:
        del wanted["enabled"]
    # These were settled when it was made: by the server's zone or its leader's, and by the time.
    if "time_zone" not in entry.values and (wanted["after"] or not earlier["has_zone"]):
        del wanted["time_zone"]
    if wanted["every"] and not wanted["starts_at"]:
        del wanted["starts_at"]
    return wanted
