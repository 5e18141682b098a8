"""Call other programs and servers."""

TYPES: dict[str, str] = {}
