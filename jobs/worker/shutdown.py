"""Lets the web role know that `serve` is draining. The roles are forked from it, and so share this byte."""

import mmap

_begun = mmap.mmap(-1, 1)


def begin_shutdown() -> None:
    _begun[0] = True


def is_shutting_down() -> bool:
    return bool(_begun[0])
