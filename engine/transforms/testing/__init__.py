"""Read and write the data sets of unit tests."""

TYPES: dict[str, str] = {}
