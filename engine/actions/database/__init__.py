"""Run SQL, and check or wait for databases."""

TYPES: dict[str, str] = {}
