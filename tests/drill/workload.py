"""The jobs, cancels and schedules of a drill."""

import time
from datetime import UTC, datetime
from itertools import cycle, product

from tests.drill import marks
from tests.drill.backfills import Backfills
from tests.drill.continuing import Continuing
from tests.drill.inbox import Inbox
from tests.drill.limits import MAIN_PROJECT, some_limits

MEMORY_LIMIT_MB = 300
_BACKLOG = 12
_TRICKLE = 3
_CANCELLED_SHARE = 0.08
_RETRYING_SHARE = 0.2


class Workload:
    def __init__(self, client, setup, form, random):
        self._client, self._form, self._random = client, form, random
        self.backfills, self.inbox = Backfills(client, form), Inbox(client, setup, form)
        self.continuing = Continuing(client)
        self.launched = 0
        # The jobs that it has asked to cancel.
        self.cancelled = set()
        # Each as the service described it, with the times just before and after it was disabled.
        self.schedules = []

    def add_schedules(self):
        self.backfills.add_schedules()
        self.inbox.add_schedule()
        policies = cycle(product(("latest", "all", "none"), ("skip", "queue", "allow")))
        for number in range(self._form.schedules):
            catch_up, overlap = next(policies)
            start = int(time.time()) + 3 + self._random.randrange(self._form.spread_seconds)
            # The first outlasts its own interval, so that it has to skip.
            ticks = 1300 if number == 0 and self._form.spread_seconds >= 60 else self._random.randint(1, 10)
            schedule = self._client.api(
                "POST",
                "schedules/",
                name=f"Schedule {number}",
                project=MAIN_PROJECT,
                file=marks.FILE,
                parameters={"TICKS": str(ticks)},
                every=1,
                unit="minutes",
                starts_at=datetime.fromtimestamp(start, UTC).isoformat(),
                overlap=overlap,
                catch_up=catch_up,
            )
            self.schedules.append(schedule)

    def disable_schedules(self):
        """Only once beat has caught up. Disabling records what is overdue as skipped, which would hide a dead beat."""
        now = datetime.now(UTC)

        def has_caught_up():
            times = filter(None, (each["next_run_at"] for each in self._client.listing("schedules/")))
            return all(datetime.fromisoformat(each) > now for each in times)

        self._client.wait_until(has_caught_up)
        for schedule in self.schedules:
            schedule["enabled_until"] = time.time()
            self._client.api("PATCH", f"schedules/{schedule['id']}/", enabled=False)
            schedule["disabled_by"] = time.time()

    def keep_the_queue_busy(self, faults_left):
        while self.launched < self._form.jobs or faults_left():
            self._client.wait_until(lambda: self._client.api("GET", "queue/")["queued"] < _BACKLOG)
            # These take a while, and what is under way still meets the last faults.
            if faults_left() > 2:
                self.backfills.keep_going()
                self.inbox.deliver()
            self.continuing.continue_the_failed()
            for _ in range(_BACKLOG if self.launched < self._form.jobs else _TRICKLE):
                self._launch_one()
            if self.launched >= self._form.jobs:
                # Enough are launched. A trickle still gives the faults something to hit.
                time.sleep(2)

    def _launch_one(self):
        random = self._random
        ticks = random.choices((0, 2, 10, 40), (60, 30, 8, 2))[0]
        options = {"retries": 1, "retry_delay_seconds": 0} if random.random() < _RETRYING_SHARE else {}
        to_cancel, cancels_a_running_job = random.random() < _CANCELLED_SHARE, random.random() < 0.5
        limits = some_limits(random)
        match self.launched % 400:
            case 10:
                self._client.launch(0, "floods")
            case 20:
                self._client.launch(0, "eats", memory_limit_mb=MEMORY_LIMIT_MB)
            case count if count % 10 == 5:
                self.continuing.launch(by_retries=count % 20 == 5, **limits)
            case _:
                misbehaviour = "none" if self.launched % 20 else "daemonises"
                number = self._client.launch(ticks, misbehaviour, **options, **limits)
                if to_cancel:
                    self._cancel(self._a_running_job() if cancels_a_running_job else number)
        self.launched += 1

    def _a_running_job(self):
        running = self._client.api("GET", f"jobs/?status=running&file={marks.FILE}")["results"]
        # Not those that a fault has launched, which have a priority.
        return next((job["id"] for job in running if not job["priority"] and not job["schedule"]), None)

    def _cancel(self, number):
        if number:
            self.cancelled.add(number)
            self._client.send("POST", f"jobs/{number}/cancel/")
