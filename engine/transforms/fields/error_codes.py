from collections.abc import Iterator
from contextlib import contextmanager

from engine.errors import BadRows


@contextmanager
def error_code(code: str, *, names_field: bool = False) -> Iterator[None]:
    """Gives the rows refused inside it the code, and the field name or none, that Hop puts on the error hop."""
    try:
        yield
    except BadRows as bad:
        for error in bad.errors.values():
            error.code, error.field = code, error.field if names_field else ""
        raise
