import threading
from datetime import UTC, datetime

import pytest
from django.db import connection
from django.utils import timezone

from jobs import limits
from jobs.access.rights import Rights
from jobs.errors import Refused, WrongState
from jobs.housekeeping.project_deletion import delete_project
from jobs.models import Cue, Dependency, Job, Project, Purpose, Role, Schedule, Status, Trigger
from jobs.queue.transitions import cancel_queued, finish
from jobs.schedules import following
from jobs.schedules.awaited import awaited_dates
from jobs.schedules.editing import change_schedule, delete_schedule
from jobs.schedules.following import launch_followers
from tests.jobs.schedules.support import NOON, launched
from tests.jobs.support import someone


def on(day, hour, minute=0):
    return datetime(2027, 1, day, hour, minute, tzinfo=UTC)


def change(schedule, **changes):
    return change_schedule(schedule, now=NOON, by=someone(), **changes)


def end_queued(schedule):
    for job in schedule.jobs.filter(status=Status.QUEUED).order_by("id"):
        Job.objects.filter(pk=job.pk).update(status=Status.RUNNING)
        job.started_at = timezone.now()
        finish(job, Status.COMPLETED, "Done")
    launch_followers()


def together(*actions):
    """Each on a connection of its own. Gives the refusals."""
    gate, refusals = threading.Barrier(len(actions)), []

    def act(action):
        gate.wait()
        try:
            action()
        except Refused as refusal:
            refusals.append(str(refusal))
        finally:
            connection.close()

    threads = [threading.Thread(target=act, args=[action]) for action in actions]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    return refusals


@pytest.fixture
def ends(make_job):
    """A job of a schedule ends, and a scheduler looks."""

    def end(schedule, due_at, status=Status.COMPLETED, look=True, **fields):
        job = make_job(Status.RUNNING, schedule=schedule, due_at=due_at, started_at=timezone.now(), **fields)
        finish(job, status, "It ended")
        if look:
            launch_followers()

    return end


@pytest.fixture
def nightly(make_schedule):
    return make_schedule(name="orders", cron="0 1 * * *"), make_schedule(name="stock", cron="30 2 * * *")


@pytest.fixture
def report(make_schedule, nightly):
    return make_schedule(name="report", after=["orders", "stock"])


@pytest.fixture
def elsewhere(project):
    other = Project.objects.create(name="other")
    return lambda name, **fields: Schedule.objects.create(project=other, name=name, **{"cron": "@daily"} | fields)


def test_it_runs_once_when_all_have_succeeded_for_one_day(nightly, report, ends):
    orders, stock = nightly
    ends(orders, on(5, 1))
    ends(stock, on(6, 2, 30))
    ends(stock, on(5, 2, 30), Status.FAILED)
    assert launched(report) == []
    # Relaunches mend both days, and then repeat what had succeeded.
    for _ in range(2):
        ends(stock, on(5, 2, 30))
        ends(orders, on(6, 1))
    assert launched(report) == [on(5, 2, 30), on(6, 2, 30)]
    assert not report.skips.exists() and not Cue.objects.exists()
    end_queued(report)
    report.jobs.all().delete()
    ends(orders, on(5, 1))
    assert launched(report) == []


def test_moving_an_upstreams_time_brings_no_second_job_that_day(nightly, report, ends):
    orders, stock = nightly
    ends(orders, on(5, 1))
    ends(stock, on(5, 2, 30))
    change(orders, cron="0 4 * * *")
    ends(orders, on(5, 4))
    assert launched(report) == [on(5, 2, 30)]


@pytest.mark.parametrize(
    ("crons", "runs", "dates"),
    [
        (["0 * * * *"], [[(5, 1), (5, 2), (5, 3)]], [(5, 1), (5, 2), (5, 3)]),
        (["0 * * * *", "30 * * * *"], [[(5, 1), (5, 3)], [(5, 0, 30), (5, 1, 30), (5, 2, 30)]], [(5, 1, 30)]),
        (["0 * * * *", "30 2 * * *"], [[(5, 1), (5, 3), (6, 2), (6, 3)], [(5, 2, 30), (6, 2, 30)]], [(6, 2, 30)]),
        (["15 * * * *", "0 0 * * *"], [[(5, 0, 15), (5, 1, 15)], [(5, 0)]], [(5, 0)]),
        (["0 3 * * *", "0 1 * * wed"], [[(5, 3), (6, 3), (7, 3)], [(6, 1)]], [(6, 3)]),
    ],
)
@pytest.mark.parametrize("in_order", [list, reversed])
def test_the_slowest_upstream_sets_the_pace(make_schedule, ends, crons, runs, dates, in_order):
    upstreams = [make_schedule(name=cron, cron=cron) for cron in crons]
    follower = make_schedule(name="follower", after=crons)
    for upstream, times in in_order(list(zip(upstreams, runs, strict=True))):
        for time in times:
            ends(upstream, on(*time))
    assert launched(follower) == [on(*date) for date in dates]


