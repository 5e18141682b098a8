"""A step's settings as plain data to show or to search, made from its options class alone. They hold no secret."""

import dataclasses
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Any, Literal, NamedTuple

from engine.definitions.document import Step
from engine.definitions.node import Node
from engine.errors import HopError
from engine.masking import MASK, Mask, names_a_credential
from engine.runtime.registry import options_of

# The tags that every step has, which are none of its type's settings.
_COMMON_TAGS = {
    *("name", "type", "description", "gui", "xloc", "yloc", "draw", "parallel", "attributes", "attributes_hac"),
    *("distribute", "custom_distribution", "copies", "partitioning"),
}
_ABBREVIATION = re.compile(r"\b(sql|url|uri|xml|xsd|xsl|json|html|http|ssl|tls|ssh|csv|id|db)\b")
# Such an option holds the name of something, and never a value.
_HOLDS_A_NAME = re.compile(r"(name|field|column|key|type|format)s?$", re.IGNORECASE)
_LONGEST_NAME = 100
NO_SECRET = re.compile(r"\s*+(\$\{[^{}]*+\}|%%\w++%%|[YN])?\s*+")
_DEEPEST = 20


@dataclass(frozen=True)
class Setting:
    # Of the option, or of the tag.
    name: str
    label: str
    # A choice is an Enum, a bool or a number, in words. A table is a list of groups.
    kind: Literal["text", "choice", "group", "list"]
    text: str = ""
    # That of its code, such as "sql".
    language: str = ""
    is_default: bool = False
    # Whether it is a tag as the file has it, and no option that we know.
    is_tag: bool = False
    # A group's settings, or a list's items.
    parts: list["Setting"] = field(default_factory=list)
    # How many parts, or characters of its text, were left out at the end.
    left_out: int = 0


class Limits(NamedTuple):
    """How much of each list and each text is kept."""

    items: int | None = None
    characters: int | None = None


_WHOLE = Limits()


def settings_of(role: str, step: Step, mask: Mask, limits: Limits = _WHOLE) -> list[Setting]:
    """`mask` hides the project's secrets. A step whose options we cannot read gives its tags as they are."""
    reader = _Reader(limits.items)
    try:
        settings = reader.options(options_of(role, step))
    except HopError:
        own = (node for node in step.source.children if node.name.lower() not in _COMMON_TAGS)
        settings = _keys_hidden([reader.tag(node) for node in own])
    # Unlike a row's, a step's own settings are mostly about other things than the secret that one of them names.
    names_one = any(map(_names_a_secret, settings))
    masked = (_masked(each, mask, is_secret=names_one and "value" in each.name.lower()) for each in settings)
    # Last, as half of a secret would not be recognised.
    return [_cut(each, limits.characters) if limits.characters else each for each in masked]


def texts_in(settings: Sequence[Setting]) -> Iterator[Setting]:
    """Each text that is set, at any depth."""
    for setting in settings:
        if setting.kind == "text" and setting.text and not setting.is_default:
            yield setting
        yield from texts_in(setting.parts)


def label_of(option: dataclasses.Field[Any]) -> str:
    return option.metadata.get("label") or _in_words(option.name)


def holds_a_secret(option: dataclasses.Field[Any]) -> bool:
    tags = (path.rpartition("/")[2] for path in option.metadata.get("paths", ()))
    declared = option.metadata.get("secret")
    return any(map(names_a_credential, (option.name, *tags))) if declared is None else declared


