"""Create, copy, check and pack files and folders."""

TYPES: dict[str, str] = {}
