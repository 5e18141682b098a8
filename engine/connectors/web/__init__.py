"""HTTP for transforms and actions."""
