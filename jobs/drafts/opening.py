"""Starts drafts."""

from datetime import timedelta
from pathlib import PurePosixPath

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from engine.definitions.document import Properties
from engine.definitions.parsing import KINDS
from engine.definitions.pipeline import PipelineDefinition
from engine.definitions.workflow import ActionStep, WorkflowDefinition, WorkflowProperties
from engine.definitions.writing import write_definition
from jobs import limits
from jobs.drafts.editing import change, hold, store
from jobs.drafts.files import checked_path, read_file
from jobs.errors import Missing, Refused
from jobs.models import Draft, Kind, Project
from jobs.projects.catalog import path_from_home


def unsaved_drafts(user: User) -> QuerySet[Draft]:
    with_changes = Q(is_changed=True) | Q(pk__in=Draft.objects.filter(is_changed=True).values("saved_with"))
    return Draft.objects.filter(with_changes, user=user, saved_with=None).defer("base", "trunk_base", "content")


def open_draft(project: Project, name: str, user: User) -> Draft:
    """The user's draft of a pipeline or workflow. One that has nothing to lose starts again from the project's file."""
    path = checked_path(path_from_home(name))
    _forget_unchanged(user)
    draft = Draft.objects.filter(user=user, project=project, path=path, saved_with=None).first()
    if draft and unsaved_drafts(user).filter(pk=draft.pk).exists():
        return draft
    content = read_file(project, path)
    if draft and draft.branch and not _is_merged(draft):
        return draft
    if not content:
        raise Missing(f"The project '{project}' has no file '{path}'")
    if draft is None:
        start = {"base": content, "content": content}
        return Draft.objects.get_or_create(start, user=user, project=project, path=path, saved_with=None)[0]
    if content != draft.base or draft.branch:
        _start_again(draft, content)
    return draft


def new_draft(project: Project, name: str, kind: str, user: User) -> Draft:
    """Of a file that the project gets once it is saved."""
    path = free_path(project, name, kind, user)
    if read_file(project, path):
        raise Refused(f"There is already a file '{path}'", field="path")
    start = {"base": b"", "content": _new_file(kind, PurePosixPath(path).stem), "is_changed": True, "branch": ""}
    with transaction.atomic():
        Draft.objects.filter(user=user, project=project, path=path, is_changed=False).delete()
        return Draft.objects.get_or_create(start, user=user, project=project, path=path, saved_with=None)[0]


def free_path(project: Project, name: str, kind: str, user: User) -> str:
    """The path that the user means by a new file's name, which may lack its ending."""
    ending = next(ending for ending in KINDS if KINDS[ending] == kind)
    path = name.replace("\\", "/").removeprefix("${PROJECT_HOME}/")
    if not path.lower().endswith(ending):
        if path.lower().endswith(tuple(KINDS)):
            raise Refused(f"The name of a {kind} ends in {ending}", field="path")
        path += ending
    if unsaved_drafts(user).filter(project=project, path=checked_path(path)).exists():
        raise Refused(f"You already have a draft of '{path}'. The project's page lists it", field="path")
    return path


@transaction.atomic
def discard(draft: Draft, version: int) -> None:
    hold(draft, version)
    draft.delete()


def read_companion(draft: Draft, path: str) -> bytes:
    """A file that is saved with the draft, such as a unit test's: as it was put, else the project's, else empty."""
    companion = draft.companions.filter(path=path).first()
    return bytes(companion.content) if companion else read_file(draft.project, path)


def put_companion(draft: Draft, path: str, content: bytes) -> None:
    start = read_file(draft.project, path)
    with transaction.atomic():
        owners = {"user": draft.user, "project": draft.project, "base": start, "content": start}
        companion, _ = draft.companions.get_or_create(defaults=owners, path=checked_path(path))
        change(companion, companion.version, content)
        companion.states.all().delete()
        # Or it would hide later changes of the project's file.
        if not (companion.is_changed or companion.branch):
            companion.delete()


def _new_file(kind: str, name: str) -> bytes:
    from engine.runtime.registry import options_of

    if kind == Kind.PIPELINE:
        return write_definition(PipelineDefinition(properties=Properties(name=name, named_after_file=True)))
    start = ActionStep(name="Start", type="SPECIAL", x=96, y=96)
    # So that all of its tags are written.
    options_of("action", start)
    properties = WorkflowProperties(name=name, named_after_file=True)
    return write_definition(WorkflowDefinition(properties=properties, actions=[start]))


def _forget_unchanged(user: User) -> None:
    long_ago = timezone.now() - timedelta(days=limits.UNCHANGED_DRAFT_DAYS)
    old = Draft.objects.filter(user=user, saved_with=None, changed_at__lt=long_ago)
    old.exclude(pk__in=unsaved_drafts(user).values("pk")).delete()


def _is_merged(draft: Draft) -> bool:
    """Whether what it pushed to a branch is in service."""
    return all(read_file(draft.project, each.path) == each.base for each in (draft, *draft.companions.all()))


@transaction.atomic
def _start_again(draft: Draft, content: bytes) -> None:
    hold(draft, draft.version)
    draft.states.all().delete()
    draft.companions.all().delete()
    draft.base = draft.content = content
    draft.branch = ""
    store(draft)
