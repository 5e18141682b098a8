"""Reads and writes YAML."""

import re
from typing import Any

import yaml

from engine.errors import HopError

# What aliases may add to a document, in values.
_MOST_EXPANSION = 1_000_000


class _Loader(yaml.SafeLoader):
    """Hop's parser takes 1e3 for a number and = for text."""


_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float",
    re.compile(r"[-+]?([0-9][0-9_]*(\.[0-9_]*)?|\.[0-9][0-9_]*)[eE][-+]?[0-9]+$"),
    "-+.0123456789",
)
_Loader.add_constructor("tag:yaml.org,2002:value", lambda _loader, node: node.value)


def load_documents(text: str) -> list[Any]:
    try:
        # The C loader would overflow its stack on deep nesting.
        documents = list(yaml.load_all(text, _Loader))
        expanded = _size(documents, {})
    except RecursionError:
        raise HopError("The YAML is nested too deeply, or an alias refers to itself") from None
    except (yaml.YAMLError, ValueError) as error:
        raise HopError(f"This is not valid YAML: {' '.join(str(error).split())}") from None
    if expanded > len(text) + _MOST_EXPANSION:
        raise HopError(f"The aliases in the YAML expand to more than {_MOST_EXPANSION:,} values")
    return documents


def dumped(items: list[Any]) -> str:
    return yaml.safe_dump(items, default_flow_style=None, sort_keys=False, allow_unicode=True).rstrip("\n")


def _size(value: Any, known: dict[int, int]) -> int:
    if not isinstance(value, dict | list):
        return 1
    if id(value) not in known:
        members = value.values() if isinstance(value, dict) else value
        known[id(value)] = 1 + sum(_size(each, known) for each in members)
    return known[id(value)]
