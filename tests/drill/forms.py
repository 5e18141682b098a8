"""How large a drill is."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Form:
    jobs: int
    schedules: int
    backfilled_days: int
    # It is also the time between two looks for files, each of which starts a process.
    settle_seconds: int
    max_parallel: int
    # How often each quick fault happens. Those that take long happen once.
    rounds: int
    outage_seconds: int
    silence_seconds: int
    drain_seconds: int
    # The schedules' first occurrences are spread over this time.
    spread_seconds: int
    # After this long it gives up.
    most_seconds: int


FULL = Form(
    jobs=2000,
    schedules=20,
    backfilled_days=10,
    settle_seconds=2,
    max_parallel=6,
    rounds=3,
    outage_seconds=20,
    silence_seconds=40,
    drain_seconds=5,
    spread_seconds=60,
    most_seconds=1200,
)
SHORT = Form(
    jobs=30,
    schedules=9,
    backfilled_days=3,
    settle_seconds=4,
    max_parallel=4,
    rounds=1,
    outage_seconds=2,
    silence_seconds=10,
    drain_seconds=2,
    spread_seconds=20,
    most_seconds=270,
)
