from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest
from django.db import connection

from jobs.models import Job, Pool, Project, Queue, Schedule, Status, Worker
from jobs.queue.launching import repeat_of
from jobs.queue.pools import change_pool, set_project_limit
from jobs.queue.transitions import claim, finish
from jobs.queue.waiting import waits
from tests.jobs.support import someone


@pytest.fixture
def worker(project):
    Queue.objects.create(pk=1, max_parallel=9)
    Pool.objects.bulk_create([Pool(name="a", slots=1), Pool(name="b", slots=1), Pool(name="wide", slots=2)])
    return Worker.objects.create(name="one", machine="a", homes=[project.pk])


@pytest.fixture
def queue(make_job, worker):
    return lambda *pools, **fields: make_job(Status.QUEUED, pools=list(pools), **fields)


def started(worker):
    return list(iter(lambda: claim(worker), None))


def end(*jobs):
    assert all(finish(job, Status.COMPLETED, "Done") for job in jobs)


def wait_of(job):
    wait = waits([job])[job.pk]
    return wait.place, wait.why


def test_a_full_pool_holds_back_its_own_jobs_alone(queue, worker):
    one, two, three, other, plain = queue("wide"), queue("wide"), queue("wide"), queue("a"), queue(project=None)
    assert started(worker) == [one, two, other, plain]
    assert wait_of(three) == (None, f"It waits for the pool 'wide', whose 2 slots are taken by jobs {one.pk}, {two.pk}")
    end(two)
    assert started(worker) == [three]


def test_a_job_that_needs_two_pools_lets_others_use_one_only_until_its_turn_has_come(queue, worker):
    ahead, both, later = queue("a"), queue("a", "b"), queue("b")
    assert started(worker) == [ahead, later]
    next_a, next_b = queue("a"), queue("b")
    end(ahead)
    assert started(worker) == []
    assert wait_of(both) == (None, f"It waits for the pool 'b', whose slot is taken by job {later.pk}")
    assert wait_of(next_a) == (None, f"It waits for the pool 'a', whose slot is kept for job {both.pk}")
    end(later)
    assert started(worker) == [both]
    end(both)
    assert started(worker) == [next_a, next_b]


def test_an_urgent_job_keeps_no_pool_idle_for_a_job_that_ran_before_it_came(queue, worker):
    long_one = queue("a")
    assert started(worker) == [long_one]
    other, urgent = queue("b"), queue("a", "b", priority=5)
    assert started(worker) == [other]
    queue("a"), queue("b")
    end(long_one)
    assert started(worker) == []
    end(other)
    assert started(worker) == [urgent]


@pytest.mark.parametrize("seed", range(3))
def test_no_stream_of_jobs_starves_one_that_needs_everything(queue, worker, project, seed):
    random = Random(seed)
    set_project_limit(project, 3, by=someone())
    running = [queue("a"), queue("b"), queue("wide")]
    assert started(worker) == running
    greedy = queue("a", "b", "wide")
    for _ in range(30):
        running += started(worker)
        if greedy in running:
            break
        queue(random.choice(["a", "b", "wide"])), queue()
        end(running.pop(0 if random.random() < 0.5 else random.randrange(len(running))))
    assert greedy in running and len(running) <= 3


def test_no_slots_hold_the_pools_jobs_and_none_of_another_pool(queue, worker):
    first, both = queue("a"), queue("a", "b")
    assert started(worker) == [first]
    pool = change_pool(Pool.objects.get(name="a"), 0, by=someone())
    end(first)
    other = queue("b")
    assert wait_of(both) == (None, "It waits for the pool 'a', which has 0 slots")
    assert started(worker) == [other]
    end(other)
    change_pool(pool, 1, by=someone())
    assert started(worker) == [both]


def test_after_shrinking_none_starts_until_fewer_run_than_it_has_slots(queue, worker):
    one, two, three = (queue("wide") for _ in range(3))
    assert started(worker) == [one, two]
    change_pool(Pool.objects.get(name="wide"), 1, by=someone())
    end(one)
    assert started(worker) == []
    end(two)
    assert started(worker) == [three]


