"""JSONPath in the dialect of Jayway's library, which Hop uses. No Python library gives the same nulls."""

import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from statistics import fmean, pstdev
from typing import Any

from engine.definitions.variables import Variables
from engine.errors import HopError
from engine.formats.json.path_filter import QUOTED, Condition, FilterParser

# From the values so far, and the document, to the next values.
Step = Callable[[list[Any], Any], list[Any]]

_STEP = re.compile(
    rf"""(?P<scan>\.\.)?\.?(?:
        (?P<every>\*|\[\s*\*\s*])
      | \[\s*(?P<names>(?:{QUOTED})(?:\s*,\s*(?:{QUOTED}))*)\s*]
      | \[\s*(?P<indexes>-?\d+(?:\s*,\s*-?\d+)*)\s*]
      | \[\s*(?P<start>-?\d*)\s*:\s*(?P<end>-?\d*)\s*]
      | (?P<filter>\[\s*\?\s*)
      | (?P<function>\w+)\(\)
      | (?P<name>[^.\[ ]+)
    )""",
    re.VERBOSE,
)
_FUNCTIONS: dict[str, Callable[[Any], Any]] = {
    "length": len,
    "size": len,
    "keys": lambda value: list(value.keys()),
    "first": lambda items: items[0],
    "last": lambda items: items[-1],
    "sum": lambda items: float(sum(map(_plain, items))),
    "min": lambda items: float(min(items)),
    "max": lambda items: float(max(items)),
    "avg": fmean,
    "stddev": lambda items: pstdev(map(_plain, items)),
}


class JsonPath:
    def __init__(self, text: str, *, missing_is_null: bool = True) -> None:
        """With `missing_is_null`, an object that lacks the path's last name gives null instead of nothing."""
        self.text = text
        # Whether it can find one value at most.
        self.is_definite = True
        self._steps: list[Step] = []
        rest = text.strip()
        if not rest:
            raise HopError("A field has no JSON path")
        rest = rest[1:] if rest[0] in "$@" else f".{rest}"
        while rest:
            step = _STEP.match(rest)
            if not step or (step["name"] and rest[0] != "."):
                raise HopError(f"The JSON path {text} cannot be read from '{rest}' on")
            rest = rest[step.end() :]
            if step["filter"]:
                condition, rest = FilterParser(rest, text, _inner_path).parse()
                self._add_filter(condition, scan=bool(step["scan"]))
                continue
            if step["scan"]:
                self._add(_containers)
            self._add_step(step, is_last=not rest, missing_is_null=missing_is_null and not rest)

    def find(self, document: Any, root: Any = None) -> list[Any]:
        values = [document]
        for step in self._steps:
            values = step(values, document if root is None else root)
        return values

    def _add(self, step: Step, *, definite: bool = False) -> None:
        self._steps.append(step)
        self.is_definite &= definite

    def _add_filter(self, condition: Condition, *, scan: bool) -> None:
        def chosen(values: list[Any], root: Any) -> list[Any]:
            if scan:
                values = [each for each in _containers(values, root) if condition(each, root)]
            groups = (each if isinstance(each, list) else [each] for each in values if isinstance(each, dict | list))
            return [item for group in groups for item in group if condition(item, root)]

        self._add(chosen)

    def _add_step(self, step: re.Match[str], *, is_last: bool, missing_is_null: bool) -> None:
        if step["every"]:
            self._add(lambda values, _: [child for each in values for child in _children(each)])
        elif step["indexes"]:
            indexes = [int(index) for index in step["indexes"].split(",")]
            self._add(_items(indexes), definite=len(indexes) == 1)
        elif step["start"] is not None:
            span = slice(*(int(bound) if bound else None for bound in step.group("start", "end")))
            self._add(lambda values, _: [item for each in values if isinstance(each, list) for item in each[span]])
        elif step["function"]:
            if step["function"] not in _FUNCTIONS:
                raise HopError(f"The function {step['function']}() in the JSON path {self.text} is not supported")
            self._add(_calls(_FUNCTIONS[step["function"]]), definite=True)
        else:
            quoted = re.findall(QUOTED, step["names"] or "")
            names = [re.sub(r"\\(.)", r"\1", name[1:-1]) for name in quoted] or [step["name"]]
            if len(names) > 1 and is_last:
                self._add(_merged_members(names, missing_is_null, all_needed=bool(step["scan"])), definite=True)
            else:
                self._add(_members(names, missing_is_null), definite=len(names) == 1)


def resolved_path(text: str, variables: Variables) -> str:
    """With its variables resolved. `$[` would be taken for the start of hex codes, so it is spelled `$.[`."""
    text = re.sub(r"\$\{(.+?)}|%%(.+?)%%", lambda name: variables.get(name[1] or name[2], name[0]), text)
    return variables.resolve(text.replace("$[", "$.["))


def _inner_path(text: str) -> Callable[[Any, Any], list[Any]]:
    """A path in a filter, which gives a list of one value or of none."""
    path = JsonPath(text, missing_is_null=False)

    def find(item: Any, root: Any) -> list[Any]:
        found = path.find(item if text[0] == "@" else root, root)
        return found if path.is_definite or not found else [found]

    return find


def _plain(number: Any) -> Any:
    """A long number cannot be added to a double as it is."""
    return float(number) if isinstance(number, Decimal) else number


def _children(value: Any) -> Any:
    return value if isinstance(value, list) else value.values() if isinstance(value, dict) else ()


def _containers(values: list[Any], _root: Any) -> list[Any]:
    """The objects and arrays among and inside the values, each before its contents."""

    def walk(candidates: Any) -> Iterator[Any]:
        for each in candidates:
            if isinstance(each, dict | list):
                yield each
                yield from walk(_children(each))

    return list(walk(values))


def _members(names: list[str], missing_is_null: bool) -> Step:
    first = names[0]
    if missing_is_null:
        return lambda values, _: [each.get(first) for each in values if isinstance(each, dict)]
    return lambda values, _: [each[name] for each in values if isinstance(each, dict) for name in names if name in each]


def _merged_members(names: list[str], missing_is_null: bool, *, all_needed: bool) -> Step:
    return lambda values, _: [
        {name: each.get(name) for name in names if missing_is_null or name in each}
        for each in values
        if isinstance(each, dict) and (missing_is_null or not all_needed or each.keys() >= set(names))
    ]


def _items(indexes: list[int]) -> Step:
    return lambda values, _: [
        each[index] for each in values if isinstance(each, list) for index in indexes if -len(each) <= index < len(each)
    ]


def _calls(function: Callable[[Any], Any]) -> Step:
    def call(value: Any) -> Any:
        try:
            return function(value) if isinstance(value, dict | list) else None
        except (TypeError, ValueError, LookupError, AttributeError):
            return None

    return lambda values, _: [call(each) for each in values]
