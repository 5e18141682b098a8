"""Read and write Parquet files."""

TYPES = {
    "ParquetFileInput": "parquet_input:ParquetInput",
    "ParquetFileOutput": "parquet_output:ParquetOutput",
}
