"""Actions, by subject. Each subject's TYPES maps Hop's plugin ids to `module:Class`."""

SUBJECTS = (
    "control",
    "database",
    "expressions",
    "external",
    "files",
    "nested",
    "testing",
    "xml",
)
