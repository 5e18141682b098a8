"""Finds a class by the name that a file gives it: among our own, or else among the installed plug-ins."""

import inspect
import pkgutil
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

from engine.errors import HopError, UnsupportedError, describe

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

_GROUP_PREFIX = "hopcontrol."


@cache
def installed_plug_ins() -> list["EntryPoint"]:
    """It imports none of them, but reads a file of every installed package. So a run of our own types never asks."""
    from importlib.metadata import entry_points

    everything = entry_points()
    groups = sorted(group for group in everything.groups if group.startswith(_GROUP_PREFIX))
    return [entry for group in groups for entry in sorted(everything.select(group=group), key=label_of)]


def label_of(plug_in: "EntryPoint") -> str:
    package = f" of {plug_in.dist.name} {plug_in.dist.version}" if plug_in.dist else ""
    return f"the plug-in '{plug_in.name}' ({plug_in.value}{package})"


@dataclass
class TypeRegistry:
    """Names match in any letter case. A class is imported when it is first asked for, and not before."""

    # The entry point group, after `hopcontrol.`.
    group: str
    # As `module:Class`, like the places in `own`.
    base: str
    own: Callable[[], Mapping[str, str]]
    # Names that mean something here without a class of their own.
    reserved: Collection[str] = ()
    # The attributes that the base leaves to each class, besides its abstract methods.
    needs: Collection[str] = ()
    # Each class that was asked for, or why it cannot be had, since an import that fails may take long.
    _found: dict[str, Any] = field(default_factory=dict, init=False)

    def find(self, name: str) -> Any:
        """None if there is no such class. Raises UnsupportedError for a plug-in that cannot be used."""
        key = name.lower()
        if key not in self._found:
            if place := self._own_places.get(key):
                self._found[key] = pkgutil.resolve_name(place)
            elif self.is_added(name):
                self._found[key] = self._load(self._claims(name))
        if isinstance(found := self._found.get(key), str):
            raise UnsupportedError(found)
        return found

    def name_of(self, cls: type) -> str | None:
        for name, place in self.own().items():
            if place == f"{cls.__module__}:{cls.__name__}":
                return name
        package = cls.__module__.partition(".")[0]
        nearby = (each.name for each in self._plug_ins if each.module.partition(".")[0] == package)
        return next((name for name in nearby if self._is_found_as(name, cls)), None)

    def added_names(self) -> list[str]:
        """Those that plug-ins bring, whether or not they can be loaded."""
        return [each.name for each in self._plug_ins if not self._is_ours(each.name)]

    def is_added(self, name: str) -> bool:
        return not self._is_ours(name) and bool(self._claims(name))

    def passed_over(self, name: str) -> Iterator[str]:
        """Tells of each plug-in that claims this name although it is ours."""
        for plug_in in self._claims(name) if self._is_ours(name) else ():
            yield f"{label_of(plug_in)} is not used, since Hop Control has a '{name}' of its own"

    @contextmanager
    def blaming(self, name: str) -> Iterator[None]:
        """Around a call of a class outside a run. What a plug-in does wrong there must stop only its own files."""
        try:
            yield
        except (HopError, KeyboardInterrupt):
            raise
        except BaseException as error:
            if not self.is_added(name):
                raise
            raise UnsupportedError(f"{label_of(self._claims(name)[0])} failed: {describe(error)}") from error

    @cached_property
    def _own_places(self) -> dict[str, str]:
        return {name.lower(): place for name, place in self.own().items()}

    @property
    def _plug_ins(self) -> list["EntryPoint"]:
        return [each for each in installed_plug_ins() if each.group == _GROUP_PREFIX + self.group]

    def _is_ours(self, name: str) -> bool:
        return name.lower() in self._own_places or name.lower() in self.reserved

    def _claims(self, name: str) -> list["EntryPoint"]:
        return [each for each in self._plug_ins if each.name.lower() == name.lower()]

    def _is_found_as(self, name: str, cls: type) -> bool:
        try:
            return self.find(name) is cls
        except UnsupportedError:
            return False

    def _load(self, claims: list["EntryPoint"]) -> type | str:
        plug_in, *rivals = claims
        if rivals:
            return f"{' and '.join(map(label_of, claims))} claim the same name. Keep only one"
        base = pkgutil.resolve_name(self.base)
        try:
            cls = plug_in.load()
            if not (inspect.isclass(cls) and issubclass(cls, base)):
                raise HopError(f"it is no subclass of {base.__name__}")
            unset = [name for name in self.needs if not hasattr(cls, name)]
            if lacking := sorted([*unset, *getattr(cls, "__abstractmethods__", ())]):
                raise HopError(f"it lacks {', '.join(lacking)}")
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # An import may call sys.exit, or make Polars panic.
            return f"{label_of(plug_in)} cannot be loaded: {describe(error)}"
        return cls
