"""What the service does for itself, and what an admin sets and watches for all of it."""
