"""Parses and queries JSON, and reads YAML as JSON."""
