"""Adds, changes and deletes projects that come from git."""

import posixpath
import re
import secrets
from typing import Any
from urllib.parse import unquote

from django.db import IntegrityError, transaction
from django.db.models import F
from django.utils import timezone

from engine.masking import MASK
from jobs.errors import Refused, WrongState
from jobs.models import ACTIVE, Project, Repository
from jobs.projects.addresses import Address, read_address, read_branch, read_inner_path, read_ssh_key, trimmed_lines
from jobs.projects.syncing import next_sync_time, sync

SECRET_FIELDS = ("token", "ssh_key", "webhook_secret")
FIELDS = ("url", "branch", "folder", "username", "host_keys", "sync_seconds", *SECRET_FIELDS)


def add_project(name: str = "", **fields: Any) -> Project:
    """Takes the FIELDS of its repository. It has no files until it is synced."""
    repository = Repository()
    _apply(repository, fields)
    with transaction.atomic():
        project = repository.project = Project()
        _rename(project, name or _free_name(repository.url))
        repository.save()
    return project


@transaction.atomic
def change_project(project: Project, name: str = "", **changes: Any) -> None:
    """Takes a new name, the FIELDS of its repository, or both."""
    if name:
        _rename(project, name)
    if changes:
        change_repository(project, **changes)


def change_repository(project: Project, **changes: Any) -> None:
    """A secret that comes back masked stays as it is."""
    repository = _repository_of(project)
    _apply(repository, changes)
    Repository.objects.filter(project=project).update(
        **{name: getattr(repository, name) for name in (*FIELDS, "next_sync_at")},
        # What a sync under way finds at the old place no longer counts.
        last_sync_ended=F("last_sync_begun"),
    )


def _rename(project: Project, name: str) -> None:
    if not name.isprintable() or name.isdigit():
        raise Refused("A name cannot be a number, or hold a control character", field="name")
    project.name = name
    try:
        with transaction.atomic():
            project.save(update_fields=["name"] if project.pk else None)
    except IntegrityError:
        raise Refused(f"There is already a project '{name}'", field="name") from None


def renew_webhook_secret(project: Project) -> str:
    secret = secrets.token_urlsafe(32)
    repository = _repository_of(project)
    repository.webhook_secret = secret
    repository.save(update_fields=["webhook_secret"])
    return secret


@transaction.atomic
def delete_project(project: Project) -> None:
    """With its history and schedules. Its home stays on disk."""
    if project.jobs.filter(status__in=ACTIVE).exists():
        raise WrongState(f"'{project}' has queued or running jobs. Cancel them first")
    Project.objects.filter(pk=project.pk).delete()


def serve_repository(url: str, token: str = "") -> Project:
    """For `serve --git`. One that is known is synced by the running service; a new one must sync now."""
    address = read_address(url)
    given = {"url": url, "token": token} if token or address.user else {"url": url}
    if known := Repository.objects.filter(url=address.url).order_by("pk").first():
        change_repository(known.project, **given)
        Repository.objects.filter(pk=known.pk).update(next_sync_at=timezone.now())
        return known.project
    project = add_project(**given)
    if failure := sync(project):
        delete_project(project)
        raise Refused(failure)
    return project


def _repository_of(project: Project) -> Repository:
    if repository := Repository.objects.filter(project=project).first():
        return repository
    raise Refused(f"'{project}' is a served folder, which has no repository")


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
