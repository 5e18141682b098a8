"""What is kept of jobs that have been launched: finding them, and their logs."""
