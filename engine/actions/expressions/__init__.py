"""Run users' scripts."""

TYPES: dict[str, str] = {}
