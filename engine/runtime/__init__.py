"""Moves batches between transforms and results between actions."""
