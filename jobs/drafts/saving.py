"""Puts a draft into its project, unless someone else has changed the file since."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial

from django.contrib.auth.models import User
from django.db import transaction

from jobs import limits
from jobs.access.audit import record
from jobs.drafts.destinations import Branch, Folder, destination
from jobs.drafts.editing import hold, refuse_if_stale, store
from jobs.drafts.files import read_file
from jobs.drafts.merging import merge
from jobs.drafts.opening import free_path
from jobs.errors import Refused, WrongState
from jobs.models import Draft, Project
from jobs.projects import catalog, syncing
from jobs.projects.git import Overtaken

_RETRY_SECONDS = 0.1


@dataclass(frozen=True)
class Rival:
    """Someone else's version of a file that a draft has changed. It is empty if they have deleted the file."""

    draft: Draft
    ancestor: bytes
    content: bytes


class Conflict(WrongState):
    def __init__(self, rivals: list[Rival]) -> None:
        super().__init__(f"Someone else has changed {rivals[0].draft} meanwhile")
        self.rivals = rivals


def changed_files(draft: Draft, branch: str) -> list[Draft]:
    """The draft itself comes last, so that what it needs is written before it."""
    return [each for each in (*draft.companions.all(), draft) if each.content != each.base_on(branch)]


def rivals_in_service(draft: Draft) -> list[Rival]:
    """As far as can be told without asking the repository. Where that fails, saving will say why."""
    with suppress(Refused):
        return [] if draft.branch else _rivals(changed_files(draft, ""), "", partial(read_file, draft.project))
    return []


def usual_message(draft: Draft, new_path: str = "") -> str:
    return f"Change {draft}" if draft.base and not new_path else f"Add {new_path or draft}"


def save(draft: Draft, version: int, *, by: User, path: str = "", branch: str = "", message: str = "") -> str:
    """Returns what to tell the user. With another `path` it makes a new file, and leaves the old one as it is."""
    refuse_if_stale(draft, version)
    new_path = free_path(draft.project, path, draft.kind, by) if path not in ("", draft.path) else ""
    attempts = limits.SAVE_ATTEMPTS
    while True:
        try:
            with destination(draft.project, branch) as there:
                written, commit = _write(draft, new_path, there, message, by)
            break
        except Overtaken:
            if not (attempts := attempts - 1):
                raise
            time.sleep(_RETRY_SECONDS)
    if not written:
        return "There was nothing to save"
    where = f"on {there.name}{commit and f', as commit {commit[:10]}'}" if there.name else ""
    with transaction.atomic():
        record(by, "file.save", draft.project, " ".join([", ".join(written), where]).strip())
        _note_saved(draft, new_path, written, there.branch)
    notice = f"Saved {draft} {where}".strip()
    failure = "" if there.branch else _put_into_service(draft.project)
    return f"{notice}. {failure}" if failure else notice


def take_in(draft: Draft, version: int, *, branch: str = "", ask: Callable[[str], None]) -> None:
    """Joins what others have changed with the draft. Where both changed the same, theirs holds, after asking."""
    with destination(draft.project, branch) as there:
        refuse_if_stale(draft, version)
        rivals = _rivals(changed_files(draft, there.start), there.start, there.read)
    merged = [merge(each.draft, each.ancestor, each.content) for each in rivals]
    if clashes := [clash for _, own in merged for clash in own]:
        ask(f"You have both changed {', '.join(clashes)}. Give up your change there, and keep the rest of it?")
    with transaction.atomic():
        hold(draft, version)
        for rival, (content, _) in zip(rivals, merged, strict=True):
            rival.draft.content = content
            _move_base(rival.draft, there.start, rival.content)
            store(rival.draft)
            # An earlier content lacks their change, and saving it would overwrite that.
            rival.draft.states.all().delete()
        if rivals and rivals[-1].draft != draft:
            store(draft)


def _write(draft: Draft, new_path: str, there: Folder | Branch, message: str, by: User) -> tuple[dict[str, bytes], str]:
    """The files that are now as the draft has them, and the commit. A repeated save finds them so already."""
    drafts = [each for each in changed_files(draft, there.start) if not (new_path and each == draft)]
    read = cache(there.read)
    if rivals := _rivals(drafts, there.start, read):
        raise Conflict(rivals)
    files = {each.path: _following(each, draft.path, new_path) for each in drafts}
    if new_path:
        if read(new_path) not in (b"", draft.content):
            raise Refused(f"There is already a file '{new_path}'", field="path")
        files[new_path] = bytes(draft.content)
    lacking = {path: (read(path), content) for path, content in files.items() if read(path) != content}
    return files, there.write(lacking, message or usual_message(draft, new_path), by) if lacking else ""


def _following(companion: Draft, path: str, new_path: str) -> bytes:
    """Its content. A new unit test goes with its pipeline to another name."""
    old, new = ('"pipeline_filename": ' + json.dumps(f"./{each}", ensure_ascii=False) for each in (path, new_path))
    content = bytes(companion.content)
    return content.replace(old.encode(), new.encode()) if new_path and not companion.base else content


def _rivals(drafts: list[Draft], branch: str, read: Callable[[str], bytes]) -> list[Rival]:
    found = (Rival(each, each.base_on(branch), read(each.path)) for each in drafts)
    return [each for each in found if each.content not in (each.ancestor, each.draft.base, each.draft.content)]


def _note_saved(draft: Draft, new_path: str, written: dict[str, bytes], branch: str) -> None:
    """It may have been edited or discarded while the push ran."""
    if not Draft.objects.select_for_update().filter(pk=draft.pk).values_list("pk"):
        return
    draft.refresh_from_db()
    companions = list(draft.companions.all())
    if new_path:
        for each in companions:
            each.content = _following(each, draft.path, new_path)
        Draft.objects.filter(user=draft.user, project=draft.project, path=new_path).exclude(pk=draft.pk).delete()
        draft.path, draft.base, draft.branch = new_path, b"", ""
    for each in (draft, *companions):
        if each.path in written or each == draft:
            _move_base(each, branch, written.get(each.path, bytes(each.base)))
            each.is_changed = each.content != each.base
            each.save()
    draft.companions.filter(is_changed=False, branch="").delete()


def _move_base(draft: Draft, branch: str, base: bytes) -> None:
    draft.trunk_base = draft.base_on("") if branch else b""
    draft.branch, draft.base = branch, base


def _put_into_service(project: Project) -> str:
    """Returns why not. The file is saved all the same."""
    try:
        if project.folder:
            catalog.refresh(project)
        elif failure := syncing.sync(project):
            return f"It is not in service yet, as the sync failed. {failure}"
    except (Refused, OSError) as error:
        return f"The project's files could not be checked. {error}"
    return ""
