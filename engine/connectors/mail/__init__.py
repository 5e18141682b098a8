"""Composes mail, and hands it to an SMTP server."""