def test_a_projects_limit_counts_all_of_its_jobs_and_no_others(queue, worker, project):
    set_project_limit(project, 1, by=someone())
    own, second = queue(), queue("a")
    foreign = queue("a", project=Project.objects.create(name="other"))
    assert started(worker) == [own, foreign]
    assert wait_of(second)[1] == (
        "It waits for the pool 'a', whose slot is taken by other projects' jobs. "
        f"It waits for the limit of the project 'sample', whose slot is taken by job {own.pk}"
    )
    end(foreign)
    set_project_limit(project, None, by=someone())
    assert started(worker) == [second]


def test_a_slot_is_kept_for_another_workers_job_only_while_that_worker_lives(queue, worker):
    far = Project.objects.create(name="far", folder="/not/on/this/machine")
    other = Worker.objects.create(name="two", machine="b", homes=[far.pk])
    queue("a", project=far)
    own = queue("a")
    assert started(worker) == []
    other.delete()
    assert started(worker) == [own]


def test_the_places_are_the_order_in_which_jobs_then_start(queue, worker):
    jobs = [queue("wide"), queue("wide"), queue("wide"), queue("a"), queue(), queue("a", priority=1)]
    found = waits(jobs)
    assert [found[job.pk].place for job in jobs] == [2, 3, None, None, 4, 1]
    assert started(worker) == [jobs[5], jobs[0], jobs[1], jobs[4]]


def test_a_long_wait_for_a_pool_takes_no_place_from_a_long_queue_behind_it(queue):
    pooled, plain = queue("a"), queue()
    waiting = Job.objects.bulk_create(repeat_of(pooled) for _ in range(250))
    others = Job.objects.bulk_create(repeat_of(plain) for _ in range(150))
    last, too_late = queue("b"), queue("b")
    found = waits([*others, last, too_late, waiting[-1]])
    assert [wait.place for wait in found.values()] == [*range(3, 154), None, None]
    assert wait_of(last)[0] == 153


def test_a_job_behind_its_schedule_says_so_and_keeps_no_slot(queue, worker, make_job, project):
    schedule = Schedule.objects.create(project=project)
    first = queue(schedule=schedule)
    assert started(worker) == [first]
    behind, one, _ = queue("a", schedule=schedule), queue("a"), queue("a")
    assert started(worker) == [one]
    assert wait_of(behind) == (None, "An earlier job of its schedule has not ended")


def test_workers_that_race_never_overfill_a_pool(transactional_db, queue, worker):
    for _ in range(6):
        queue("wide"), queue("a", "wide"), queue("b")

    def claim_on_own_connection(_):
        try:
            return claim(worker)
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as workers:
        claimed = [job.pools for job in workers.map(claim_on_own_connection, range(12)) if job]
    assert sorted(claimed) == [["a", "wide"], ["b"], ["wide"]]


@pytest.mark.skipif(connection.vendor != "sqlite", reason="It counts the steps of SQLite's virtual machine")
@pytest.mark.parametrize("pools", [["a"], []], ids=["a pool", "a project"])
def test_the_database_works_no_harder_for_a_longer_queue_behind_a_limit(queue, worker, project, pools):
    def steps_with(more):
        last = Job.objects.bulk_create(repeat_of(first) for _ in range(more))[-1]
        other, steps = queue(project=None), []
        connection.connection.set_progress_handler(lambda: steps.append(1), 10)
        try:
            assert [wait_of(last)[0], wait_of(other)[0]] == [None, 1]
            assert started(worker) == [other]
        finally:
            connection.connection.set_progress_handler(None, 0)
        end(other)
        return len(steps)

    set_project_limit(project, None if pools else 1, by=someone())
    first = queue(*pools)
    assert started(worker) == [first]
    short = steps_with(110)
    assert steps_with(900) < short * 1.1
