"""Lets one transform keep two cores busy."""

from collections.abc import Iterator
from concurrent.futures import Executor
from typing import TypeVar

Item = TypeVar("Item")


def read_ahead(items: Iterator[Item], beside: Executor) -> Iterator[Item]:
    """The same items and errors in the same order. While one item is used, `beside` makes the next.

    Shut it down before closing what the items are read from.
    """
    item = next(items, None)
    while item is not None:
        following = beside.submit(next, items, None)
        yield item
        item = following.result()
