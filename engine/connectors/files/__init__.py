"""What the transforms and actions that read or write files have in common."""
