"""Tells which real datasets a name in the settings stands for."""

import re
from fnmatch import fnmatchcase

_VARIABLE = re.compile(r"[$#]\{[^{}]*\}|%%[\w.-]+%%")


def covers(name: str, real: str) -> bool:
    """The name may be a folder's, or have wildcards, or variables that only a launch sets."""
    pattern = _VARIABLE.sub("*", name).replace("[", "[[]").replace("?", "[?]")
    return fnmatchcase(real, pattern) or fnmatchcase(real, f"{pattern}/*")
