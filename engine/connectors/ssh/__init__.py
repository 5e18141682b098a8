"""SSH for transforms and actions."""
