"""Finds the schedule that each entry of a hopcontrol.yaml stands for, which keeps its history through the change."""

from collections.abc import Callable, Sequence
from functools import partial

from jobs.configuration.declaration import Entry
from jobs.configuration.secrets import with_stored_secrets
from jobs.models import Schedule


def match(entries: Sequence[Entry], schedules: Sequence[Schedule]) -> tuple[dict[str, Schedule], list[Schedule]]:
    """The schedules by their entries' names, and those that no entry stands for."""
    matches: dict[str, Schedule] = {}
    leftovers = list(schedules)
    names = {entry.name for entry in entries}

    def has_its_name(entry: Entry, schedule: Schedule) -> bool:
        # A hand-made one that runs another file shares the name by chance.
        return schedule.name == entry.name and (schedule.managed or schedule.file == entry.values["file"])

    def is_renamed(entry: Entry, schedule: Schedule) -> bool:
        # An export renames hand-made namesakes. With other parameters it is other work, whose last success is its own.
        return (schedule.managed or schedule.name in names) and _does_its_work(entry, schedule)

    fits: Callable[[Entry, Schedule], bool]
    for fits in (has_its_name, is_renamed):
        for entry in entries:
            if entry.name not in matches and (candidates := [each for each in leftovers if fits(entry, each)]):
                matches[entry.name] = min(candidates, key=partial(_distance, entry))
                leftovers.remove(matches[entry.name])
    return matches, leftovers


def _does_its_work(entry: Entry, schedule: Schedule) -> bool:
    if schedule.file != entry.values["file"]:
        return False
    parameters = with_stored_secrets(entry.values.get("parameters", {}), schedule.parameters)
    return parameters == schedule.parameters


def _distance(entry: Entry, schedule: Schedule) -> tuple[bool, bool, int]:
    differences = sum(getattr(schedule, key) != value for key, value in entry.values.items())
    return not schedule.managed, not _does_its_work(entry, schedule), differences
