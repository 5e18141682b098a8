"""Change, split and join text."""

TYPES: dict[str, str] = {}
