"""Sort, group and deduplicate rows."""

TYPES: dict[str, str] = {}
