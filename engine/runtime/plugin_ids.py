"""Which transforms and actions there are. Asking imports none of them, nor Polars."""

import importlib
from functools import cache

_PACKAGES = {"transform": "engine.transforms", "action": "engine.actions"}


@cache
def known_types(role: str) -> dict[str, str]:
    """For `transform` or `action`: each plugin id, and where its class is."""
    package = _PACKAGES[role]
    return {
        plugin_id: f"{package}.{subject}.{place}"
        for subject in importlib.import_module(package).SUBJECTS
        for plugin_id, place in importlib.import_module(f"{package}.{subject}").TYPES.items()
    }
