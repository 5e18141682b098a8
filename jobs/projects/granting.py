"""Changes a project's confinement. That concerns the other projects too, so it is for admins of the service."""

import os
import posixpath
import re
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User

from jobs import limits
from jobs.access.audit import record
from jobs.access.changes import Values
from jobs.errors import Refused
from jobs.models import Project, ProjectSettings
from jobs.projects.confining import own_data
from jobs.projects.supplying import changing

_FIELDS = ("confinement", "readable_paths", "writable_paths", "worker_secrets")


def confinement_values(supplied: ProjectSettings) -> Values:
    return Values.of(supplied, _FIELDS)


def change_confinement(project: Project, *, by: User, version: str = "", **changes: Any) -> None:
    """Each that is given is replaced whole. It holds for the jobs that start from now on."""
    with changing(project) as supplied:
        before = confinement_values(supplied)
        before.refuse_if_stale(version)
        for name, value in changes.items():
            setattr(supplied, name, _paths(value, name) if name.endswith("_paths") else value)
        _check_names(supplied.worker_secrets)
        if both := set(supplied.readable_paths) & set(supplied.writable_paths):
            raise Refused(f"{min(both)} is in both lists. A path to write can be read too", field="readable_paths")
        if changed := confinement_values(supplied).changes_since(before):
            record(by, "project.confinement", project, changed)


def _check_names(names: list[str]) -> None:
    if len(names) > limits.LISTED_PATHS:
        raise Refused(f"A list takes {limits.LISTED_PATHS} names at most", field="worker_secrets")
    if not all(re.fullmatch(r"[\w.*-]+", name) for name in names):
        raise Refused("Give only the secrets' names, without their values", field="worker_secrets")


def _paths(texts: list[str], field: str) -> list[str]:
    """They need not exist, as a worker on another machine may have them."""
    if len(texts) > limits.LISTED_PATHS:
        raise Refused(f"A list takes {limits.LISTED_PATHS} paths at most", field=field)
    for text in texts:
        if not (text.startswith(("/", "~/")) and text.isprintable()) or "${" in text or "*" in text:
            raise Refused(f"'{text}' must start with / or ~/, and hold no variable or wildcard", field=field)
        if _is_the_services(Path(os.path.realpath(os.path.expanduser(text)))):
            raise Refused(f"{text} is among the service's own data, which is open to no project", field=field)
    return list(dict.fromkeys(posixpath.normpath(text.replace("//", "/")) for text in texts))


def _is_the_services(path: Path) -> bool:
    """The data folder also holds the projects' homes, and ~/.ssh and the like if it is the user's own home."""
    others = (*settings.DATA_DIR.glob("projects/*/home"), *settings.DATA_DIR.glob(".*"))
    is_other = any(path.is_relative_to(each.resolve()) for each in others)
    return not is_other and any(path.is_relative_to(own.resolve()) for own in own_data())
