"""Transforms, by subject. Each subject's TYPES maps Hop's plugin ids to `module:Class`."""

SUBJECTS = (
    "database",
    "expressions",
    "external",
    "fields",
    "file_system",
    "flow",
    "generate",
    "grouping",
    "joins",
    "json",
    "nested",
    "parquet",
    "reshaping",
    "routing",
    "spreadsheets",
    "testing",
    "text",
    "text_files",
    "xml",
)
