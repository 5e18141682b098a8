"""Choose a row's way by a condition."""

TYPES: dict[str, str] = {}
