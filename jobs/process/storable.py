from typing import Any


def storable(value: Any) -> Any:
    """PostgreSQL stores no NUL, and no database half of a surrogate pair. A bad row can put either in a message."""
    if isinstance(value, str):
        return value.replace("\0", "\ufffd").encode(errors="replace").decode()
    if isinstance(value, dict):
        return {storable(key): storable(each) for key, each in value.items()}
    return [storable(each) for each in value] if isinstance(value, list) else value
