"""Read and write Parquet files."""

TYPES: dict[str, str] = {}
