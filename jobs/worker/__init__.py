"""The worker: it claims jobs, supervises a process for each, and stores what they report."""
