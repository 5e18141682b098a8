"""Gathers what the check found in a project's files, each cause once, with the setting that would cure it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from jobs.models import Inspection, Project

Remedy = Literal["connection", "prefix", "variable", "environment", ""]

_STEP = re.compile(r"^(?:transform|action) '.*?': ", re.IGNORECASE)
# The engine's messages, with the remedy and the summary for each.
_CAUSES: list[tuple[re.Pattern[str], Remedy, str]] = [
    (re.compile(r"has no rdbms named '(.*)'\. It has"), "connection", "The database connection '{}' is not defined"),
    (re.compile(r"^Database connection .*?\$\{(.+?)\}.* is not set"), "variable", "The variable {} is not set"),
    (re.compile(r"\$\{(.+?)\}.* does not set its variable"), "variable", "The variable {} is not set"),
    (re.compile(r"^Database connection '(.*?)'"), "connection", ""),
    (re.compile(r"^(?:/(?=\w:))?((?:\w:|/)/.*) is a Windows path"), "prefix", "{} is a Windows path"),
    (re.compile(r"^(?:file:/*)?(/.*) looks like a path of another machine"), "prefix", "{} is another machine's path"),
    (re.compile(r"^(?:file:/*)?(/.*) does not exist$"), "prefix", "{} is another machine's path"),
    (re.compile(r"^The environment file (.*) does not exist"), "environment", ""),
]
# Says nothing that the file which it calls does not.
_CONSEQUENCE = re.compile(r"^it calls .*, which cannot run$")


@dataclass
class Obstacle:
    summary: str
    remedy: Remedy = ""
    # The connection, prefix or variable to supply.
    subject: str = ""
    # False for what may be a mistake, but lets the files start.
    blocks: bool = False
    files: list[str] = field(default_factory=list)


def find_obstacles(project: Project) -> list[Obstacle]:
    """Those that block first, and of them those that a setting cures."""
    files = list(project.files.values_list("path", "problems", "warnings"))
    tops = {path.partition("/")[0].lower() for path, _, _ in files}
    found: dict[str, Obstacle] = {}
    for path, text, blocks in _findings(project, files):
        cause = _STEP.sub("", text)
        if not _CONSEQUENCE.match(cause):
            recognised = _recognise(cause, tops) or Obstacle(text[:1].upper() + text[1:])
            obstacle = found.setdefault(recognised.summary, recognised)
            obstacle.blocks |= blocks
            if path and path not in obstacle.files[-1:]:
                obstacle.files.append(path)
    return sorted(found.values(), key=lambda each: (not each.blocks, not each.remedy, -len(each.files)))


def _findings(project: Project, files: list[tuple[str, list[str], list[str]]]) -> Iterator[tuple[str, str, bool]]:
    yield from (("", text, False) for text in Inspection.of(project).problems)
    for path, problems, warnings in files:
        yield from ((path, text, True) for text in problems)
        yield from ((path, text, False) for text in warnings)


def _recognise(cause: str, tops: set[str]) -> Obstacle | None:
    for pattern, remedy, summary in _CAUSES:
        if match := pattern.search(cause):
            subject = _likely_prefix(match[1], tops) if remedy == "prefix" else match[1]
            return Obstacle(summary.format(subject) or cause, remedy, subject)
    return None


def _likely_prefix(path: str, tops: set[str]) -> str:
    """Up to the first name that the project has at its top, else the whole folder."""
    parts = path.split("/")
    is_share = path.startswith("//")
    least = 4 if is_share else 2
    places = range(least, len(parts))
    length = next((place for place in places if parts[place].lower() in tops), max(len(parts) - 1, least))
    prefix = "/".join(parts[:length]) + "/"
    return prefix if path.startswith("/") and not is_share else prefix.replace("/", "\\")
