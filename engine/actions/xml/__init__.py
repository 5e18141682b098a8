"""Validate and transform XML."""

TYPES: dict[str, str] = {}
