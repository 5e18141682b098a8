"""Keeps a pipeline's unit tests on a transform that is renamed. Hop would pass over what they set on it."""

import re
from contextlib import suppress

from engine.definitions.parsing import parse_definition
from engine.errors import HopError
from jobs.errors import Refused
from jobs.models import Draft, Kind

_NAME = re.compile(rb"<name>[^<]*")


def follow_rename(draft: Draft, before: bytes) -> None:
    """`before` is its content before the last edit, undo or redo."""
    after = bytes(draft.content)
    # So that a move costs no parsing.
    if draft.kind != Kind.PIPELINE or _NAME.findall(before) == _NAME.findall(after):
        return
    # A test that cannot be read or changed must not stand in the way of the edit.
    with suppress(HopError, Refused):
        old, new = ([step.name for step in parse_definition(each).steps] for each in (before, after))
        renamed = [pair for pair in zip(old, new, strict=False) if pair[0] != pair[1]]
        if len(old) == len(new) and len(renamed) == 1:
            from jobs.drafts.testing import UnitTests  # which loads the engine

            UnitTests(draft).rename_step(*renamed[0])
