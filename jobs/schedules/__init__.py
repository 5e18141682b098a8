"""Recurring jobs: when they are due, and what is launched or skipped then."""
