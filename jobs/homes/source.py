"""Where a job of a git project reads its definitions."""

import os
import time
from dataclasses import dataclass, field
from pathlib import Path

from engine.definitions.source import DefinitionSource
from engine.locations import Location
from jobs.confinement.rules import Confinement
from jobs.homes.ledger import Ledger, locked

# The kernel stamps files by a clock that lags this much at most.
_CLOCK_TICK_NS = 10**7


@dataclass(frozen=True)
class CommitSource(DefinitionSource):
    """The commit's version, unless a job generated the file: one that the commit lacks, or during this run."""

    started_ns: int = field(default_factory=lambda: time.time_ns() - _CLOCK_TICK_NS)
    # For the files of its parent projects.
    parents: tuple["CommitSource", ...] = ()
    # The service's own processes read definitions too, and no kernel holds them back.
    confinement: Confinement = field(default_factory=Confinement, compare=False)

    def locate(self, location: Location) -> Location:
        found = self._version_of(location)
        if found.local_path:
            self.confinement.refuse_if_closed(found.local_path)
        return found

    def _version_of(self, location: Location) -> Location:
        committed, path = super().locate(location), location.local_path
        for parent in self.parents:
            if path and parent.home and parent.pinned and path.is_relative_to(parent.home):
                return parent.locate(location)
        if committed is location or not (path and os.path.isfile(path)):
            return committed
        if committed.exists() and path.stat().st_ctime_ns < self.started_ns:
            return committed
        return location if self._is_generated(path) else committed

    def _is_generated(self, file: Path) -> bool:
        assert self.home
        home, real = self.home.resolve(), file.resolve()
        if not real.is_relative_to(home):
            return True
        with locked(self.home, shared=True):
            return real.exists() and not Ledger(self.home).is_untouched(real.relative_to(home).as_posix())
