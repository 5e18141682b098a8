"""Run users' scripts, formulas and expressions."""

TYPES: dict[str, str] = {}
