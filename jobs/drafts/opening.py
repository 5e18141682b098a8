"""Starts drafts."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from jobs import limits
from jobs.drafts.editing import change, hold, store
from jobs.drafts.files import checked_path, read_file
from jobs.errors import Missing
from jobs.models import Draft, Project
from jobs.projects.catalog import path_from_home


def unsaved_drafts(user: User) -> QuerySet[Draft]:
    with_changes = Q(is_changed=True) | Q(pk__in=Draft.objects.filter(is_changed=True).values("saved_with"))
    return Draft.objects.filter(with_changes, user=user, saved_with=None).defer("base", "content")


def open_draft(project: Project, name: str, user: User) -> Draft:
    """The user's draft of a pipeline or workflow. One that has nothing to lose starts again from the project's file."""
    path = checked_path(path_from_home(name))
    _forget_unchanged(user)
    draft = Draft.objects.filter(user=user, project=project, path=path, saved_with=None).first()
    if draft and (draft.branch or unsaved_drafts(user).filter(pk=draft.pk).exists()):
        return draft
    if not (content := read_file(project, path)):
        raise Missing(f"The project '{project}' has no file '{path}'")
    if draft is None:
        start = {"base": content, "content": content}
        return Draft.objects.get_or_create(start, user=user, project=project, path=path, saved_with=None)[0]
    if content != draft.base:
        start_again(draft, draft.version, content)
    return draft


@transaction.atomic
def start_again(draft: Draft, version: int, content: bytes) -> None:
    hold(draft, version)
    draft.states.all().delete()
    draft.companions.all().delete()
    draft.base = draft.content = content
    draft.branch = ""
    store(draft)


def read_companion(draft: Draft, path: str) -> bytes:
    """A file that is saved with the draft, such as a unit test's: as it was put, else the project's, else empty."""
    companion = draft.companions.filter(path=path).first()
    return bytes(companion.content) if companion else read_file(draft.project, path)


def put_companion(draft: Draft, path: str, content: bytes) -> None:
    start = read_file(draft.project, path)
    with transaction.atomic():
        owners = {"user": draft.user, "project": draft.project, "base": start, "content": start}
        companion, _ = draft.companions.get_or_create(owners, path=checked_path(path))
        change(companion, companion.version, content)
        companion.states.all().delete()


def _forget_unchanged(user: User) -> None:
    long_ago = timezone.now() - timedelta(days=limits.UNCHANGED_DRAFT_DAYS)
    old = Draft.objects.filter(user=user, saved_with=None, changed_at__lt=long_ago)
    old.exclude(pk__in=unsaved_drafts(user).values("pk")).delete()
