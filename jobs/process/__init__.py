"""What runs in a job's own process, and what that process is told. Nothing here imports Django."""
