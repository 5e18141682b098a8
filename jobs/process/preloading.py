"""What the warm process does once, so that no job has to. None of it may run a Polars operation."""

import dataclasses
import io
from collections import abc
from types import GeneratorType
from typing import Any, get_args

import polars as pl

from engine.definitions.options import declared_options
from engine.definitions.variables import Variables
from engine.runtime.participant import options_class
from engine.runtime.plugin_ids import known_types
from engine.runtime.registry import class_of
from jobs.process.rehearsal import prepare_rehearsal

# What most files use and what needs no further library. A job imports the rest for itself.
_COMMON_SUBJECTS = {
    *("control", "fields", "flow", "generate", "grouping", "joins", "nested", "routing", "text", "text_files"),
}
# Python specialises a function on its eighth call, and writes to its code to do so.
_CALLS_TO_SETTLE = 10


def preload() -> None:
    for role in ("transform", "action"):
        for plugin_id, place in known_types(role).items():
            if place.split(".")[2] in _COMMON_SUBJECTS:
                _resolve_options(options_class(class_of(role, plugin_id)), set())
    for _ in range(_CALLS_TO_SETTLE):
        prepare_rehearsal()
    _answer_subclass_checks()


def _resolve_options(kind: Any, seen: set[Any]) -> None:
    seen.add(kind)
    is_options = dataclasses.is_dataclass(kind)
    nested = [each for _, each in declared_options(kind)] if is_options else get_args(kind)
    for each in set(nested) - seen:
        _resolve_options(each, seen)


def _answer_subclass_checks() -> None:
    """The first check of a type writes to every subclass of the abstract class, whose pages a job would copy."""
    for abstract in (abc.Mapping, abc.Sequence, abc.Iterable, abc.Generator, io.IOBase, io.TextIOBase):
        for concrete in (str, int, bool, list, tuple, dict, GeneratorType, io.BytesIO, pl.Series, pl.Expr, Variables):
            issubclass(concrete, abstract)
