"""Parses, queries, validates, transforms and writes XML."""
