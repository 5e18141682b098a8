"""Read and write delimited and fixed-width files."""

TYPES: dict[str, str] = {}
