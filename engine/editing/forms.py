"""A step's form, made from its options class alone, and the edit that applies it."""

import dataclasses
import hashlib
import json
from collections.abc import Mapping
from enum import Enum
from typing import Any, get_origin

from engine.analysis.settings import choice_in_words, holds_a_secret, label_of
from engine.definitions.document import Step
from engine.definitions.hop_tags import LACKING_CHOICES
from engine.definitions.option_writing import write_options
from engine.definitions.options import COLUMN, FIELD, UnreadableOption, new_options, read_options
from engine.definitions.parsing import Definition
from engine.editing.form_values import Option, editable_options, item_kind, values_of, with_values
from engine.editing.graph import step_named
from engine.editing.steps import rename
from engine.errors import HopError
from engine.runtime.participant import options_class
from engine.runtime.plugin_ids import STEP_TYPES
from engine.runtime.refusals import role_in
from engine.runtime.registry import class_of

Facts = dict[str, Any]

_KINDS = {str: "text", bool: "switch", int: "number", float: "number"}


def form_of(definition: Definition, name: str) -> Facts:
    """`shapes` describes each class of options, of which the step's own is the `root`. `failure` is why it has none."""
    step, role = step_named(definition, name), role_in(definition)
    form: Facts = {"name": step.name, "title": step.type, "shapes": {}, "values": {}, "failure": "", "unreadable": []}
    try:
        with STEP_TYPES[role].blaming(step.type):
            form["title"] = class_of(role, step.type).title
            declared, form["unreadable"] = _readable_options(role, step)
            form["root"], form["values"] = _shape_of(type(declared), form["shapes"]), values_of(declared)
            _withhold(form, LACKING_CHOICES.get((role, step.type.lower()), "").split())
    except HopError as error:
        form["failure"] = str(error)
    return form | {"seen": _fingerprint(form["values"])}


def configure(definition: Definition, step: str, name: str, values: Facts, seen: str) -> None:
    """`seen` is that of the form which the user has filled in."""
    found = step_named(definition, step)
    if values:
        declared, _ = _readable_options(role_in(definition), found)
        if _fingerprint(values_of(declared)) != seen:
            raise HopError(f"'{step}' has been changed since its form was opened. Choose Revert to see how it is now")
        write_options(with_values(declared, values), found.source, declared)
    if name != found.name:
        rename(definition, found.name, name)


def field_option(row: type) -> str:
    """The option in which such a row names the incoming field that it is about, if any."""
    sorts = {option.name: str(option.metadata.get("offers")).partition(":")[0] for option, _ in editable_options(row)}
    # One that comes later is only a detail, such as a calculation's operand.
    names = list(sorts) if COLUMN in sorts.values() else list(sorts)[:2]
    return next((name for name in names if sorts[name] == FIELD), "")


def _readable_options(role: str, step: Step) -> tuple[Any, list[str]]:
    """It clears each tag that cannot be read and tells of it, since the form is where that gets mended."""
    cls = options_class(class_of(role, step.type))
    faults: list[str] = []
    while True:
        try:
            return read_options(cls, step.source), faults
        except UnreadableOption as error:
            if not (error.node and error.node.text.strip()):
                raise
            faults.append(str(error))
            error.node.text = ""


def _withhold(form: Facts, choices: list[str]) -> None:
    """But for those that the step has made already."""
    unused = {choice for choice in choices if json.dumps(choice) not in json.dumps(form["values"])}
    for shape in form["shapes"].values():
        for option in shape["options"]:
            if option["kind"] == "choice":
                option["choices"] = [each for each in option["choices"] if each[0] not in unused]


def _fingerprint(values: Facts) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()


def _shape_of(cls: Any, shapes: Facts) -> str:
    """Adds it to the shapes, and gives its key. A class may hold itself, as a condition does."""
    key = f"{cls.__module__}.{cls.__qualname__}"
    if key not in shapes:
        shapes[key] = {"first": getattr(cls, "shown_first", None), "look": getattr(cls, "shown_as", "")}
        shapes[key]["new"], shapes[key]["defaults"] = values_of(new_options(cls)), values_of(cls())
        shapes[key]["options"] = [_described(option, kind, shapes) for option, kind in editable_options(cls)]
    return key


def _described(option: Option, kind: Any, shapes: Facts) -> Facts:
    told = {"name": option.name, "label": label_of(option), "when": option.metadata.get("when", "")}
    if dataclasses.is_dataclass(kind):
        return told | {"kind": "group", "shape": _shape_of(kind, shapes)}
    if get_origin(kind) is dict:
        entries = [{"name": key, "label": key, "kind": "text"} for key in option.metadata.get("offers", ())]
        return told | {"kind": "group", "shape": _made_up(entries, shapes)}
    if not (item := item_kind(kind)):
        return told | _single(option, kind)
    if dataclasses.is_dataclass(item):
        shape, names_fields = _shape_of(item, shapes), bool(field_option(item))  # type: ignore[arg-type]
    else:
        shape = _made_up([{"name": "value", "label": told["label"]} | _single(option, item)], shapes)
        names_fields = str(option.metadata.get("offers")).partition(":")[0] == FIELD
    return told | {"kind": "list", "shape": shape, "suggests": names_fields or bool(option.metadata.get("suggest"))}


def _made_up(options: list[Facts], shapes: Facts) -> str:
    """A shape for what has no class of its own."""
    blank = {each["name"]: False if each["kind"] == "switch" else "" for each in options}
    shapes[key := str(len(shapes))] = {"options": options, "new": blank, "defaults": blank}
    return key


def _single(option: Option, kind: Any) -> Facts:
    if kind is bool and option.default is None:
        return {"kind": "choice", "choices": [["", "Not set"], ["Yes", "Yes"], ["No", "No"]]}
    if issubclass(kind, Enum):
        choices = [[each.name, choice_in_words(each)] for each in kind]
        return {"kind": "choice", "choices": [["", ""]] * (option.default is None) + choices}
    offers = option.metadata.get("offers") or option.metadata.get("refers_to", "")
    offers = offers() if callable(offers) else offers
    if not isinstance(offers, str):
        offers = list(offers.items()) if isinstance(offers, Mapping) else [[text, ""] for text in offers]
    language = option.metadata.get("language", "")
    return {"kind": _KINDS.get(kind, "text"), "offers": offers, "language": language, "secret": holds_a_secret(option)}
