"""The system calls that Python's library lacks."""

import ctypes
import os

_libc = ctypes.CDLL(None, use_errno=True)


def call(function: str, *arguments: object) -> int:
    """Of the C library. Raises OSError."""
    result = getattr(_libc, function)(*(os.fsencode(each) if isinstance(each, str) else each for each in arguments))
    if result < 0:
        paths = [each for each in arguments if isinstance(each, str) and each.startswith("/")]
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), paths[-1] if paths else function)
    return result
