"""Read and write spreadsheets."""

TYPES: dict[str, str] = {}
