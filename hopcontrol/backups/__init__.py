"""A backup is a folder that fits either kind of database. docs/deployment.md says what is in it."""
