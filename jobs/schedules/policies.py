"""Decides which of a schedule's due occurrences run, and why the others do not."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from jobs import limits
from jobs.models import CatchUp, Overlap, Skip
from jobs.schedules.timing import Backlog

_MISSED = "Missed while the service was down"
_LEFT_OUT = {
    CatchUp.LATEST: f"{_MISSED}, and only the latest is run",
    CatchUp.NONE: f"{_MISSED}, and none is run afterwards",
    CatchUp.ALL: f"{_MISSED}, and the queue has room only for the newest",
}


class Decision(NamedTuple):
    """Each occurrence of the backlog is in one of the two."""

    runs: list[datetime]
    skips: list[Skip]


def decide(backlog: Backlog, now: datetime, active_jobs: Sequence[int], room: int, held_up: bool = False) -> Decision:
    """`active_jobs` are the schedule's own that have not ended. Catching up may add `room` jobs to the queue.

    If a backfill has `held_up` those jobs, the occurrence waits behind them rather than be skipped.
    """
    schedule, latest = backlog.schedule, backlog.newest[-1]
    catch_up = CatchUp(schedule.catch_up)
    free = limits.ACTIVE_JOBS_OF_A_SCHEDULE - len(active_jobs)
    missed = now - latest > timedelta(seconds=limits.LATE_SECONDS)
    making_up = catch_up == CatchUp.ALL and (missed or backlog.count > 1)

    if catch_up == CatchUp.NONE and missed:
        return Decision([], backlog.skip_all_but(0, _LEFT_OUT[catch_up]))
    if free <= 0:
        return Decision([], backlog.skip_all_but(0, f"{len(active_jobs):,} of its jobs had not ended yet"))
    kept = min(backlog.count, free, max(room, 1)) if making_up else 1
    left_out = backlog.skip_all_but(kept, _LEFT_OUT[catch_up])
    # Whoever asks for all that were missed gets them, one after another.
    if active_jobs and schedule.overlap == Overlap.SKIP and not making_up and not held_up:
        reason = f"Job {min(active_jobs)} had not ended yet"
        return Decision(
            [], [*left_out, Skip(schedule=schedule, first_due_at=latest, last_due_at=latest, reason=reason)]
        )
    return Decision(backlog.newest[-kept:], left_out)
