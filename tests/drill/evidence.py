"""What a drill leaves to be judged."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from itertools import accumulate


@dataclass
class Evidence:
    max_parallel: int
    # From the jobs themselves, by id.
    marks: dict
    # What the drill did, and was told at the time.
    accepted: dict
    cancelled: set
    witnesses: dict
    schedules: list
    backfills: list
    files: dict
    faults: list
    statuses: Counter
    # What the service says afterwards: jobs and logs by the job's id, and skips by the schedule's.
    limited_project: int
    schedule_ids: dict
    jobs: dict
    logs: dict = field(default_factory=dict)
    skips: dict = field(default_factory=dict)
    orphans: list = field(default_factory=list)

    def jobs_with(self, **values):
        return [job for job in self.jobs.values() if values.items() <= job.items()]

    def most_at_once(self, jobs):
        marks = [self.marks[job["id"]] for job in jobs if job["id"] in self.marks]
        steps = [(each.first_at, 1) for each in marks] + [(each.last_at + 1e-7, -1) for each in marks]
        return max(accumulate(step for _, step in sorted(steps)), default=0)

    def seconds_to_report(self):
        """For each job that was cut off: from its last sign of life until the service said so."""
        return {
            number: at(job["ended_at"]) - (own.last_at if (own := self.marks.get(number)) else at(job["started_at"]))
            for number, job in self.jobs.items()
            if was_cut_off(job)
        }

    def occurrences_of(self, schedule):
        """How often each time is accounted for, by a job or a skip."""
        due = [at(job["due_at"]) for job in self.jobs_with(schedule=schedule["id"])]
        for skip in self.skips[schedule["id"]]:
            due += [at(skip["first_due_at"]) + 60 * step for step in range(skip["count"])]
        return Counter(map(int, due))


def was_cut_off(job):
    return job["reason"].startswith("Cut off")


def at(text):
    return datetime.fromisoformat(text).timestamp()
