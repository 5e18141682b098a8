"""The base class of transforms that add the columns of a table's row to each row."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from engine.connectors.databases.loaded_table import LoadedTable
from engine.connectors.databases.search import Finder, Found, RememberingSearch, Search
from engine.errors import RowError
from engine.kernels.spool import Spool
from engine.runtime.result import Result
from engine.runtime.streams import Outlet
from engine.runtime.transform import BatchTransform
from engine.transforms.database.connected import Connected, OptionsT
from engine.values.batch import Batch


@dataclass
class _Shared:
    """What the copies have in common where the table is loaded."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    search: Search | None = None
    loaded: LoadedTable | None = None
    # The numbers of the copies that may still ask the table itself.
    asking: set[int] = field(default_factory=set)
    all_have_asked: threading.Event = field(default_factory=threading.Event)


class LookingUp(Connected[OptionsT], BatchTransform[OptionsT]):
    _shared: _Shared | None = None
    _lends_its_session = False
    # Rows that may not move on yet, and for each batch of them its errors, if it was rejected.
    _held: tuple[Spool, list[list[RowError]]] | None = None

    def looks_in(self, schema: str, table: str, *, cache_size: int, loads_all: bool) -> None:
        """Call this from `open`. A cache size below 0 is no cache, and 0 is no limit."""
        self._cache_size = 0 if loads_all else cache_size
        self.use.reads(self.resolve(table), per_row=not loads_all)
        if loads_all:
            # Variables can give each copy a table of its own.
            place = repr(self.session.dialect.address), self.resolve(schema), self.resolve(table)
            self._shared = self.execution.shared.setdefault((LookingUp, self.name, place), _Shared())
            self._shared.asking.add(self.copy.number)

    def start_search(self, make: Callable[[], Search]) -> None:
        """Call this from `prepare`. No copy touches a loaded table again, since a writer may have locked it."""
        self._finder: Finder | None = None
        if not (shared := self._shared):
            self._search = make()
            return
        with shared.lock:
            if not shared.search:
                shared.search = make()
                self._lends_its_session = True
                self.execution.finishers.append(self._close_lent_session)
            self._search = shared.search

    def find_all(self, keys: Batch) -> Found:
        if not len(keys):
            return self._search.find_all(keys)
        self._finder = self._finder or self._make_finder()
        found = self._finder.find_all(keys)
        if isinstance(self._finder, RememberingSearch) and not (self._shared and self._loaded.finder):
            self.counters.input = self._finder.fetched
        return found

    def run(self) -> None:
        super().run()
        if not (shared := self._shared):
            return
        with shared.lock:
            shared.asking.remove(self.copy.number)
            if not shared.asking:
                shared.all_have_asked.set()
        if self._held:
            (batches, errors), self._held = self._held, None
            self.execution.on_stop(shared.all_have_asked.set)
            shared.all_have_asked.wait()
            for batch, rejected in zip(batches, errors, strict=True):
                if rejected:
                    self.reject(batch, dict(enumerate(rejected)))
                else:
                    self.emit(batch)
            batches.clear()

    def emit(self, batch: Batch, to: Outlet | None = None) -> None:
        if not self._held:
            super().emit(batch, to)
            return
        self._held[0].add(batch)
        self._held[1].append([])

    def reject(self, batch: Batch, errors: Mapping[int, RowError]) -> None:
        if not self._held or not errors:
            super().reject(batch, errors)
            return
        self._held[0].add(batch.keep(sorted(errors)))
        self._held[1].append([errors[position] for position in sorted(errors)])

    def close(self) -> None:
        if self._held:
            self._held[0].clear()
        if not self._lends_its_session:
            super().close()

    def _make_finder(self) -> Finder:
        if not (shared := self._shared):
            if self._cache_size < 0:
                return self._search
            return RememberingSearch(self._search, self._cache_size, misses=not self.use.reads_what_others_write)
        # Not before the first row, since what is upstream may fill the table first.
        with shared.lock:
            self._loaded = shared.loaded = shared.loaded or LoadedTable(self._search)
        self.counters.input = self._loaded.rows
        if not self._loaded.finder:
            self.log.detailed(
                f"The database allows no temporary copy of {self._search.table.name}, so it is asked itself"
            )
            if self.use.reads_what_others_write and not self.pipeline.exchange.never_ends(self.input.queues):
                self._held = Spool(), []
        finder = self._loaded.finder or self._search
        return RememberingSearch(finder, 0, misses=True) if isinstance(finder, Search) else finder

    def _close_lent_session(self, _: Result) -> None:
        if self._shared and self._shared.loaded:
            self._shared.loaded.close()
        self.session.close()
