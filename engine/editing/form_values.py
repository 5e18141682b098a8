"""Options as the JSON that a form shows and sends back. Whatever comes back as it was shown stays exactly as it is.

Numbers are text. A hidden secret is null, or a mask inside a text. A row says under "@" where in its list it was.
"""

import dataclasses
import re
from collections import Counter
from difflib import SequenceMatcher
from enum import Enum
from typing import Any, get_args, get_origin

from engine.analysis.settings import NO_SECRET, choice_in_words, holds_a_secret, label_of
from engine.definitions.node import Node
from engine.definitions.options import declared_options, new_options
from engine.errors import HopError
from engine.masking import MASK, Mask, hidden_parts, names_a_credential, with_hidden_parts

Option = dataclasses.Field[Any]

_LINE_END = re.compile(r"(\r\n|\r|\n)")
# Most cells are such, and hold no password.
_PLAIN = re.compile(r"[\w.,/#-]*")
_NUMBERS = {
    int: re.compile(r"[+-]?[0-9]{1,18}"),
    float: re.compile(r"[+-]?[0-9]{1,18}(\.[0-9]+)?([eE][+-]?[0-9]{1,2})?"),
}


def editable_options(cls: type) -> list[tuple[Option, Any]]:
    """Each with its type. Raw tags have no form."""
    return [
        (option, kind)
        for option, kind in declared_options(cls)
        if Node not in (kind, item_kind(kind)) and option.metadata.get("paths") != ("",)
    ]


def item_kind(kind: Any) -> Any:
    """None if it is no list."""
    return get_args(kind)[0] if get_origin(kind) in (list, tuple) else None


def values_of(declared: Any) -> dict[str, Any]:
    return {
        option.name: None if _is_hidden(option, declared) else _shown(option, kind, getattr(declared, option.name))
        for option, kind in editable_options(type(declared))
    }


def with_values(declared: Any, values: Any) -> Any:
    """A copy of the options."""
    shown, values = values_of(declared), _expect(dict, values)
    changes = {
        option.name: _taken(option, kind, values[option.name], getattr(declared, option.name))
        for option, kind in editable_options(type(declared))
        if values.get(option.name, shown[option.name]) != shown[option.name]
    }
    return dataclasses.replace(declared, **changes)


def _is_hidden(option: Option, owner: Any) -> bool:
    """Also the value of a header or a variable that is named like a secret."""
    text, name = getattr(owner, option.name), getattr(owner, "name", "")
    is_named = option.name in ("value", "default") and isinstance(name, str) and names_a_credential(name)
    return isinstance(text, str) and (is_named or holds_a_secret(option)) and not NO_SECRET.fullmatch(text)


def _shown(option: Option, kind: Any, value: Any) -> Any:
    if dataclasses.is_dataclass(kind):
        return value and values_of(value)
    if item := item_kind(kind):
        return [{"@": place} | _shown_row(option, item, each) for place, each in enumerate(value or ())]
    if get_origin(kind) is dict:
        return {key: value.get(key, "") for key in option.metadata.get("offers") or value}
    if isinstance(value, bool):
        # One that may be unset is a choice of three.
        return choice_in_words(value) if option.default is None else value
    if isinstance(value, Enum):
        return value.name
    # Hop's dialogs too leave a length blank that is not set.
    if value is None or (kind is int and value == option.default and value < 0):
        return ""
    return _masked(_LINE_END.sub("\n", value)) if isinstance(value, str) else str(value)


def _masked(text: str) -> str:
    return text if _PLAIN.fullmatch(text) else Mask().written(text)


def _shown_row(option: Option, kind: Any, row: Any) -> dict[str, Any]:
    return values_of(row) if dataclasses.is_dataclass(kind) else {"value": _shown(option, kind, row)}


def _taken(option: Option, kind: Any, sent: Any, before: Any) -> Any:
    if dataclasses.is_dataclass(kind):
        return None if sent is None and option.default is None else with_values(before or kind(), sent)  # type: ignore[operator]
    if item := item_kind(kind):
        return get_origin(kind)(_taken_row(option, item, row, before or ()) for row in _expect(list, sent))
    if get_origin(kind) is dict:
        return {key: _expect(str, text) for key, text in _expect(dict, sent).items() if text}
    if kind is bool:
        return {"Yes": True, "No": False}.get(_expect(str, sent)) if option.default is None else _expect(bool, sent)
    if kind is str:
        return before or "" if sent is None else _taken_text(option, _expect(str, sent), before or "")
    if not (text := _expect(str, sent).strip()) and option.default is not dataclasses.MISSING:
        return option.default
    if issubclass(kind, Enum) and text in kind.__members__:
        return kind[text]
    if kind in _NUMBERS and _NUMBERS[kind].fullmatch(text):
        return kind(text)
    wanted = {int: "a whole number", float: "a number"}.get(kind, "one of its choices")
    raise HopError(f"{label_of(option)} is '{text}', but should be {wanted}")


def _taken_row(option: Option, kind: Any, sent: Any, rows: Any) -> Any:
    place = _expect(dict, sent).get("@")
    is_old = isinstance(place, int) and 0 <= place < len(rows)
    if dataclasses.is_dataclass(kind):
        return with_values(rows[place] if is_old else new_options(kind), sent)  # type: ignore[arg-type]
    return _taken(option, kind, sent.get("value"), rows[place] if is_old else None)


def _taken_text(option: Option, text: str, before: str) -> str:
    stored = _LINE_END.sub("\n", before)
    if MASK in text and (shown := _masked(stored)) != stored:
        if text.count(MASK) != shown.count(MASK):
            raise HopError(f"{label_of(option)}: Keep each {MASK}, or type the hidden texts in place of them all")
        text = with_hidden_parts(text, hidden_parts(stored, shown))
    return _with_line_ends(text, before)


def _with_line_ends(text: str, before: str) -> str:
    """A browser has only one kind. Each line that stays gets its own back, and the others get the most usual one."""
    old, lines = _LINE_END.split(before), _LINE_END.split(text)[::2]
    old_ends = old[1::2]
    ends = [Counter(old_ends).most_common(1)[0][0] if old_ends else "\n"] * (len(lines) - 1)
    if len(set(old_ends)) > 1:
        for old_start, start, size in SequenceMatcher(None, old[:-1:2], lines[:-1]).get_matching_blocks():
            ends[start : start + size] = old_ends[old_start : old_start + size]
    return "".join(line + end for line, end in zip(lines, [*ends, ""], strict=True))


def _expect(kind: type, sent: Any) -> Any:
    if not isinstance(sent, kind):
        raise HopError("The form's values do not fit the step's options")
    return sent
