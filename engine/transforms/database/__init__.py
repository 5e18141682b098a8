"""Read from and write to databases."""

TYPES: dict[str, str] = {}
