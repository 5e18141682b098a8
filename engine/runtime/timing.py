"""Where a transform's time goes, and which transform holds its pipeline up."""

import time
from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple

# A bottleneck works for this long at least, for this share of the run, and this many times as long as any other.
BOTTLENECK_SECONDS, BOTTLENECK_SHARE, BOTTLENECK_LEAD = 0.5, 0.5, 1.5


class Times(NamedTuple):
    """In seconds."""

    working: float = 0.0
    waiting_for_input: float = 0.0
    waiting_for_output: float = 0.0


class Activity(IntEnum):
    """Its place in Times."""

    WORKING = 0
    WAITING_FOR_INPUT = 1
    WAITING_FOR_OUTPUT = 2


class Clock:
    """It stands still during a pause. Any thread may read it, so its state changes in one assignment."""

    def __init__(self) -> None:
        # How far it is behind, and what it shows while it stands.
        self._state: tuple[float, float | None] = 0.0, None

    def now(self) -> float:
        behind, standing_at = self._state
        return time.monotonic() - behind if standing_at is None else standing_at

    def set_paused(self, paused: bool) -> None:
        now = self.now()
        self._state = time.monotonic() - now, now if paused else None


class Stopwatch:
    """One thread's. It is touched only when that thread has to wait, so a batch that passes freely costs nothing."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        # The times so far, then what has been going on since when.
        self._state: tuple[Times, Activity | None, float] = Times(), None, 0.0

    def turn_to(self, activity: Activity | None) -> None:
        """None stops it."""
        now = self._clock.now()
        self._state = self._until(now), activity, now

    @property
    def times(self) -> Times:
        return self._until(self._clock.now())

    def _until(self, now: float) -> Times:
        times, activity, since = self._state
        if activity is None:
            return times
        seconds = list(times)
        seconds[activity] += max(now - since, 0)
        return Times(*seconds)


def with_inner(own: Times, inner: Iterable[Times], emitting: Iterable[Times]) -> Times:
    """For a transform whose rows stream through a pipeline, since its own thread only waits for that.

    It works as long as the busiest copy inside, and waits for output as long as those that emit for it.
    """
    whole = sum(own)
    working = min(max([own.working, *(each.working for each in inner)]), whole)
    for_output = min(max((each.waiting_for_output for each in emitting), default=0.0), whole - working)
    return Times(working, whole - working - for_output, for_output)


def bottleneck(copies: Sequence[tuple[str, Times]]) -> str | None:
    """The name of the transform, if one stands out. Its copies run side by side, so the busiest one counts."""
    working: dict[str, float] = {}
    for name, times in copies:
        working[name] = max(working.get(name, 0.0), times.working)
    if len(working) < 2:
        return None
    *_, second, first = sorted(working, key=working.__getitem__)
    whole = max(sum(times) for _, times in copies)
    least = max(BOTTLENECK_SECONDS, BOTTLENECK_SHARE * whole, BOTTLENECK_LEAD * working[second])
    return first if working[first] >= least else None
