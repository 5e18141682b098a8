"""Turn rows into columns, and columns into rows."""

TYPES: dict[str, str] = {}