class _Reader:
    def __init__(self, most_items: int | None) -> None:
        self._most_items = most_items

    def options(self, declared: Any, depth: int = 0) -> list[Setting]:
        settings = []
        for option in dataclasses.fields(declared):
            value, shown = getattr(declared, option.name), option.metadata
            default = option.default_factory() if callable(option.default_factory) else option.default
            blank = Setting(option.name, label_of(option), "text")
            is_default = value == default or (value is not None and value == shown.get("missing"))
            blank = replace(blank, language=shown.get("language", ""), is_default=is_default)
            setting = self._value(blank, value, declared, depth)
            settings.append(_hidden(setting) if holds_a_secret(option) else setting)
        return settings

    def tag(self, node: Node, depth: int = 0) -> Setting:
        blank = Setting(node.name, node.name, "text", is_tag=True, is_default=not (node.children or node.text.strip()))
        if not node.children:
            return replace(blank, text=node.text)
        is_list = len({child.name for child in node.children}) == 1 and (node.children[1:] or node.children[0].children)
        return self._with_parts(replace(blank, kind="list" if is_list else "group"), node.children, self.tag, depth)

    def _value(self, blank: Setting, value: Any, owner: Any, depth: int) -> Setting:
        if isinstance(value, Node):
            return replace(self.tag(value, depth), name=blank.name, label=blank.label)
        if isinstance(value, list | tuple):
            item = replace(blank, is_default=False)
            return self._with_parts(
                replace(blank, kind="list"), value, lambda each, deeper: self._value(item, each, owner, deeper), depth
            )
        if isinstance(value, dict):
            return replace(blank, kind="group", parts=_cells(list(value), list(value.values())))
        if dataclasses.is_dataclass(value):
            parts = self._grid_row(value, owner) or self.options(value, depth + 1)
            return replace(blank, kind="group", parts=parts)
        if isinstance(value, str | None):
            return replace(blank, text=value or "")
        return replace(blank, kind="choice", text=choice_in_words(value))

    def _with_parts(self, blank: Setting, items: Sequence[Any], read: Callable[..., Setting], depth: int) -> Setting:
        kept = items[: self._most_items] if depth < _DEEPEST else []
        return replace(blank, parts=[read(item, depth + 1) for item in kept], left_out=len(items) - len(kept))

    def _grid_row(self, row: Any, owner: Any) -> list[Setting]:
        """A row that is nothing but a list of texts has one for each of the step's fields."""
        match list(vars(row).values()):
            case [list(texts)] if hasattr(owner, "fields") and all(isinstance(text, str) for text in texts):
                names = [each.name for each in owner.fields]
                return _cells(names, texts + [""] * (len(names) - len(texts)), name="value")
        return []


def _cells(labels: Sequence[str], texts: Sequence[str], name: str = "") -> list[Setting]:
    cells = (Setting(name or label, label, "text", text) for label, text in zip(labels, texts, strict=False))
    return [_hidden(cell) if names_a_credential(cell.label) else cell for cell in cells]


def _in_words(name: str) -> str:
    words = _ABBREVIATION.sub(lambda found: found[0].upper(), name.replace("_", " ").strip().lower())
    return words[:1].upper() + words[1:]


def choice_in_words(value: Any) -> str:
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if not isinstance(value, Enum):
        return str(value)
    # What Hop saves is the dialog's own word, such as BigNumber, or else a code.
    is_a_word = isinstance(value.value, str) and re.fullmatch(r"[A-Z][A-Za-z -]*|[<>=]+", value.value)
    return value.value if is_a_word else _in_words(value.name)


def _hidden(setting: Setting) -> Setting:
    """A variable's name still shows, as it tells where the secret is kept."""
    is_open = setting.kind != "text" or NO_SECRET.fullmatch(setting.text)
    return replace(setting, text=setting.text if is_open else MASK, parts=[_hidden(part) for part in setting.parts])


def _keys_hidden(tags: list[Setting]) -> list[Setting]:
    """Nobody has told us whether a tag's key is a join's or an account's. Only a <key> beside a <value> is a name."""
    is_pair = {"key", "value"} <= {tag.name.lower() for tag in tags}
    return [
        _hidden(tag)
        if tag.kind == "text" and tag.name.lower().endswith("key") and not (is_pair and tag.name.lower() == "key")
        else replace(tag, parts=_keys_hidden(tag.parts))
        for tag in tags
    ]


def _masked(setting: Setting, mask: Mask, *, is_secret: bool) -> Setting:
    """A row that names a secret, as a header's or a variable's does, keeps only its names."""
    if is_secret or names_a_credential(setting.name):
        setting = _hidden(setting)
    naming = [part for part in setting.parts if _names_a_secret(part)]
    # The secret itself may look like a secret's name.
    name = next((part for part in naming if _HOLDS_A_NAME.search(part.label)), naming[0] if naming else None)
    parts = [
        _masked(part, mask, is_secret=bool(name) and part is not name and not _HOLDS_A_NAME.search(part.name))
        for part in setting.parts
    ]
    text = mask.written(setting.text) if setting.text and setting.kind == "text" else setting.text
    return replace(setting, label=mask(setting.label), text=text, parts=parts)


def _cut(setting: Setting, characters: int) -> Setting:
    left_out = setting.left_out or max(len(setting.text) - characters, 0)
    parts = [_cut(part, characters) for part in setting.parts]
    return replace(setting, text=setting.text[:characters], parts=parts, left_out=left_out)


def _names_a_secret(setting: Setting) -> bool:
    is_a_name = setting.kind == "text" and len(setting.text) <= _LONGEST_NAME and not setting.language
    return is_a_name and not NO_SECRET.fullmatch(setting.text) and names_a_credential(setting.text.strip())
