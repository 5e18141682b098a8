"""Lets one transform keep two cores busy."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")


@contextmanager
def read_ahead(items: Iterable[Item]) -> Iterator[Iterator[Item]]:
    """The same items and errors in the same order. While one item is used, another thread makes the next."""
    source = iter(items)

    def one_ahead() -> Iterator[Item]:
        item = next(source, None)
        while item is not None:
            following = beside.submit(next, source, None)
            yield item
            item = following.result()

    with ThreadPoolExecutor(1) as beside:
        yield one_ahead()
