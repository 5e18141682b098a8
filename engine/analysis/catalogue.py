"""Writes the manual's table of supported types: `python -m engine.analysis.catalogue > docs/supported-types.md`."""

import importlib
from collections.abc import Iterator
from itertools import groupby

from engine.runtime.plugin_ids import known_types
from engine.runtime.registry import class_of

_INTRODUCTION = """\
# Supported types

These are the transforms and actions that Hop Control runs. `hopcontrol check` tells which of your files use anything
else, or an option that needs Java. Such a file is refused by name before it runs, and can be
[sent on to a Hop Server](hop-server.md#sending-files-to-a-hop-server). A [plug-in](plug-ins.md) can add types.

Every option that Hop 2.19 saves for these types is followed, is refused, or cannot change a result. An option that we
do not know, such as one from a later Hop, is ignored: `check` and the run's log warn of it, unless it is empty, `N`,
`false`, `0`, `-1` or `none`.

This page is generated from the registry."""


def catalogue() -> str:
    return "\n".join([_INTRODUCTION, *_section("transform"), *_section("action")]) + "\n"


def _section(role: str) -> Iterator[str]:
    types = known_types(role)
    yield f"\n## {len(types)} {role}s"
    for package, plugin_ids in groupby(types, lambda plugin_id: ".".join(types[plugin_id].split(".")[:3])):
        yield f"\n### {str(importlib.import_module(package).__doc__).rstrip('.')}\n"
        yield f"| In Hop | Plugin id | Class in `{package}` |\n|---|---|---|"
        for title, plugin_id in sorted((class_of(role, each).title, each) for each in plugin_ids):
            place = types[plugin_id].removeprefix(f"{package}.").replace(":", ".")
            yield f"| {title} | `{plugin_id}` | `{place}` |"


if __name__ == "__main__":
    print(catalogue(), end="")
