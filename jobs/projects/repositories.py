"""Adds and changes projects that come from git."""

import posixpath
import re
import secrets
from copy import copy
from typing import Any
from urllib.parse import unquote

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.utils import timezone

from engine.masking import MASK
from jobs.access.audit import record
from jobs.access.changes import Values
from jobs.errors import Refused
from jobs.models import Project, Repository
from jobs.models.repositories import NO_COMMIT
from jobs.projects.addresses import Address, read_address, read_branch, read_inner_path, read_ssh_key, trimmed_lines
from jobs.projects.reach import refuse_to_redirect, refuse_to_rename
from jobs.projects.syncing import next_sync_time, sync

SECRET_FIELDS = ("token", "ssh_key", "webhook_secret")
FIELDS = ("url", "branch", "folder", "username", "host_keys", "sync_seconds", *SECRET_FIELDS)


def project_values(project: Project, repository: Repository | None) -> Values:
    fields = {name: getattr(repository, name) for name in FIELDS} if repository else {}
    return Values({"name": project.name, **fields}, secret=SECRET_FIELDS)


def add_project(name: str = "", *, by: User | str, **fields: Any) -> Project:
    """Takes the FIELDS of its repository. It has no files until it is synced."""
    repository = Repository()
    _apply(repository, fields)
    with transaction.atomic():
        project = repository.project = Project()
        _rename(project, name or _free_name(repository.url))
        repository.save()
        record(by, "project.add", project, repository.url)
    return project


@transaction.atomic
def change_project(project: Project, name: str = "", *, by: User | str, version: str = "", **changes: Any) -> None:
    """Takes a new name, the FIELDS of its repository, or both. A secret that comes back masked stays as it is."""
    repository = Repository.objects.select_for_update().filter(project=project).first()
    project.refresh_from_db(from_queryset=Project.objects.select_for_update(no_key=True))
    before = project_values(project, repository)
    before.refuse_if_stale(version)
    if name:
        refuse_to_rename(project, name, by=by)
        _rename(project, name)
    if changes:
        if repository is None:
            raise Refused(f"'{project}' is a served folder, which has no repository")
        stored = copy(repository)
        _apply(repository, changes)
        refuse_to_redirect(stored, repository, by=by)
        # What a sync under way finds at the old place no longer counts.
        repository.last_sync_ended = repository.last_sync_begun
        repository.save()
    if changed := project_values(project, repository).changes_since(before):
        record(by, "project.change", project, changed)


def _rename(project: Project, name: str) -> None:
    if not name.isprintable() or name.isdigit():
        raise Refused("A name cannot be a number, or hold a control character", field="name")
    project.name = name
    try:
        with transaction.atomic():
            project.save(update_fields=["name"] if project.pk else None)
    except IntegrityError:
        raise Refused(f"There is already a project '{name}'", field="name") from None


def renew_webhook_secret(project: Project, *, by: User, version: str = "") -> str:
    secret = secrets.token_urlsafe(32)
    change_project(project, webhook_secret=secret, by=by, version=version)
    return secret


def serve_repository(url: str, token: str = "") -> Project:
    """For `serve --git`. One that is known is synced by the running service; a new one must sync now."""
    address, by = read_address(url), "hopcontrol serve"
    given = {"url": url, "token": token} if token or address.user else {"url": url}
    if known := Repository.objects.filter(url=address.url).order_by("pk").first():
        change_project(known.project, by=by, **given)
        Repository.objects.filter(pk=known.pk).update(next_sync_at=timezone.now())
        return known.project
    project = add_project(by=by, **given)
    # The editor makes the first commit of an empty one.
    if (failure := sync(project)) not in ("", NO_COMMIT):
        with transaction.atomic():
            record(by, "project.delete", project)
            project.delete()
        raise Refused(failure)
    return project


def _apply(repository: Repository, changes: dict[str, Any]) -> None:
    changes = {name: value for name, value in changes.items() if not (name in SECRET_FIELDS and value == MASK)}
    address = read_address(changes.get("url", repository.url))
    if repository.url and read_address(repository.url).server != address.server:
        _leave_server(repository, address, changes)
    for name, value in changes.items():
        setattr(repository, name, value)
    _take_login(repository, address, token_given=bool(changes.get("token")))
    repository.url = address.url
    repository.branch = read_branch(repository.branch)
    repository.folder = read_inner_path(repository.folder, field="folder")
    repository.ssh_key = read_ssh_key(repository.ssh_key)
    repository.host_keys = trimmed_lines(repository.host_keys)
    repository.next_sync_at = next_sync_time(repository, timezone.now())
    for name in ("username", "token"):
        if not getattr(repository, name).isprintable():
            raise Refused(f"The {name} holds a line break or a control character", field=name)


def _leave_server(repository: Repository, address: Address, changes: dict[str, Any]) -> None:
    if repository.token and "token" not in changes and not address.user:
        raise Refused("The URL names another server. Give the token again, or clear it", field="token")
    if trimmed_lines(changes.get("host_keys", repository.host_keys)) == repository.host_keys:
        changes["host_keys"] = ""


def _take_login(repository: Repository, address: Address, *, token_given: bool) -> None:
    """Moves what the URL holds to where it is encrypted. A user alone may well be a token, as GitHub has it."""
    if address.password and address.password != "x-oauth-basic":
        repository.username, repository.token = address.user, address.password
    elif address.user and token_given:
        repository.username = repository.username or address.user
    elif address.user:
        repository.token = address.user


def _free_name(url: str) -> str:
    path = unquote(url).rstrip("/").removesuffix(".git").rstrip("/")
    stem = re.sub(r"^(\d*)$", r"project \1", posixpath.basename(path).rpartition(":")[2]).strip()[:190]
    taken = set(Project.objects.values_list("name", flat=True))
    return next(name for name in (stem, *(f"{stem} {n}" for n in range(2, len(taken) + 2))) if name not in taken)
