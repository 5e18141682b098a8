"""Hop's execution information: what clients post, and our own jobs in the same form."""
