"""Which transforms, actions and engines there are. Asking imports none of them, nor Polars."""

import importlib
from functools import cache, partial

from engine.definitions.run_configuration import RunConfiguration
from engine.errors import UnsupportedError
from engine.type_registry import TypeRegistry

_PACKAGES = {"transform": "engine.transforms", "action": "engine.actions"}


@cache
def known_types(role: str) -> dict[str, str]:
    """For `transform` or `action`: each of our own plugin ids, and where its class is."""
    package = _PACKAGES[role]
    return {
        plugin_id: f"{package}.{subject}.{place}"
        for subject in importlib.import_module(package).SUBJECTS
        for plugin_id, place in importlib.import_module(f"{package}.{subject}").TYPES.items()
    }


def _step_types(role: str) -> TypeRegistry:
    base = f"engine.runtime.{role}:{role.capitalize()}"
    return TypeRegistry(f"{role}s", base, partial(known_types, role), needs=("title",))


STEP_TYPES = {role: _step_types(role) for role in _PACKAGES}


def other_engine(configuration: RunConfiguration) -> str:
    """Where the class of its engine is. Empty for Local."""
    name = configuration.engine.name
    if name.lower() == "local":
        return ""
    if place := importlib.import_module("engine.engines").ENGINES.get(name.lower()):
        return f"engine.engines.{place}"
    raise UnsupportedError(
        f"Run configuration '{configuration.name}' uses the engine {name}, which needs Apache Hop. "
        "Send the file to a Hop Server, through a Remote run configuration that names this one"
    )
