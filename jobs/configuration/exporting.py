"""Writes a project's hopcontrol.yaml, with all of its schedules. Committing it takes the hand-made ones over."""

from collections.abc import Sequence
from itertools import count
from typing import Any

import yaml
from django.utils import timezone

from engine.masking import MASK, SHORTEST_GUESS, Mask
from jobs.access.rights import Rights
from jobs.configuration.secrets import without_secrets
from jobs.models import Configuration, Project, ProjectSettings, Schedule
from jobs.schedules.keys import ScheduleKeys
from jobs.schedules.timing import zone_of
from jobs.schedules.upstreams import name_seen

_ABOUT_MASKS = (
    f"# {MASK} stands for a secret, which keeps the value that this service has stored.\n"
    "# For the file to work elsewhere too, move it to the project's secrets.\n"
)


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


def _text(dumper: _Dumper, text: str) -> yaml.ScalarNode:
    """Only double quotes keep every kind of line break."""
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, None if text.isprintable() else '"')


_Dumper.add_representer(str, _text)


def export(project: Project, rights: Rights) -> str:
    pools = Configuration.objects.filter(project=project).values_list("pools", flat=True).first() or {}
    top = {
        "max_parallel": project.declared_max_parallel,
        "receivers": project.declared_receivers or None,
        "pools": [{"name": name, "slots": slots} for name, slots in sorted(pools.items())] or None,
    }
    parts = [_dumped({key: value}) for key, value in top.items() if value is not None]
    entries = "\n".join(_dumped([entry]) for entry in _entries(project, rights))
    text = "\n".join([*parts, f"schedules:\n{entries}"])
    return _ABOUT_MASKS + text if MASK in text else text


def _entries(project: Project, rights: Rights) -> list[dict[str, Any]]:
    schedules = list(project.schedules.prefetch_related("dependencies__upstream__project").order_by("name", "pk"))
    _tell_namesakes_apart(schedules)
    renamed = {each.pk: each for each in schedules}
    known = Mask(each for each in ProjectSettings.of(project).secrets.values() if len(each) >= SHORTEST_GUESS)
    keys = ScheduleKeys()
    defaults = keys.to_representation(Schedule(time_zone=""))
    entries = []
    for schedule in schedules:
        schedule.after = [name_seen(schedule, renamed.get(each.pk, each), rights) for each in schedule.upstreams]
        # A pause on the pages is no part of the file.
        schedule.enabled = (schedule.declared or {}).get("enabled", schedule.enabled)
        with timezone.override(zone_of(schedule)):
            entry = keys.to_representation(schedule) | {"parameters": without_secrets(schedule.parameters, known)}
        given = {key: value for key, value in entry.items() if value != defaults[key]}
        entries.append({"name": schedule.name, "file": schedule.file} | given)
    return entries


def _tell_namesakes_apart(schedules: Sequence[Schedule]) -> None:
    """In the file, a name stands for one schedule. Nothing is saved."""
    taken, seen = {each.name for each in schedules}, set()
    for schedule in sorted(schedules, key=lambda each: not each.managed):
        if schedule.name in seen:
            numbered = (f"{schedule.name[:190]} ({number})" for number in count(2))
            schedule.name = next(name for name in numbered if name not in taken)
            taken.add(schedule.name)
        seen.add(schedule.name)


def _dumped(data: Any) -> str:
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1000)
