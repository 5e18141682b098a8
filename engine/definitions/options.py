"""Typed option classes, each declared once and filled from Hop's XML or JSON."""

import dataclasses
import types
from collections.abc import Callable, Collection, Iterable, Iterator
from copy import deepcopy
from enum import Enum
from functools import cache
from typing import Any, TypeVar, dataclass_transform, get_args, get_origin, get_type_hints

from engine.definitions.node import Node
from engine.errors import DefinitionError

T = TypeVar("T")

# What an option's text may refer to, besides a metadata key such as "rdbms". `hopcontrol check` follows these.
PATH = "path"
# A path that is read, and has to be there.
INPUT = "input"
DEFINITION = "definition"
MASK = "mask"
# Another step of the same file: one with a hop to this step, one with a hop from it, or any. The editor follows these.
SOURCE = "source step"
TARGET = "target step"
STEP = "step"
STEPS = (SOURCE, TARGET, STEP)

# What a form offers: the incoming fields, or only those from the step that an option names, as in "field:source".
FIELD = "field"
# A column that is made from a field. Get fields gives it the field's name.
COLUMN = "column"
ENCODING = "encoding"
RUN_CONFIGURATION = "run-configuration"


class UnreadableOption(DefinitionError):
    def __init__(self, message: str, node: Node | None = None) -> None:
        super().__init__(message)
        self.node = node


def tag(
    *paths: str,
    default: Any = dataclasses.MISSING,
    factory: Any = dataclasses.MISSING,
    missing: Any = None,
    parse: Callable[[Node], Any] | None = None,
    write: Callable[[Any, Node], None] | None = None,
    within: str = "",
    refers_to: str = "",
    hop: str = "",
    label: str = "",
    language: str = "",
    secret: bool | None = None,
    offers: Collection[str] | Callable[[], Collection[str]] = "",
    when: str = "",
    new: Any = None,
    suggest: Callable[[Any, Any], Iterable[Any]] | None = None,
) -> Any:
    """An option kept under other tags than its name: the current spelling first, then the older ones.

    `parse` reads a tag that the option's type cannot, and `write` puts a value back into it. A missing tag gives
    the default, or `missing` if that is given, and so does an empty one unless the option is text. Items of a list
    of texts may each be `within` a tag of their own.

    For showing it: `label` is what Hop's dialog calls it, where that is not its name with spaces. `language` is
    that of its code, such as "sql". A `secret` is never shown. Unless that is given, the option's name decides.
    `hop` makes a SOURCE or a TARGET a kind of hop to choose on the canvas, and is the word on that hop. It may hold
    the options beside it, as "case {value}" does.

    For its form: it `offers` names of a sort, such as FIELD, or some texts, or a mapping of codes to their meanings.
    It shows only `when` a switch beside it is on, or off as in "not from_file". A `new` step starts with that value.
    For a list, `suggest(options, given)` gives the rows for Get fields. A class may name options as `shown_first`,
    and the others are then folded away.
    """
    if within:
        parse, write = lambda node: node.get(within), lambda text, node: node.set(within, text)
    shown: dict[str, Any] = {"label": label, "language": language, "secret": secret, "hop": hop}
    shown |= {"offers": offers, "when": when, "new": new, "suggest": suggest}
    metadata = {"paths": paths, "parse": parse, "write": write, "missing": missing, "refers_to": refers_to, **shown}
    return dataclasses.field(default=default, default_factory=factory, metadata=metadata)


@dataclass_transform(kw_only_default=True, field_specifiers=(tag,))
def options(cls: type[T]) -> type[T]:
    """Declares a class of options. Each is text, a bool, a number, an Enum, such a class, or a list of those."""
    return dataclasses.dataclass(kw_only=True)(cls)


@options
class NoOptions:
    pass


