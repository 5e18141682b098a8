"""Select, convert, calculate and check fields."""

TYPES: dict[str, str] = {}
