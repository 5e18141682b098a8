"""The promises that a drill checks. Each gives what it found to be wrong."""

import re
from collections import Counter
from datetime import datetime

from tests.drill import backfills, continuing, inbox, limits, marks
from tests.drill.evidence import at, was_cut_off

CUT_OFF_WITHIN_SECONDS = 60
_MISBEHAVING = {"floods": "Its log grew past the limit", "eats": "past its memory limit"}


def every_accepted_job_reaches_a_final_status(seen):
    for number, asked in seen.accepted.items():
        if not asked.items() <= seen.jobs.get(number, {}).items():
            yield f"Job {number} is lost"
    yield from (f"Job {number} is {job['status']}" for number, job in seen.jobs.items() if not job["ended_at"])


def no_job_starts_twice(seen):
    for number, own in seen.marks.items():
        if len(set(own.started)) != len(own.started):
            yield f"Job {number} started the steps {own.started}"
    for job in seen.jobs_with(trigger="api", origin=None):
        if job["id"] not in seen.accepted:
            yield f"Job {job['id']} is a second job for one launch"
    retried = Counter(job["origin"] for job in seen.jobs.values() if job["trigger"] == "retry")
    for number, job in seen.jobs.items():
        is_due = job["status"] == "failed" and job["attempt"] <= job["retries"]
        if retried[number] > is_due or (retried[number] < is_due and number not in seen.cancelled):
            yield f"Job {number} has {retried[number]} retries"


def no_job_runs_outside_the_time_that_it_held_a_slot(seen):
    for number, own in seen.marks.items():
        job = seen.jobs.get(number)
        if not job or not job["started_at"] or own.first_at < at(job["started_at"]):
            yield f"Job {number} ran before it was started"
        elif job["ended_at"] and own.last_at > at(job["ended_at"]):
            yield f"Job {number} ran on for {own.last_at - at(job['ended_at']):.2f} s after its end"


def each_occurrence_has_one_job_or_one_skip(seen):
    for schedule in seen.schedules:
        found, start = seen.occurrences_of(schedule), int(at(schedule["starts_at"]))
        certain, possible = (range(start, int(schedule[until]) + 1, 60) for until in ("enabled_until", "disabled_by"))
        for due in {*certain, *found}:
            if found[due] != 1 or due not in possible:
                yield f"{schedule['name']} has {found[due]} jobs and skips for {datetime.fromtimestamp(due)}"


def every_job_is_told_its_date(seen):
    for job in seen.jobs_with(file=marks.FILE):
        if (own := seen.marks.get(job["id"])) and int(at(own.note)) != int(at(job["due_at"])):
            yield f"Job {job['id']} was told {own.note}"


def no_process_is_orphaned(seen):
    return seen.orphans


def a_job_that_was_cut_off_says_so_within_a_minute(seen):
    for number, seconds in seen.seconds_to_report().items():
        if seconds > CUT_OFF_WITHIN_SECONDS:
            yield f"Job {number} said so after {seconds:.0f} s"


def a_completed_job_ran_to_its_end_and_has_its_whole_log(seen):
    for number, log in seen.logs.items():
        own = seen.marks.get(number)
        if not own and seen.jobs[number]["continues"]:
            continue
        if not own or own.ended != own.started:
            yield f"Job {number} did not reach its end"
        elif list(map(int, re.findall(r"\(stdout\) tick (\d+)", log))) != own.ticks:
            yield f"The log of job {number} does not have its {len(own.ticks)} ticks"


def only_a_kill_a_cancel_or_its_own_misbehaviour_ends_a_job(seen):
    """So no outage, restart of a server or death of a web process does."""
    for number, job in seen.jobs.items():
        own_fault = _MISBEHAVING.get(job["parameters"].get("MISBEHAVIOUR"))
        match job["status"]:
            case "cancelled":
                is_right = number in seen.cancelled
            case "failed" if was_cut_off(job):
                began, ended = at(job["started_at"]), at(job["ended_at"])
                kills = (fault for fault in seen.faults if fault.may_cut_jobs_off)
                is_right = any(fault.began_at <= ended and began <= fault.ended_at for fault in kills)
            case "failed" if number in seen.marks and seen.marks[number].stumbled:
                is_right = True
            case "failed":
                is_right = own_fault and own_fault in job["reason"]
            case _:
                is_right = not own_fault
        if not is_right or job["status"] not in seen.witnesses.get(number, [job["status"]]):
            yield f"Job {number} is {job['status']}: {job['reason']}"


def no_request_gets_a_500(seen):
    if seen.statuses[500]:
        yield f"{seen.statuses[500]} did"


# The service may still be at work on these when its queue is empty.
OWED = (
    backfills.a_backfill_runs_each_date_once_oldest_first_and_within_its_limit,
    backfills.a_follower_runs_once_for_each_date_and_only_after_its_upstreams,
    inbox.each_file_gets_one_job_once_it_is_whole,
    continuing.a_continued_workflow_completes_and_repeats_no_step_that_had_succeeded,
    every_accepted_job_reaches_a_final_status,
)
PROMISES = (
    *OWED,
    no_job_starts_twice,
    limits.no_limit_is_ever_exceeded,
    no_job_runs_outside_the_time_that_it_held_a_slot,
    each_occurrence_has_one_job_or_one_skip,
    every_job_is_told_its_date,
    no_process_is_orphaned,
    a_job_that_was_cut_off_says_so_within_a_minute,
    a_completed_job_ran_to_its_end_and_has_its_whole_log,
    only_a_kill_a_cancel_or_its_own_misbehaviour_ends_a_job,
    no_request_gets_a_500,
)
