"""Draws a pipeline or workflow, and how far a run of it has come."""
