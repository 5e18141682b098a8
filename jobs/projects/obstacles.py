"""Gathers what the check found in a project's files, each cause once, with the setting that would cure it."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

Remedy = Literal["connection", "prefix", "variable", "environment", ""]

_STEP = re.compile(r"^(?:transform|action) '.*?': ", re.IGNORECASE)
MISSING_INPUT = re.compile(r"^(?:file:)?(?:/+(?=\w:))?(.*) is remapped to .*, which does not exist$")
# The engine's messages, with the remedy and the summary for each.
_CAUSES: list[tuple[re.Pattern[str], Remedy, str]] = [
    (re.compile(r"has no rdbms named '(.*)'\. It has"), "connection", "The database connection '{}' is not defined"),
    (re.compile(r"needs \$\{(.+?)\}, which is not set"), "variable", "The variable {} has no value"),
    (re.compile(r"\$\{(.+?)\}.* does not set its variable"), "variable", "The variable {} has no value"),
    (re.compile(r"^Database connection '(.*?)'"), "connection", ""),
    (MISSING_INPUT, "prefix", ""),
    (re.compile(r"^(?:/(?=\w:))?((?:\w:|/)/.*) is a Windows path"), "prefix", "{} is a Windows path"),
    (re.compile(r"^(?:file:/*)?(/.*) looks like a path of another machine"), "prefix", "{} is another machine's path"),
    (re.compile(r"^(?:file:/*)?(/.*) does not exist$"), "prefix", "{} is another machine's path"),
    (re.compile(r"^The environment file (.*?) (?:does not exist|is not valid|has no list)"), "environment", ""),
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


def gather_obstacles(files: list[dict[str, Any]], others: list[str], root: Path) -> list[Obstacle]:
    """Those that block first, and of them those that a setting cures. `others` are findings of no one file."""
    findings = [(path, text, blocks, recognise(text)) for path, text, blocks in _findings(files, others)]
    prefixes = _likely_prefixes({each.subject for *_, each in findings if each.remedy == "prefix"}, root)
    found: dict[str, Obstacle] = {}
    for path, text, blocks, recognised in findings:
        if not _CONSEQUENCE.match(_STEP.sub("", text)):
            if recognised.remedy == "prefix":
                recognised = recognise(text, prefixes)
            obstacle = found.setdefault(recognised.summary, recognised)
            obstacle.blocks |= blocks
            if path and path not in obstacle.files[-1:]:
                obstacle.files.append(path)
    return sorted(found.values(), key=lambda each: (not each.blocks, not each.remedy, -len(each.files)))


def recognise(finding: str, prefixes: dict[str, str] | None = None) -> Obstacle:
    """A path's subject is its prefix if `prefixes` has it, and else the whole path."""
    cause = _STEP.sub("", finding)
    for pattern, remedy, summary in _CAUSES:
        if match := pattern.search(cause):
            subject = (prefixes or {}).get(match[1], match[1])
            return Obstacle(summary.format(subject) or cause, remedy, subject)
    return Obstacle(finding[:1].upper() + finding[1:])


def _findings(files: list[dict[str, Any]], others: list[str]) -> Iterator[tuple[str, str, bool]]:
    yield from (("", text, False) for text in others)
    for file in files:
        yield from ((file["path"], text, True) for text in file.get("problems", ()))
        yield from ((file["path"], text, False) for text in file.get("warnings", ()))


def _likely_prefixes(paths: set[str], root: Path) -> dict[str, str]:
    """For each path, what stands before the longest end of it that the project has.

    Failing that, it is the prefix of another path, what stands before one of the project's folders, or its own folder.
    """
    splits = {path: list(_splits(path)) for path in paths}
    proven = {
        path: next((prefix for prefix, rest in each if os.path.exists(root / rest)), "")
        for path, each in splits.items()
    }
    known = {prefix.lower(): prefix for prefix in proven.values() if prefix}
    tops = {name.lower() for name in os.listdir(root)}

    def guess(path: str) -> str:
        shared = (known.get(prefix.lower()) for prefix, _ in splits[path])
        before_a_top = (prefix for prefix, rest in splits[path] if rest.partition("/")[0].lower() in tops)
        return next(filter(None, shared), "") or next(before_a_top, splits[path][-1][0] if splits[path] else path)

    return {path: proven[path] or guess(path) for path in paths}


def _splits(path: str) -> Iterator[tuple[str, str]]:
    """Each prefix that it could have, the shortest first, with the rest. A share or a top folder is never split."""
    parts = path.replace("\\", "/").rstrip("/").split("/")
    is_share, is_unix = parts[:2] == ["", ""], not parts[0] and parts[1:2] != [""]
    for length in range(4 if is_share else 2 if is_unix else 1, len(parts)):
        slash = "/" if is_unix else "\\"
        yield slash.join(parts[:length]) + slash, "/".join(parts[length:])
