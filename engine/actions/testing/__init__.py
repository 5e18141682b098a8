"""Run pipelines' unit tests."""

TYPES: dict[str, str] = {}
