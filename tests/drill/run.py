"""One drill, from the start of the service to the report."""

import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from random import Random

import psutil

from jobs.process.tree import adopt_orphans, kill_children
from tests.drill import limits, marks
from tests.drill.client import Client, OutOfTime
from tests.drill.continuing import chains
from tests.drill.evidence import Evidence, was_cut_off
from tests.drill.faults import Faults
from tests.drill.verdict import OWED, PROMISES
from tests.drill.workload import Workload
from tests.jobs.service import is_alive

# A process whose parent was killed has this long to follow it.
_DYING_SECONDS = 5
_COMPLAINTS_SHOWN = 10
# What is still owed this long after the last fault is lost.
_OWING_SECONDS = 60


def run_drill(setup_class, form, seed, folder):
    """True if every promise was kept."""
    # Whatever loses its parent becomes a child of this process, where it is found.
    adopt_orphans()
    began = time.monotonic()
    try:
        with ExitStack() as stack:
            evidence = _exercise(setup_class(folder, form, stack), form, seed)
        evidence.orphans += _orphans(spare=())
    except OutOfTime:
        print(f"  It was not over within {form.most_seconds} s")
        return False
    finally:
        kill_children()
    _print_figures(evidence, time.monotonic() - began)
    return not [promise for promise in PROMISES if not _is_kept(promise, evidence)]


def _exercise(setup, form, seed):
    client = Client(setup, form.most_seconds)
    workload = Workload(client, setup, form, Random(f"jobs {seed}"))
    faults = Faults(setup, client, form, Random(f"faults {seed}"))
    client.api("PATCH", "queue/", max_parallel=form.max_parallel)
    setup.add_main_project(client)
    setup.add_project(client, limits.LIMITED_PROJECT, max_parallel=limits.PROJECT_LIMIT)
    limits.add_pools(client)
    workload.add_schedules()
    plan, orphans = faults.plan(), []
    with ThreadPoolExecutor() as threads:
        launching = threads.submit(workload.keep_the_queue_busy, lambda: len(plan) - len(faults.done))
        try:
            for place, fault in enumerate(plan):
                due = form.jobs * place // len(plan)
                client.wait_until(lambda due=due: workload.launched >= due or launching.done())
                faults.inflict(fault)
                done = faults.done[-1]
                print(
                    f"  after {workload.launched:5} jobs: {done.name} ({done.ended_at - done.began_at:.0f} s)",
                    flush=True,
                )
                going_on = {job.pid for job in faults.jobs_without_a_parent if is_alive(job)}
                orphans += _orphans(spare=setup.own_pids() | going_on)
            launching.result()
        except BaseException:
            client.give_up()
            raise
    workload.disable_schedules()
    deadline = time.monotonic() + _OWING_SECONDS

    def settled():
        workload.continuing.continue_the_failed()
        client.wait_until(lambda: not any(client.api("GET", "queue/")[count] for count in ("queued", "running")))
        seen = _evidence(client, setup, form, workload, faults)
        return (time.monotonic() > deadline or not any(any(promise(seen)) for promise in OWED)) and seen

    seen = client.wait_until(settled)
    seen.orphans = orphans + _orphans(spare=setup.own_pids()) + _left_by_jobs()
    for job in seen.jobs_with(status="completed"):
        seen.logs[job["id"]] = client.send("GET", f"jobs/{job['id']}/log/").data.decode()
    seen.skips = {each["id"]: client.listing(f"schedules/{each['id']}/skips/") for each in workload.schedules}
    return seen


def _evidence(client, setup, form, workload, faults):
    workload.backfills.look()
    return Evidence(
        max_parallel=form.max_parallel,
        limited_project=next(each["id"] for each in client.listing("projects/") if each["max_parallel"]),
        schedule_ids={each["name"]: each["id"] for each in client.listing("schedules/")},
        jobs={job["id"]: job for job in client.listing("jobs/")},
        marks=marks.read_marks(setup.marks_folder),
        accepted=client.accepted,
        cancelled=workload.cancelled,
        witnesses=faults.witnesses,
        schedules=workload.schedules,
        backfills=workload.backfills.started,
        files=workload.inbox.files,
        faults=faults.done,
        statuses=client.statuses,
    )


def _orphans(spare):
    adopted = [child for child in psutil.Process().children() if child.pid not in spare]
    survivors = psutil.wait_procs(adopted, _DYING_SECONDS)[1]
    found = [_described(process) for process in survivors]
    for process in survivors:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    return found


def _left_by_jobs():
    """With no job running, none of their programs may be, even under a role that is alive."""
    found = []
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if is_alive(process) and process.name() in ("mark.sh", "sleep", "yes", "head", "tail"):
                found.append(_described(process))
    return found


def _described(process):
    return f"Process {process.pid}: {' '.join(process.as_dict(['cmdline'])['cmdline'] or ())[:120]}"


def _print_figures(seen, seconds):
    statuses = Counter(job["status"] for job in seen.jobs.values())
    waits = seen.seconds_to_report().values()
    occurrences = sum(seen.occurrences_of(schedule).total() for schedule in seen.schedules)
    skipped = sum(skip["count"] for skips in seen.skips.values() for skip in skips)
    print(f"  {seconds:.0f} s, {len(seen.faults)} faults, {len(seen.accepted)} launches accepted")
    print(f"  {len(seen.jobs)} jobs: {', '.join(f'{count} {status}' for status, count in statuses.most_common())}")
    print(f"  {len(waits)} cut off, and said so within {max(waits, default=0):.1f} s")
    print(f"  {occurrences} occurrences of {len(seen.schedules)} schedules, {skipped} of them skipped")
    followers = [job for name in ("Report", "Mend") for job in seen.jobs_with(schedule=seen.schedule_ids[name])]
    dates = sum(len(backfill["dates"]) for backfill in seen.backfills)
    print(
        f"  {len(seen.backfills)} backfills of {dates} dates, {len(followers)} jobs after them, {len(seen.files)} files"
    )
    continued = [job for chain in chains(seen) for job in chain[:-1]]
    print(f"  {len(continued)} jobs continued, {sum(map(was_cut_off, continued))} of them after a kill")
    peaks = (f"{peak} of {most} under {name}" for name, (peak, most) in limits.peaks(seen).items())
    print(f"  Most jobs at once: {', '.join(peaks)}")
    print(f"  Answers: {', '.join(f'{count} of {status}' for status, count in seen.statuses.most_common())}")


def _is_kept(promise, evidence):
    complaints = list(promise(evidence))
    print(f"  {'BROKEN' if complaints else 'kept  '} {promise.__name__.replace('_', ' ')}")
    for complaint in complaints[:_COMPLAINTS_SHOWN]:
        print(f"           {complaint}")
    return not complaints
