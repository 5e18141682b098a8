"""Run pipelines and workflows."""

TYPES: dict[str, str] = {}
