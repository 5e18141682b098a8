"""Every change of a draft, with undo and redo. Each brings the given draft up to date."""

import zlib

from django.db import transaction

from jobs import limits
from jobs.drafts.files import refuse_if_too_large
from jobs.errors import Missing, WrongState
from jobs.models import Draft


@transaction.atomic
def change(draft: Draft, version: int, new_content: bytes) -> None:
    """`version` is the one that the new content was made from."""
    refuse_if_too_large(len(new_content))
    hold(draft, version)
    if new_content == draft.content:
        return
    draft.states.filter(is_undone=True).delete()
    _move_to(draft, new_content, undoing=False)
    oldest = draft.states.order_by("-pk").values_list("pk", flat=True)[limits.UNDO_STEPS :]
    draft.states.filter(pk__in=list(oldest)).delete()


def undo(draft: Draft, version: int) -> None:
    _bring_back(draft, version, undoing=True)


def redo(draft: Draft, version: int) -> None:
    _bring_back(draft, version, undoing=False)


def hold(draft: Draft, version: int) -> None:
    """Locks it until the transaction ends."""
    try:
        draft.refresh_from_db(from_queryset=Draft.objects.select_for_update())
    except Draft.DoesNotExist:
        raise Missing("This draft has been discarded. Reload the page") from None
    refuse_if_stale(draft, version)


def refuse_if_stale(draft: Draft, version: int) -> None:
    if draft.version != version:
        raise WrongState("This draft has changed meanwhile, perhaps in another tab. Look at it again", field="version")


def store(draft: Draft) -> None:
    """As its next version."""
    draft.is_changed = draft.content != draft.base
    draft.version += 1
    draft.save()


@transaction.atomic
def _bring_back(draft: Draft, version: int, *, undoing: bool) -> None:
    hold(draft, version)
    if state := draft.states.filter(is_undone=not undoing).last():
        state.delete()
        _move_to(draft, zlib.decompress(state.content), undoing=undoing)


def _move_to(draft: Draft, content: bytes, *, undoing: bool) -> None:
    draft.states.create(is_undone=undoing, content=zlib.compress(draft.content, 1))
    draft.content = content
    store(draft)
