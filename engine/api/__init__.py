"""Builds, runs and saves pipelines and workflows from Python. docs/python-api.md is its manual."""

from engine.api.pipeline import Pipeline
from engine.api.rows import Rows
from engine.api.run import Run
from engine.api.workflow import Workflow
from engine.errors import HopError

__all__ = ["HopError", "Pipeline", "Rows", "Run", "Workflow"]
