"""Tells, without running anything, which files of a project can run."""
