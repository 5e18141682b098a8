"""The ways to what lies outside a run: files, databases, HTTP, mail and SSH. One client for each protocol."""
