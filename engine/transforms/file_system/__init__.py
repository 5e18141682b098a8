"""List, load and move whole files."""

TYPES: dict[str, str] = {}
