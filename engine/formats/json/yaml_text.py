"""Reads and writes YAML."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import yaml

from engine.errors import HopError
from engine.values.exact import PLAIN_DECIMAL
from engine.values.json_text import exact_number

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


def _number(loader: _Loader, node: yaml.ScalarNode) -> float | Decimal:
    digits = node.value.replace("_", "")
    return exact_number(digits) if PLAIN_DECIMAL.fullmatch(digits) else loader.construct_yaml_float(node)


def _text(loader: _Loader, node: yaml.ScalarNode) -> str:
    """An emoji may be written as two escapes, as in JSON."""
    return str(loader.construct_yaml_str(node)).encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


class _Dumper(yaml.SafeDumper):
    """It also writes long numbers."""


_Loader.add_constructor("tag:yaml.org,2002:float", _number)
_Loader.add_constructor("tag:yaml.org,2002:str", _text)
_Dumper.add_representer(Decimal, lambda dumper, number: dumper.represent_scalar("tag:yaml.org,2002:float", str(number)))


def load_documents(text: str) -> Iterator[Any]:
    expanded = 0
    try:
        # The C loader would overflow its stack on deep nesting.
        for document in yaml.load_all(text, _Loader):
            expanded += _size(document, {})
            if expanded > len(text) + _MOST_EXPANSION:
                raise HopError(f"The aliases in the YAML expand to more than {_MOST_EXPANSION:,} values")
            yield document
    except RecursionError:
        raise HopError("The YAML is nested too deeply, or an alias refers to itself") from None
    except (yaml.YAMLError, ValueError) as error:
        raise HopError(f"This is not valid YAML: {' '.join(str(error).split())}") from None


def dumped(items: list[Any]) -> str:
    return yaml.dump(items, Dumper=_Dumper, default_flow_style=None, sort_keys=False, allow_unicode=True).rstrip("\n")


def _size(value: Any, known: dict[int, int]) -> int:
    if not isinstance(value, dict | list):
        return 1
    if id(value) not in known:
        members = value.values() if isinstance(value, dict) else value
        known[id(value)] = 1 + sum(_size(each, known) for each in members)
    return known[id(value)]