def new_options(cls: type[T]) -> T:
    """What a step or a row starts with in the editor. The defaults hold for files and for the Python API."""
    made = cls()
    for option, kind in declared_options(cls):  # type: ignore[arg-type]
        if (new := option.metadata.get("new")) is not None:
            setattr(made, option.name, deepcopy(new))
        elif dataclasses.is_dataclass(kind) and option.default_factory is kind:
            setattr(made, option.name, new_options(kind))  # type: ignore[arg-type]
    return made


def read_options(cls: type[T], node: Node) -> T:
    values = dict(_when_missing(cls))  # type: ignore[arg-type]
    find = node.finder()
    for name, paths, parse, kind, item_kind in readings(cls):  # type: ignore[arg-type]
        spellings = list(filter(None, map(find, paths)))
        if not spellings:
            continue
        found = spellings[0] if len(spellings) == 1 else chosen_spelling(spellings)
        if item_kind:
            values[name] = [parse(item) if parse else read_value(item_kind, item) for item in found]
        elif parse:
            values[name] = parse(found[0])
        elif kind is str or found[0].text.strip() or found[0].children:
            values[name] = read_value(kind, found[0])
    return cls(**values)


def chosen_spelling(spellings: list[list[Node]]) -> list[Node]:
    return next((nodes for nodes in spellings if nodes[0].text or nodes[0].children), spellings[0])


def references(declared: Any) -> Iterator[tuple[str, str, Any]]:
    """For each filled option that refers to something but a step: what kind, its text, and the options it is among."""
    for name, refers_to in _leading_to_references(type(declared)):  # type: ignore[arg-type]
        value = getattr(declared, name)
        for item in value if isinstance(value, list) else [value]:
            if dataclasses.is_dataclass(item):
                yield from references(item)
            elif item and refers_to and refers_to not in STEPS:
                yield refers_to, item, declared


def is_yes(text: str) -> bool:
    return text.strip().upper() in ("Y", "YES", "T", "TRUE", "1")


@cache
def declared_options(cls: type) -> list[tuple[dataclasses.Field[Any], Any]]:
    """Each with its type."""
    hints = get_type_hints(cls)
    return [(option, _without_none(hints[option.name])) for option in dataclasses.fields(cls)]


@cache
def readings(cls: type) -> list[tuple[str, Any, Any, Any, Any]]:
    """Of each option: its name, its paths, its `parse`, its type and, if that is a list, its items' type."""
    return [
        (
            option.name,
            option.metadata.get("paths") or (option.name,),
            option.metadata.get("parse"),
            kind,
            get_args(kind)[0] if get_origin(kind) is list else None,
        )
        for option, kind in declared_options(cls)
    ]


@cache
def _when_missing(cls: type) -> dict[str, Any]:
    given = {option.name: option.metadata.get("missing") for option in dataclasses.fields(cls)}
    return {name: value for name, value in given.items() if value is not None}


@cache
def _leading_to_references(cls: type) -> list[tuple[str, str]]:
    """The options that refer to something, each with what, and those that may hold further options."""
    named = ((option.name, option.metadata.get("refers_to", ""), kind) for option, kind in declared_options(cls))
    return [(name, refers_to) for name, refers_to, kind in named if refers_to or kind not in (str, bool, int, Node)]


def _without_none(kind: Any) -> Any:
    return get_args(kind)[0] if isinstance(kind, types.UnionType) else kind


def read_value(kind: Any, node: Node) -> Any:
    if kind is str:
        return node.text
    if kind is bool:
        return is_yes(node.text)
    if kind is Node:
        return node
    if dataclasses.is_dataclass(kind):
        return read_options(kind, node)  # type: ignore[arg-type]
    text = node.text.strip()
    if issubclass(kind, Enum):
        for member in kind:
            if text.lower() in (str(member.value).lower(), member.name.lower()):
                return member
    try:
        return kind(text)
    except ValueError:
        wanted = f"one of {', '.join(str(member.value) for member in kind)}" if issubclass(kind, Enum) else "a number"
        raise UnreadableOption(f"option <{node.name}> is '{text}', but should be {wanted}", node) from None
