"""A mapping that is cheap to copy and to merge with its copies, however large it grows."""

from collections.abc import Iterator, Mapping, MutableMapping, ValuesView
from typing import TypeVar

V = TypeVar("V")


class SharedDict(MutableMapping[str, V]):
    """In the order of adding, like a dict. Copies share the older items, and each holds only the latest."""

    def __init__(self, first: Mapping[str, V], *others: Mapping[str, V]) -> None:
        """The items of all of these, which stay as they are."""
        # Never changed, only replaced.
        self._shared: dict[str, V] = first._shared if isinstance(first, SharedDict) else {}
        self._own: dict[str, V] = {}
        for source in (first, *others):
            if not isinstance(source, SharedDict):
                self._own.update(source)
            elif source._shared is self._shared:
                # It has the shared items too, and the later mapping wins.
                self._own = {key: value for key, value in self._own.items() if key not in self._shared} | source._own
            else:
                self._own.update(source._all())
        # At this size, copying one's own items costs about as much as sharing them anew.
        if len(self._own) ** 2 > len(self._shared):
            self._shared, self._own = self._all(), {}

    @staticmethod
    def differences(before: Mapping[str, V], after: Mapping[str, V]) -> dict[str, V | None]:
        """The items of `after` that `before` lacks, and None for each key that is gone."""
        if isinstance(before, SharedDict) and isinstance(after, SharedDict) and before._shared is after._shared:
            keys = [*after._own, *before._own]
        else:
            keys = [*after, *before]
        return {key: after.get(key) for key in keys if after.get(key) is not before.get(key)}

    def __getitem__(self, key: str) -> V:
        return self._own[key] if key in self._own else self._shared[key]

    def __setitem__(self, key: str, value: V) -> None:
        self._own[key] = value

    def __delitem__(self, key: str) -> None:
        if self._shared:
            self._shared, self._own = {}, self._all()
        del self._own[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._all())

    def __len__(self) -> int:
        return len(self._shared) + sum(key not in self._shared for key in self._own)

    def values(self) -> ValuesView[V]:
        return self._all().values()

    def clear(self) -> None:
        self._shared, self._own = {}, {}

    def _all(self) -> dict[str, V]:
        return self._shared | self._own