def test_its_previous_date_is_its_own_and_not_an_upstreams(make_schedule, nightly, ends):
    weekdays = make_schedule(name="weekdays", cron="0 0 * * mon-fri")
    follower = make_schedule(name="follower", after=["weekdays", "orders"])
    ends(weekdays, on(11, 0))
    ends(nightly[0], on(11, 1))
    assert follower.jobs.get().previous_due_at == on(8, 1)


def test_a_follower_can_be_followed_and_keeps_its_upstreams_zone(make_schedule, ends):
    early = make_schedule(name="early", cron="30 0 * * *", time_zone="Europe/Paris")
    late = make_schedule(name="late", cron="30 2 * * *", time_zone="Europe/Paris")
    middle = change(make_schedule(name="middle"), after=["early"])
    last = change(make_schedule(name="last"), after=["middle", "late"])
    ends(early, on(4, 23, 30))
    ends(late, on(5, 1, 30))
    assert (launched(middle), launched(last)) == ([on(4, 23, 30)], [])
    end_queued(middle)
    assert launched(last) == [on(5, 1, 30)]
    change(early, time_zone="Asia/Tokyo")
    assert Schedule.objects.get(pk=last.pk).time_zone == "Asia/Tokyo"


def test_an_upstream_that_waits_for_files_counts_once_a_day(make_schedule, nightly, ends):
    inbox = make_schedule(name="inbox", on_file="in/*")
    follower = make_schedule(name="follower", after=["orders", "inbox"])
    ends(nightly[0], on(5, 1))
    for time in (on(4, 9), on(5, 9), on(5, 10)):
        ends(inbox, time)
    assert launched(follower) == [on(5, 9)]


def test_run_now_makes_up_for_a_time_but_does_not_stand_in_for_one_ahead(make_schedule, nightly, report, ends):
    orders, stock = nightly
    single = make_schedule(name="single", after=["stock"])
    ends(stock, on(5, 0, 10), purpose=Purpose.EXTRA)
    ends(orders, on(5, 1))
    ends(stock, on(5, 2, 30), Status.FAILED)
    ends(stock, on(5, 8), purpose=Purpose.OTHER_WORK)
    assert launched(report) == []
    ends(stock, on(5, 9), purpose=Purpose.EXTRA)
    assert (launched(report), launched(single)) == ([on(5, 9)], [on(5, 0, 10), on(5, 9)])


def test_a_failure_counts_after_its_last_retry_and_once_for_a_date(make_schedule, nightly, ends):
    orders, stock = nightly
    rescue = make_schedule(name="rescue", after=["orders", "stock"], when="failed")
    ends(orders, on(5, 1), Status.FAILED, retries=1)
    cancel_queued(orders.jobs.get(attempt=2), "No more")
    ends(stock, on(5, 2, 30))
    assert launched(rescue) == []
    ends(orders, on(6, 1), Status.FAILED, retries=1, attempt=2)
    ends(stock, on(6, 2, 30), Status.FAILED)
    assert launched(rescue) == [on(6, 1)]


def test_nothing_that_ended_before_it_or_while_it_was_disabled_launches_it(make_schedule, ends):
    hourly, daily = make_schedule(cron="0 * * * *"), make_schedule(name="daily", cron="30 2 * * *")
    ends(hourly, on(5, 2), look=False)
    ends(daily, on(5, 2, 30), look=False)
    follower = make_schedule(name="follower", after=["hourly", "daily"])
    ends(hourly, on(5, 3))
    change(follower, enabled=False)
    ends(hourly, on(6, 2))
    ends(daily, on(6, 2, 30))
    change(follower, enabled=True)
    launch_followers()
    assert launched(follower) == []


def test_dates_wait_for_room_and_none_is_dropped(make_schedule, ends, monkeypatch):
    monkeypatch.setattr(limits, "ACTIVE_JOBS_OF_A_SCHEDULE", 2)
    hourly = make_schedule(cron="0 * * * *")
    follower = make_schedule(name="follower", after=["hourly"], overlap="skip")
    for hour in range(3):
        ends(hourly, on(5, hour), look=False)
    launch_followers()
    assert (launched(follower), follower.overlap) == ([on(5, 0), on(5, 1)], "queue")
    change(follower, enabled=False)
    end_queued(follower)
    assert len(launched(follower)) == 2
    change(follower, enabled=True)
    launch_followers()
    assert launched(follower) == [on(5, 0), on(5, 1), on(5, 2)]


def test_a_scheduler_that_dies_halfway_loses_nothing(nightly, report, ends, monkeypatch):
    ends(nightly[0], on(5, 1))
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        enqueue = following.enqueue_all
        patch.setattr(following, "enqueue_all", lambda jobs: (enqueue(jobs), exit()))
        ends(nightly[1], on(5, 2, 30))
    assert launched(report) == []
    launch_followers()
    assert launched(report) == [on(5, 2, 30)]


