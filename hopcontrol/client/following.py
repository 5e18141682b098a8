"""Prints a job's log as it grows, and then that of each retry."""

import sys
import time
from typing import Any

from hopcontrol.client.command import FAILED, SUCCEEDED, Command, say
from hopcontrol.client.service import Service
from hopcontrol.terminal import print_lines

_LINES_AT_ONCE = 5000
_PAUSES = (0.05, 1.0)


def follow(service: Service, number: int, command: Command) -> int:
    """Returns the exit status for the last attempt."""
    while True:
        command.left_behind = (
            f"Job {number} is not cancelled. `hopcontrol follow {number}` follows it, "
            f"and `hopcontrol cancel {number}` cancels it"
        )
        job = _follow_one(service, number)
        say(outcome_of(job))
        if not job["retry"]:
            return SUCCEEDED if job["status"] == "completed" else FAILED
        number = job["retry"]
        say(f"It is retried as job {number}")


def outcome_of(job: dict[str, Any]) -> str:
    ended = f"Job {job['id']} {'was' if job['status'] == 'cancelled' else 'has'} {job['status']}"
    return ended if job["status"] == "completed" else f"{ended}: {' '.join(job['reason'].splitlines())}"


def _follow_one(service: Service, number: int) -> dict[str, Any]:
    shown, has_waited, pause = 0, False, _PAUSES[0]
    while True:
        # The job first: whoever has seen its end finds the whole log.
        job = service.get(f"jobs/{number}/")
        if job["waiting"] and not has_waited and pause == _PAUSES[1]:
            has_waited = True
            say(f"Job {number} is queued. {job['waiting']['why']}")
        while shown < job["log_lines"] and (
            lines := service.lines(f"jobs/{number}/log/", start=shown, lines=_LINES_AT_ONCE)
        ):
            print_lines(line.removesuffix("\r").expandtabs() for line in lines)
            sys.stdout.flush()
            shown += len(lines)
        if job["ended_at"]:
            return job
        time.sleep(pause := min(1.5 * pause, _PAUSES[1]))
