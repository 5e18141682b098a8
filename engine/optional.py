"""Libraries that only some transforms need, and that a user may not have installed."""

import importlib
from typing import Any

from engine.errors import UnsupportedError


def require(module: str, extra: str) -> Any:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError:
        command = f'pip install ".[{extra}]"'
        raise UnsupportedError(f"{module} is not installed. In Hop Control's folder, run: {command}") from None
