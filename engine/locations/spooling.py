"""A temporary local file that stands in for one elsewhere, so that it can be sought in and appended to."""

import io
import tempfile
from collections.abc import Callable
from typing import IO, cast

Transfer = Callable[[IO[bytes]], None]


class _Spool(io.BufferedRandom):
    store: Transfer | None = None

    def __init__(self) -> None:
        super().__init__(cast(io.RawIOBase, tempfile.TemporaryFile(buffering=0)))  # noqa: SIM115

    def close(self) -> None:
        store, self.store = self.store, None
        try:
            if store:
                self.seek(0)
                store(self)
        finally:
            super().close()


def spooled(fetch: Transfer | None, store: Transfer | None = None) -> IO[bytes]:
    """`fetch` fills it first, and `store` reads it when it is closed."""
    spool = _Spool()
    try:
        if fetch:
            fetch(spool)
    except BaseException:
        spool.close()
        raise
    if not store:
        spool.seek(0)
    spool.store = store
    return spool
