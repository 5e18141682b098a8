"""Bring streams together."""

TYPES: dict[str, str] = {}
