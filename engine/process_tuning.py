"""Memory settings for a process that exists to run pipelines. The Python API leaves its host's alone."""

import ctypes
import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager

# From glibc's malloc.h.
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_CORES_PER_ARENA = 4
# A batch may become a tuple for each row, and none of those is garbage yet.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


@contextmanager
def tuned_for_batches() -> Iterator[None]:
    """Import the engine inside it: Polars reads its settings once, and modules are not worth collecting."""
    _keep_freed_memory()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        gc.enable()


def _keep_freed_memory() -> None:
    """One batch's memory then serves the next, on any thread, without a page fault for every 4 kB."""
    arenas = max((os.cpu_count() or 1) // _CORES_PER_ARENA, 1)
    os.environ["_RJEM_MALLOC_CONF"] = f"narenas:{arenas},dirty_decay_ms:5000,muzzy_decay_ms:0"
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_MMAP_THRESHOLD, 16 << 20)
        mallopt(_M_TRIM_THRESHOLD, 64 << 20)
