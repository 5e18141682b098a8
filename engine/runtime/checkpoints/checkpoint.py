"""A job's checkpoint while it runs: what earlier jobs left in it, and what this one adds."""

import threading
from collections.abc import Callable
from dataclasses import replace
from itertools import count
from typing import Any

from engine.runtime.checkpoints.batches import batch_from, digest_of, encoded
from engine.runtime.checkpoints.entries import Contents, State, write_page
from engine.values.batch import Batch

# How many entries of actions that change nothing outside may wait to be stored.
_MOST_WAITING = 200

# Takes a page, and why the run cannot be continued as things stand. Returns once both would outlast a kill.
Store = Callable[[bytes, str], None]


class Checkpoint:
    def __init__(self, earlier: Contents, store: Store, *, by: str, most_entries: int, most_bytes: int) -> None:
        self.earlier = earlier
        self.is_open = True
        self._store, self._by = store, by
        self._most_entries, self._most_bytes = most_entries, most_bytes
        self._size = earlier.size
        # Parallel branches go on adding while a page is stored, and then share the next one.
        self._adding, self._storing = threading.Lock(), threading.RLock()
        # As it stands now, without the outcomes.
        self._now = Contents({place: replace(entry, outcome={}) for place, entry in earlier.entries.items()})
        self._obstacles = {place: entry.obstacle for place, entry in earlier.entries.items() if entry.obstacle}
        self._digests = set(earlier.batches)
        self._orders = count(max((entry.order for entry in earlier.entries.values()), default=0) + 1)
        self._waiting: list[tuple[str, dict[str, Any]]] = []
        self._obstacle = ""

    def add_ending(self, place: str, **fields: Any) -> None:
        self.amend(place, **fields, by=self._by, order=next(self._orders))

    def amend(self, place: str, **fields: Any) -> None:
        """It is stored with the next `secure`."""
        if not self.is_open:
            return
        with self._adding:
            self._waiting.append((place, fields))
            self._now.amend(place, fields | {"outcome": {}, "route": None})
            if "obstacle" in fields:
                self._obstacles[place] = fields["obstacle"]
            elif fields.get("state") == State.SETTLED:
                self._obstacles.pop(place, None)
        if len(self._now.entries) > self._most_entries:
            self.give_up(f"It ran more than the {self._most_entries:,} actions and nested runs that a checkpoint holds")
        elif len(self._waiting) >= _MOST_WAITING:
            self.secure()

    def secure(self) -> None:
        """Returns once all that has been added is stored."""
        with self._storing:
            with self._adding:
                waiting, self._waiting = self._waiting, []
                standing = (text for place, text in self._obstacles.items() if not self._now.is_within_settled(place))
                self._obstacle = next(standing, "")
            if waiting:
                self._write(write_page(waiting, {}))

    def keep(self, batch: Batch) -> str:
        """Gives the digest by which `batch_of` finds it. Each is a page, so that no page is very large."""
        if not self.is_open:
            return ""
        stored = encoded(batch)
        digest = digest_of(stored)
        with self._storing:
            if digest not in self._digests:
                self._digests.add(digest)
                self._write(write_page([], {digest: stored}))
        return digest

    def batch_of(self, digest: str) -> Batch:
        return batch_from(self.earlier.batches[digest])

    def give_up(self, reason: str) -> None:
        """The run goes on, but cannot be continued, so nothing more is recorded."""
        with self._storing:
            if self.is_open:
                self.is_open = False
                self._store(write_page([], {}), reason)

    def _write(self, page: bytes) -> None:
        self._size += len(page)
        if self._size > self._most_bytes:
            limit = f"{self._most_bytes // 2**20} MB that a checkpoint holds"
            self.give_up(f"Its result rows, variables and log lines took more than the {limit}")
        elif self.is_open:
            self._store(page, self._obstacle)
