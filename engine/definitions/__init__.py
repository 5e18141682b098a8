"""Reads what users save: pipelines, workflows, projects and metadata."""
