"""Read and write JSON and YAML."""

TYPES: dict[str, str] = {}
