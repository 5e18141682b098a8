"""Replaces the secret key, and all that depends on it. docs/secrets.md says how it is used."""
