"""Read, write, transform and validate XML."""

TYPES: dict[str, str] = {}