@pytest.mark.django_db(transaction=True)
def test_two_schedulers_launch_it_once_and_two_edits_make_no_circle(nightly, report, ends):
    orders, stock = nightly
    ends(orders, on(5, 1), look=False)
    ends(stock, on(5, 2, 30), look=False)
    together(launch_followers, launch_followers)
    assert launched(report) == [on(5, 2, 30)] and not report.skips.exists()
    assert report.jobs.get().trigger == Trigger.SCHEDULE
    someone()
    (refusal,) = together(lambda: change(orders, after=["stock"]), lambda: change(stock, after=["orders"]))
    assert "circle" in refusal and Dependency.objects.exclude(follower=report).count() == 1


def test_a_circle_or_too_long_a_chain_is_refused(make_schedule, nightly, report, monkeypatch):
    with pytest.raises(Refused, match="circle: .*'orders' after 'report'"):
        change(nightly[0], after=["report"])
    with pytest.raises(Refused, match="circle: 'report' after 'report'"):
        change(report, after=["report"])
    monkeypatch.setattr(limits, "CHAINED_SCHEDULES", 2)
    with pytest.raises(Refused, match="chain of more than 2"):
        make_schedule(name="third", after=["report"])
    assert Schedule.objects.get(name="orders").cron and Dependency.objects.count() == 2


def test_a_name_is_of_its_own_project_first_and_never_a_guess(make_schedule, nightly, elsewhere):
    theirs, rates = elsewhere("orders"), elsewhere("rates")
    follower = make_schedule(name="follower", after=["rates", "orders", "other/orders", "sample/orders"])
    assert follower.upstreams == [rates, nightly[0], theirs]
    assert follower.after == ["other/rates", "orders", "other/orders"]
    make_schedule(name="orders")
    with pytest.raises(Refused, match="2 schedules are called 'orders'. Rename one"):
        make_schedule(after=["orders"])
    with pytest.raises(Refused, match="There is no schedule 'order'"):
        make_schedule(after=["order"])
    assert change(follower, after=["orders"]).upstreams == [nightly[0]]


def test_an_upstream_can_be_renamed_but_not_deleted(project, make_schedule, nightly, report, elsewhere):
    change(nightly[0], name="sales")
    assert Schedule.objects.get(pk=report.pk).after == ["sales", "stock"]
    with pytest.raises(WrongState, match="'sample/report' runs after 'sales'"):
        delete_schedule(nightly[0], by=someone())
    rates = elsewhere("rates")
    make_schedule(name="follower", after=["rates"])
    with pytest.raises(WrongState, match="'sample/follower' runs after 'rates'"):
        delete_project(rates.project, by=someone())
    delete_project(project, by=someone())
    assert list(Schedule.objects.all()) == [rates]


def test_it_says_what_it_waits_for(nightly, report, ends):
    orders, stock = nightly
    for day, status in ((5, Status.FAILED), (6, Status.COMPLETED)):
        ends(orders, on(day, 1), status)
        ends(stock, on(day, 2, 30))
    ends(orders, on(7, 1))
    told = [
        (date.due_at, {need.upstream.name: need.run and need.run.status for need in date.needs})
        for date in awaited_dates(report, on(7, 2), Rights(Role.VIEWER))
    ]
    assert told == [
        (on(7, 2, 30), {"orders": "completed", "stock": None}),
        (on(5, 2, 30), {"orders": "failed", "stock": "completed"}),
    ]


def test_rest_takes_one_kind_and_changes_it(api, nightly):
    def send(method, path="", **body):
        return getattr(api, method)(f"/api/schedules/{path}", body, format="json")

    basics = {"name": "report", "file": "trivial.hpl"}
    for wrong in ({"after": ["orders"], "cron": "@daily"}, {"after": ["orders"], "on_file": "*"}):
        assert "only one of" in send("post", **basics, **wrong).text
    assert "Only a schedule with after" in send("post", **basics, cron="@daily", when="failed").text
    made = send("post", **basics, after=["stock", "orders"]).json()
    assert (made["description"], made["next_run_at"]) == ("After stock and orders", None)
    path = f"{made['id']}/"
    assert send("patch", path, **made).json()["after"] == ["stock", "orders"]
    needs = api.get(f"/api/schedules/{path}waiting/").json()["dates"][0]["needs"]
    assert [(need["name"], need["status"]) for need in needs] == [("stock", None), ("orders", None)]
    changed = send("patch", path, on_file="in/*.csv").json()
    assert (changed["after"], changed["description"]) == ([], "For each file in/*.csv")
    assert send("patch", path, cron="@daily").json()["next_run_at"] and not Dependency.objects.exists()
