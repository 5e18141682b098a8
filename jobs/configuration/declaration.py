"""Finds what a hopcontrol.yaml declares, and every mistake in it that shows without a database."""

import difflib
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any, NamedTuple

from django.utils import timezone
from rest_framework import serializers

from jobs import limits
from jobs.errors import Refused
from jobs.fields import ReceiverNames
from jobs.models import Pool, Project, Schedule
from jobs.models.options import validate_pool_name
from jobs.projects.catalog import path_from_home
from jobs.projects.configuration_file import BadConfiguration, Blank, Document, Mistake, Place
from jobs.projects.descriptions import launchable_files
from jobs.schedules.keys import ScheduleKeys
from jobs.schedules.timing import rule_of
from jobs.schedules.wall_clock import zone_names


class PoolKeys(serializers.ModelSerializer):
    name = serializers.CharField(validators=[validate_pool_name])

    class Meta:
        model = Pool
        fields = ["name", "slots"]


class TopKeys(serializers.ModelSerializer):
    # Their entries are examined one by one.
    schedules = serializers.ReadOnlyField()
    pools = serializers.ReadOnlyField()
    receivers = ReceiverNames(required=False)

    class Meta:
        model = Project
        fields = ["schedules", "pools", "max_parallel", "receivers"]


class Entry(NamedTuple):
    place: Place
    # Only the keys that it gives.
    values: dict[str, Any]

    @property
    def name(self) -> str:
        return self.values["name"]


@dataclass
class Declaration:
    # Each comes after those that it follows.
    schedules: list[Entry]
    pools: list[Entry]
    max_parallel: int | None
    receivers: list[str]


def declaration_in(document: Document, folder: Path, project_name: str = "") -> Declaration:
    """`folder` holds the project's files. Raises BadConfiguration."""
    return _Examination(document, folder, project_name).run()


def nearest_to(word: str, known: Iterable[str]) -> str:
    """Empty if none is near."""
    spellings = {each.lower(): each for each in known}
    return next((spellings[each] for each in difflib.get_close_matches(word.lower(), spellings, n=1)), "")


class _Examination:
    def __init__(self, document: Document, folder: Path, project_name: str) -> None:
        self._document, self._folder, self._project_name = document, folder, project_name
        self._mistakes: list[Mistake] = []

    def run(self) -> Declaration:
        document = self._document
        given = {
            key: value
            for key, value in document.content.items()
            if key in TopKeys.Meta.fields or not (key in document.lenders or key.startswith("x-"))
        }
        top = self._valid(given, TopKeys(), ()) or {}
        schedules = self._entries("schedules", ScheduleKeys(), limits.DECLARED_SCHEDULES)
        pools = self._entries("pools", PoolKeys(), limits.POOLS)
        for entry in schedules.values():
            self._examine(entry)
        in_order = self._leaders_first(schedules)
        if self._mistakes:
            raise BadConfiguration(*self._mistakes)
        return Declaration(in_order, list(pools.values()), top.get("max_parallel"), top.get("receivers", []))

    def _entries(self, section: str, keys: serializers.Serializer, most: int) -> dict[str, Entry]:
        """By name, those whose values are right."""
        items = self._document.content.get(section, Blank())
        if isinstance(items, Blank):
            return {}
        if not (isinstance(items, list) and all(isinstance(item, dict) for item in items)):
            self._note((section,), f"Write the {section} as a list, each starting like '- name: sales'")
            return {}
        if len(items) > most:
            self._note((section,), f"There are more than {most:,} {section}")
            return {}
        entries: dict[str, Entry] = {}
        for index, item in enumerate(items):
            if values := self._valid(item, keys, (section, index)):
                entry = Entry((section, index), values)
                if (first := entries.setdefault(entry.name, entry)) is not entry:
                    line = self._document.line_of((*first.place, "name"))
                    self._note((*entry.place, "name"), f"The name '{entry.name}' is also given on line {line}")
        return entries

    def _valid(self, given: Mapping[str, Any], keys: serializers.Serializer, place: Place) -> dict[str, Any] | None:
        meant = set()
        for key in given.keys() - keys.fields.keys():
            meant.add(nearest := nearest_to(key, keys.fields))
            advice = f"Did you mean '{nearest}'?" if nearest else f"The keys are: {', '.join(keys.fields)}"
            self._note((*place, key), f"There is no key {key!r} here. {advice}")
        data = {
            # A list of one needs no brackets.
            key: [value] if isinstance(keys.fields[key], serializers.ListField) and isinstance(value, str) else value
            for key, value in given.items()
            if key in keys.fields and not isinstance(value, Blank)
        }
        zone = str(data.get("time_zone"))
        try:
            # A time that names no zone is on the schedule's own clocks.
            with timezone.override(zone if zone in zone_names() else None):
                values = keys.run_validation(data)
        except serializers.ValidationError as error:
            for within, text in _complaints(error.detail, ()):
                key = str(within[0])
                if key in data or key not in meant:
                    choices = ", ".join(getattr(keys.fields.get(key), "choices", ()))
                    advice = f" It is one of: {choices}" if choices else ""
                    self._note((*place, *within), f"{'.'.join(map(str, within))}: {text}{advice}")
            return None
        # What a misspelt key would have given is not also reported as missing.
        return None if meant else values

    def _examine(self, entry: Entry) -> None:
        """By the rules that span several keys, and against the project's files."""
        for rule in (self._find_file, _check_rules):
            try:
                rule(entry.values)
            except Refused as refusal:
                self._note((*entry.place, refusal.field), str(refusal))

    def _find_file(self, values: dict[str, Any]) -> None:
        path = values["file"] = path_from_home(values["file"])
        if not os.path.isfile(self._folder / path):
            nearest = nearest_to(path, self._files)
            advice = f". Did you mean '{nearest}'?" if nearest else ""
            raise Refused(f"The project has no file '{path}'{advice}", field="file")

    @cached_property
    def _files(self) -> list[str]:
        return launchable_files(self._folder)

    def _leaders_first(self, entries: dict[str, Entry]) -> list[Entry]:
        spellings = {f"{self._project_name}/{name}": name for name in entries} | {name: name for name in entries}
        # Entered alone first, those that follow nothing keep the file's order.
        sorter = TopologicalSorter[str](dict.fromkeys(entries, ()))
        for name, entry in entries.items():
            sorter.add(name, *(spellings[each] for each in entry.values.get("after", ()) if each in spellings))
        try:
            return [entries[name] for name in sorter.static_order()]
        except CycleError as error:
            circle = error.args[1][::-1]
            names = " after ".join(f"'{name}'" for name in circle)
            self._note((*entries[circle[0]].place, "after"), f"That would make a circle: {names}")
            return []

    def _note(self, place: Place, text: str) -> None:
        self._mistakes.append(Mistake(self._document.line_of(place), text))


def _check_rules(values: dict[str, Any]) -> None:
    rule_of(Schedule(**values))


def _complaints(detail: Any, place: Place) -> Iterator[tuple[Place, str]]:
    if isinstance(detail, dict):
        for key, inner in detail.items():
            yield from _complaints(inner, (*place, key))
    else:
        yield from ((place, str(text)) for text in detail)
