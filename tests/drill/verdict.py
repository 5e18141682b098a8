"""The promises that a drill checks. Each gives what it found to be wrong."""

import re
from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from itertools import accumulate

CUT_OFF_WITHIN_SECONDS = 60
_MISBEHAVING = {"floods": "Its log grew past the limit", "eats": "past its memory limit"}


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
    faults: list
    statuses: Counter
    orphans: list
    # What the service says afterwards: jobs and logs by the job's id, and skips by the schedule's.
    jobs: dict
    logs: dict
    skips: dict

    def most_at_once(self):
        starts = [(each.first_at, 1) for each in self.marks.values()]
        ends = [(each.last_at + 1e-7, -1) for each in self.marks.values()]
        return max(accumulate(step for _, step in sorted(starts + ends)), default=0)

    def seconds_to_report(self):
        """For each job that was cut off: from its last sign of life until the service said so."""
        return {
            number: _at(job["ended_at"]) - (own.last_at if (own := self.marks.get(number)) else _at(job["started_at"]))
            for number, job in self.jobs.items()
            if job["reason"].startswith("Cut off")
        }

    def occurrences_of(self, schedule):
        """How often each time is accounted for, by a job or a skip."""
        own = [job for job in self.jobs.values() if job["schedule"] == schedule["id"]]
        due = [_at(job["due_at"]) for job in own if job["trigger"] == "schedule"]
        for skip in self.skips[schedule["id"]]:
            due += [_at(skip["first_due_at"]) + 60 * step for step in range(skip["count"])]
        return Counter(map(int, due))


def every_accepted_job_reaches_a_final_status(seen):
    for number, parameters in seen.accepted.items():
        if number not in seen.jobs or seen.jobs[number]["parameters"] != parameters:
            yield f"Job {number} is lost"
    yield from (f"Job {number} is {job['status']}" for number, job in seen.jobs.items() if not job["ended_at"])


def no_job_starts_twice(seen):
    yield from (f"Job {number} started {own.starts} times" for number, own in seen.marks.items() if own.starts != 1)
    retried = Counter(job["origin"] for job in seen.jobs.values() if job["trigger"] == "retry")
    for number, job in seen.jobs.items():
        is_due = job["status"] == "failed" and job["attempt"] <= job["retries"]
        if retried[number] > is_due or (retried[number] < is_due and number not in seen.cancelled):
            yield f"Job {number} has {retried[number]} retries"


def the_limit_is_never_exceeded(seen):
    if seen.most_at_once() > seen.max_parallel:
        yield f"{seen.most_at_once()} jobs ran at once"


def no_job_runs_outside_the_time_that_it_held_a_slot(seen):
    for number, own in seen.marks.items():
        job = seen.jobs.get(number)
        if not job or not job["started_at"] or own.first_at < _at(job["started_at"]):
            yield f"Job {number} ran before it was started"
        elif job["ended_at"] and own.last_at > _at(job["ended_at"]):
            yield f"Job {number} ran on for {own.last_at - _at(job['ended_at']):.2f} s after its end"


def each_occurrence_has_one_job_or_one_skip(seen):
    for schedule in seen.schedules:
        found, start = seen.occurrences_of(schedule), int(_at(schedule["starts_at"]))
        certain, possible = (range(start, int(schedule[until]) + 1, 60) for until in ("enabled_until", "disabled_by"))
        for due in {*certain, *found}:
            if found[due] != 1 or due not in possible:
                yield f"{schedule['name']} has {found[due]} jobs and skips for {datetime.fromtimestamp(due)}"


def no_process_is_orphaned(seen):
    return seen.orphans


def a_job_that_was_cut_off_says_so_within_a_minute(seen):
    for number, seconds in seen.seconds_to_report().items():
        if seconds > CUT_OFF_WITHIN_SECONDS:
            yield f"Job {number} said so after {seconds:.0f} s"


def a_completed_job_ran_to_its_end_and_has_its_whole_log(seen):
    for number, log in seen.logs.items():
        own = seen.marks.get(number)
        if not own or not own.reached_the_end:
            yield f"Job {number} did not reach its end"
        elif list(map(int, re.findall(r"\(stdout\) tick (\d+)", log))) != list(range(1, own.ticks + 1)):
            yield f"The log of job {number} does not have its {own.ticks} ticks"


def only_a_kill_a_cancel_or_its_own_misbehaviour_ends_a_job(seen):
    """So no outage, restart of a server or death of a web process does."""
    for number, job in seen.jobs.items():
        own_fault = _MISBEHAVING.get(job["parameters"].get("MISBEHAVIOUR"))
        match job["status"]:
            case "cancelled":
                is_right = number in seen.cancelled
            case "failed" if job["reason"].startswith("Cut off"):
                began, ended = _at(job["started_at"]), _at(job["ended_at"])
                kills = (fault for fault in seen.faults if fault.may_cut_jobs_off)
                is_right = any(fault.began_at <= ended and began <= fault.ended_at for fault in kills)
            case "failed":
                is_right = own_fault and own_fault in job["reason"]
            case _:
                is_right = not own_fault
        if not is_right or job["status"] not in seen.witnesses.get(number, [job["status"]]):
            yield f"Job {number} is {job['status']}: {job['reason']}"


def no_request_gets_a_500(seen):
    if seen.statuses[500]:
        yield f"{seen.statuses[500]} did"


PROMISES = (
    every_accepted_job_reaches_a_final_status,
    no_job_starts_twice,
    the_limit_is_never_exceeded,
    no_job_runs_outside_the_time_that_it_held_a_slot,
    each_occurrence_has_one_job_or_one_skip,
    no_process_is_orphaned,
    a_job_that_was_cut_off_says_so_within_a_minute,
    a_completed_job_ran_to_its_end_and_has_its_whole_log,
    only_a_kill_a_cancel_or_its_own_misbehaviour_ends_a_job,
    no_request_gets_a_500,
)


def _at(text):
    return datetime.fromisoformat(text).timestamp()
