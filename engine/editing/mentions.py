"""The places in a step's options that name another step, as its type declares them with `refers_to`."""

import dataclasses
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any, get_args

from engine.analysis.survey import nodes_in
from engine.definitions.document import Step
from engine.definitions.options import STEPS, declared_options
from engine.definitions.parsing import Definition
from engine.editing.graph import class_or_none, same
from engine.errors import DefinitionError, HopError
from engine.runtime.participant import options_class
from engine.runtime.refusals import role_in
from engine.runtime.registry import options_of

_OWN_TAGS = ("name", "type", "description", "GUI", "partitioning", "copies", "distribute")


@dataclasses.dataclass
class Mention:
    # Where it is in the options, such as "cases.0.target".
    path: str
    among: Any
    option: dataclasses.Field[Any]
    # The list in which `among` is a row.
    rows: list[Any] | None = None
    # Its place, if the option holds several names.
    position: int | None = None

    @property
    def name(self) -> str:
        value = getattr(self.among, self.option.name)
        return str(value if self.position is None else value[self.position])

    @name.setter
    def name(self, name: str) -> None:
        value: Any = name
        if self.position is not None:
            names = getattr(self.among, self.option.name)
            value = type(names)(name if at == self.position else each for at, each in enumerate(names))
        setattr(self.among, self.option.name, value)

    @property
    def refers_to(self) -> str:
        return str(self.option.metadata["refers_to"])

    @property
    def word(self) -> str:
        """What its hop is called. Empty if it is no kind of hop."""
        return str(self.option.metadata["hop"].format_map(vars(self.among))).strip()

    def release(self) -> None:
        """Its step or its hop is gone."""
        if self.word or self.rows is None:
            self.name = ""
        elif self.option is dataclasses.fields(self.among)[0]:
            self.rows[:] = [row for row in self.rows if row is not self.among]
        # In any other row a blank would mean something else. The name stays, and the run says that it leads nowhere.


def mentions_of(definition: Definition, step: Step) -> list[Mention]:
    """Also those that are empty. A step whose options we cannot read has none."""
    cls = class_or_none(definition, step)
    if cls and _may_mention(options_class(cls)):
        with suppress(HopError):
            return list(_mentions_in(options_of(role_in(definition), step), "", None))
    return []


def naming(definition: Definition, step: Step, name: str, *refers_to: str) -> list[Mention]:
    return [each for each in mentions_of(definition, step) if each.refers_to in refers_to and same(each.name, name)]


def refuse_if_named_unreadably(definition: Definition, step: Step, name: str) -> None:
    """We change nothing in a step whose options we cannot read, so it would be left with a name that is wrong."""
    with suppress(HopError):
        options_of(role_in(definition), step)
        return
    for node in (node for child in step.source.children if child.name not in _OWN_TAGS for node in nodes_in(child)):
        if name and node.text == name:
            raise DefinitionError(
                f"'{step.name}' may refer to '{name}' in its <{node.name}>, and its options cannot be changed here. "
                "Do this in Hop GUI, or delete the hop between the two first"
            )


def _mentions_in(among: Any, above: str, rows: list[Any] | None) -> Iterator[Mention]:
    cls: Any = type(among)
    if not _may_mention(cls):
        return
    for option in dataclasses.fields(among):
        value, path = getattr(among, option.name), above + option.name
        names_steps = option.metadata.get("refers_to") in STEPS
        if names_steps and isinstance(value, str):
            yield Mention(path, among, option, rows)
        elif names_steps:
            yield from (Mention(f"{path}.{at}", among, option, position=at) for at in range(len(value)))
        elif isinstance(value, list):
            for at, row in enumerate(value):
                yield from _mentions_in(row, f"{path}.{at}.", value)
        else:
            yield from _mentions_in(value, f"{path}.", None)


@cache
def _may_mention(cls: type) -> bool:
    """Most types cannot, which spares reading their options."""
    classes: list[Any] = [cls] if dataclasses.is_dataclass(cls) else []
    for each in classes:
        for option, kind in declared_options(each):
            if option.metadata.get("refers_to") in STEPS:
                return True
            inner = (kind, *get_args(kind))
            classes += [one for one in inner if dataclasses.is_dataclass(one) and one not in classes]
    return False
