"""A git project's lasting home on disk. It needs no Django, so a job's process can use it."""
