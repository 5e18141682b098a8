"""Files that arrive in two parts, for a schedule that waits for them."""

import time
from collections import Counter

from tests.drill import marks
from tests.drill.limits import MAIN_PROJECT

_PART = b"a,b\n" * 100
_PAUSE_SECONDS = 0.1


class Inbox:
    def __init__(self, client, setup, form):
        self._client, self._setup, self._settle_seconds = client, setup, form.settle_seconds
        # The size of each, or None if this machine was so slow that it seemed whole between its parts.
        self.files = {}

    def add_schedule(self):
        options = {"on_file": f"{self._setup.inbox_address}/*.csv", "settle_seconds": self._settle_seconds}
        self._client.api("POST", "schedules/", name="Read", project=MAIN_PROJECT, file=marks.READER_FILE, **options)

    def deliver(self):
        name, began = f"{len(self.files)}.csv", time.monotonic()
        with (self._setup.inbox / name).open("wb", buffering=0) as file:
            file.write(_PART)
            time.sleep(_PAUSE_SECONDS)
            file.write(_PART)
        self.files[name] = 2 * len(_PART) if time.monotonic() - began < self._settle_seconds else None


def each_file_gets_one_job_once_it_is_whole(seen):
    jobs = {job["id"]: _file_of(job) for job in seen.jobs_with(file=marks.READER_FILE)}
    counts = Counter(jobs.values())
    if not seen.files:
        yield "None was delivered"
    for name, size in seen.files.items():
        if not counts[name] or (counts[name] > 1 and size):
            yield f"{name} has {counts[name]} jobs"
    for number, name in jobs.items():
        if (own := seen.marks.get(number)) and seen.files[name] and own.note != str(seen.files[name]):
            yield f"Job {number} found {own.note} bytes in {name}"


def _file_of(job):
    return job["parameters"]["Internal.HopControl.File"].rpartition("/")[2]
