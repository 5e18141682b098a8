import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from jobs.api.job_answers import job_response
from jobs.models import Job, Schedule, Status
from jobs.queue.endings import await_end
from jobs.queue.launching import repeat_of
from jobs.queue.shared_look import SharedLook
from jobs.queue.waiting import time_until, waits


def wait_of(job):
    return waits([job])[job.pk]


@pytest.fixture
def queue_up(make_job):
    model = make_job()
    return lambda count, **fields: Job.objects.bulk_create(repeat_of(model, **fields) for _ in range(count))


def test_every_job_of_a_long_queue_has_its_place(queue_up):
    plain, urgent, last = queue_up(150), queue_up(120, priority=1), queue_up(1, priority=-1)
    in_turn = [*urgent, *plain, *last]
    found = waits(in_turn)
    assert [found[job.pk].place for job in in_turn] == list(range(1, 272))
    assert [wait_of(in_turn[place - 1]).place for place in (1, 100, 101, 121, 271)] == [1, 100, 101, 121, 271]


def test_jobs_that_are_not_ready_take_no_place_from_the_next_to_start(queue_up, make_job, project):
    schedule = Schedule.objects.create(project=project)
    make_job(Status.RUNNING, schedule=schedule)
    behind = queue_up(150, schedule_id=schedule.pk)[-1]
    (delayed,) = queue_up(1, attempt=2, not_before=timezone.now() + timedelta(hours=1))
    assert wait_of(queue_up(1)[0]).place == 1
    queue_up(150, priority=1)
    assert vars(wait_of(behind)) == {"place": None, "why": "An earlier job of its schedule has not ended"}
    assert vars(wait_of(delayed)) == {"place": None, "why": "It is due in 1 hour"}


def test_asking_about_one_job_fetches_no_more_of_a_longer_queue(api, queue_up):
    def rows_fetched(job):
        counts = []

        def count(execute, sql, parameters, many, context):
            execute(sql, parameters, many, context)
            counts.append(len(context["cursor"].fetchall()))
            return execute(sql, parameters, many, context)

        with connection.execute_wrapper(count):
            assert api.get(f"/api/jobs/{job.pk}/").json()["waiting"]["place"] == Job.objects.count() - 1
        return sum(counts)

    first = queue_up(200)[-1]
    assert wait_of(first)
    assert rows_fetched(first) == rows_fetched(queue_up(1000)[-1])


@pytest.mark.django_db(transaction=True)
def test_those_who_ask_together_each_get_their_own_job_and_place_in_their_own_zone(queue_up):
    def ask(job, zone):
        try:
            with timezone.override(zone):
                answer = job_response(await_end(job, deadline=0)).data
            return answer["id"], answer["waiting"]["place"], answer["created_at"][-6:]
        finally:
            connection.close()

    jobs = queue_up(150)
    with ThreadPoolExecutor(30) as clients:
        answers = list(clients.map(ask, jobs, ["Asia/Tokyo", "Asia/Kolkata"] * 75))
    assert answers == list(zip([job.pk for job in jobs], range(1, 151), ["+09:00", "+05:30"] * 75, strict=True))


def test_a_look_that_fails_does_not_spoil_the_next():
    look = SharedLook(lambda numbers: [6 // each for each in numbers])
    with pytest.raises(ZeroDivisionError):
        look.ask(0)
    assert look.ask(2) == 3


def test_the_wait_counts_from_the_requests_arrival(api, queue_up):
    def slowly(execute, *query):
        if not delays:
            delays.append(time.sleep(1))
        return execute(*query)

    job, delays = queue_up(1)[0], []
    api.get(f"/api/jobs/{job.pk}/")
    began = time.monotonic()
    with connection.execute_wrapper(slowly):
        assert api.get(f"/api/jobs/{job.pk}/?wait=1").json()["status"] == "queued"
    assert 1 <= time.monotonic() - began < 2


@pytest.mark.parametrize(
    ("seconds", "words"),
    [
        (0.2, "1 second"),
        (40, "40 seconds"),
        (59.8, "1 minute"),
        (3598, "1 hour"),
        (86_400, "24 hours"),
        (10**6, "12 days"),
    ],
)
def test_a_delay_is_said_in_round_words(seconds, words):
    now = timezone.now()
    assert time_until(now + timedelta(seconds=seconds), now) == words
