"""The queue, which is the table of jobs: putting jobs on it, changing their status, and watching it."""
