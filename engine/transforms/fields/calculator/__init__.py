"""The Calculator transform, with its functions by subject."""
