from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from django.utils import timezone

from jobs import limits
from jobs.alerts.work import schedule_of, work_of
from jobs.dated_parameters import with_dates
from jobs.errors import Refused
from jobs.housekeeping.retention import clean_up
from jobs.models import Job, Preferences, Status, Submission, Trigger
from jobs.projects.specifying import specify
from jobs.queue.control import cancel
from jobs.queue.transitions import finish
from jobs.schedules.dates import time_before
from jobs.schedules.editing import delete_schedule, run_now
from jobs.schedules.tick import launch_due
from tests.engine.support import START, action, pipeline, transform, workflow
from tests.jobs.schedules.support import at, launched, skipped
from tests.jobs.service import eventually
from tests.jobs.support import HTMX, launch, relaunch, someone

YESTERDAY = "${Internal.HopControl.DueDate - 1 day}"


def dates(job):
    variables = specify(job).run_variables
    return [variables[f"Internal.HopControl.{which}DueAt"] for which in ("", "Previous", "LastSuccess")]


@pytest.mark.parametrize(
    ("due", "text", "expected"),
    [
        ("2027-03-31 02:00", "${@DueDate - 1 month}", "2027-02-28"),
        ("2028-02-29 02:00", "${@DueDate-1year}", "2027-02-28"),
        ("2027-03-31 00:30", "a_${@DueAt - 1 day | yyyyMMdd}_${@DueDate}.csv", "a_20270330_2027-03-31.csv"),
        ("2027-03-31 02:00", "${@DueAt + 1 week - 2 hours | EEE HH:mm 'o''clock'}", "Wed 00:00 o'clock"),
        # The day before has 23 hours.
        ("2027-03-29 00:00", "${@DueAt - 1 day}", "2027-03-28T00:00:00+01:00"),
        ("2027-03-29 00:00", "${@DueAt - 24 hours}", "2027-03-27T23:00:00+01:00"),
        ("2027-03-29 02:30", "${@DueAt - 1 day}", "2027-03-28T03:30:00+02:00"),
        ("2027-10-31 03:00", "${@DueAt - 60 minutes | HH:mm XXX}", "02:00 +01:00"),
        ("2027-01-01 00:00", "{due -1d} ${DueAt - 1 day | yy} ${@JobId} ${@PreviousDueAt}", None),
    ],
)
def test_a_parameter_gives_the_date(due, text, expected):
    text = text.replace("@", "Internal.HopControl.")
    moment = datetime.fromisoformat(due).replace(tzinfo=ZoneInfo("Europe/Paris"))
    assert with_dates({"DAY": text}, moment) == {"DAY": expected or text}


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("DueAt - 1 fortnight}", "'- 1 fortnight' is not an offset"),
        ("DueAt:yyyy}", "a mask goes after a |"),
        ("DueAt | yyyy-MM-ddTHH}", "not a valid date mask, because of its 'T'"),
        ("DueAt |}", "is empty"),
        ("DueAt - 1 day", "closing } is missing"),
        ("DueAt + 9999 years}", "out of range"),
        ("LastSuccessDueAt | yyyy}", "only Internal.HopControl.DueAt and"),
    ],
)
def test_a_wrong_date_in_a_parameter_is_refused_on_saving(api, project, text, complaint):
    body = {"name": "n", "file": "greet.hwf", "cron": "@daily", "parameters": {"DAY": "${Internal.HopControl." + text}}
    reply = api.post("/api/schedules/", body, format="json")
    assert reply.status_code == 400 and complaint in reply.json()["parameters"][0]


def test_a_retry_and_a_relaunch_keep_the_date_and_each_date_is_the_same_work(make_schedule, start_next):
    options = {"parameters": {"DAY": YESTERDAY}, "retries": 1, "retry_delay_seconds": 0}
    schedule = make_schedule(cron="0 6 * * *", time_zone="Asia/Tokyo", **options)
    launch_due(at(9))
    finish(start_next(), Status.FAILED, "No luck")
    assert not schedule.occurrences.exists()
    finish(retry := start_next(), Status.FAILED, "No luck")
    launch_due(at(33))
    following = start_next()
    assert (following.parameters, work_of(following)) == ({"DAY": "2027-01-05"}, work_of(retry))
    assert schedule_of(relaunch(retry)) == schedule.pk
    delete_schedule(schedule, by=someone())
    again = relaunch(Job.objects.get(pk=retry.pk))
    assert dates(again) == ["2027-01-05T06:00:00+09:00", "2027-01-04T06:00:00+09:00", ""]
    assert (again.parameters, work_of(again)) == ({"DAY": "2027-01-04"}, work_of(retry))


def test_the_last_success_outlasts_a_later_failure_a_cancel_and_its_job(make_schedule, start_next, monkeypatch):
    schedule = make_schedule()
    launch_due(at(1))
    finish(first := start_next(), Status.COMPLETED, "Done")
    cancel(relaunch(first), by=someone())
    assert schedule.occurrences.get().status == Status.COMPLETED
    relaunch(first)
    finish(start_next(), Status.FAILED, "No luck")
    for hour in (2, 3):
        launch_due(at(hour))
        finish(start_next(), Status.FAILED, "No luck")
    monkeypatch.setattr(limits, "OCCURRENCES_KEPT", 1)
    Preferences.objects.update_or_create(pk=1, defaults={"keep_days": 1})
    clean_up(timezone.now().replace(year=2999))
    assert not Job.objects.exists()
    assert list(schedule.occurrences.order_by("due_at").values_list("due_at", "status")) == [
        (at(1), "failed"),
        (at(3), "failed"),
    ]
    launch_due(at(4))
    assert dates(start_next()) == [at(hour).isoformat() for hour in (4, 3, 1)]


def test_a_relaunch_of_an_old_date_costs_no_run(make_schedule, start_next):
    schedule = make_schedule()
    launch_due(at(1))
    finish(failed := start_next(), Status.FAILED, "No luck")
    relaunch(failed)
    launch_due(at(2))
    assert (launched(schedule), skipped(schedule)) == ([at(1), at(1), at(2)], [])


def test_run_now_is_an_occurrence_only_at_one_of_the_schedules_times(make_schedule, start_next):
    schedule = make_schedule(cron="0 2 * * *", parameters={"DAY": YESTERDAY})

    def complete(**asked):
        run_now(schedule, trigger=Trigger.API, by=someone(), **asked)
        finish(job := start_next(), Status.COMPLETED, "Done")
        return job

    complete(due_at="2020-05-01")
    complete(due_at="2020-05-02T14:00")
    complete(due_at="2020-05-03", parameters={"DAY": "another"})
    assert list(schedule.occurrences.order_by("due_at").values_list("due_at", "extra")) == [
        (datetime(2020, 5, 1, 2, tzinfo=UTC), False),
        (datetime(2020, 5, 2, 14, tzinfo=UTC), True),
    ]
    assert dates(complete(due_at="2020-05-04"))[1:] == ["2020-05-03T02:00:00+00:00", "2020-05-02T14:00:00+00:00"]
    with pytest.raises(Refused, match="still to come"):
        complete(due_at="2999-01-01")


@pytest.mark.parametrize(
    ("timing", "before"),
    [
        ({"cron": "0 0 29 2 *"}, datetime(2024, 2, 29, tzinfo=UTC)),
        ({"cron": "* * * * *"}, at(minutes=-1)),
        ({"every": 3, "unit": "days"}, at(days=-3)),
        ({"every": 5, "unit": "hours"}, at(-5)),
    ],
)
def test_the_previous_time_is_found_also_before_the_schedule_was_made(make_schedule, timing, before):
    assert time_before(make_schedule(**timing), at()) == before


def test_an_unchanged_nested_pipeline_loads_the_day_before_its_date(service):
    info = transform("Day", "SystemInfo", fields={"field": [{"name": "day", "type": "yesterday start"}]})
    say = transform("Say", "WriteToLog", displayHeader=True, logmessage="For ${Internal.HopControl.DueDate}")
    (service.home / "day.hpl").write_text(pipeline(info, say))
    (service.home / "day.hwf").write_text(
        workflow(START, action("Day", "PIPELINE", filename="${PROJECT_HOME}/day.hpl"))
    )
    timing = {"cron": "30 0 * * *", "time_zone": "Pacific/Auckland", "enabled": False}
    schedule = service.api("POST", "schedules/", name="by its date", file="day.hwf", **timing)["id"]
    backfill = service.api("POST", f"schedules/{schedule}/backfill/", **{"from": "2024-02-29", "to": "2024-03-01"})
    eventually(lambda: service.api("GET", f"backfills/{backfill['id']}/")["status"] == "completed")
    first, second = (
        service.log(each["job"]) for each in service.api("GET", f"backfills/{backfill['id']}/dates/")["results"]
    )
    service.request("DELETE", f"/api/schedules/{schedule}/")
    assert "For 2024-02-29" in first and "day = 2024/02/28 00:00:00.000" in first
    assert "For 2024-03-01" in second and "day = 2024/02/29 00:00:00.000" in second


def test_a_launch_is_for_now_or_for_the_date_that_it_is_given(api, project):
    body = {"file": "greet.hwf", "parameters": {"WHO": YESTERDAY}}
    now, then = (api.post("/api/jobs/", body | date, format="json").json() for date in ({}, {"due_at": "2020-03-01"}))
    assert (now["due_at"], then["parameters"]) == (now["created_at"], {"WHO": "2020-02-29"})
    refusal = api.post("/api/jobs/", body | {"due_at": "soon"}, format="json").json()
    assert "'soon' is neither a date" in refusal["due_at"][0]


def test_a_posted_job_keeps_the_date_of_the_job_that_posted_it(project):
    variables, parameters = {"Internal.HopControl.DueDate": "2020-02-29"}, {"DAY": "${Internal.HopControl.DueDate}"}
    posted = Submission.objects.create(variables=variables)
    told = specify(launch("greet.hwf", submission=posted, parameters=parameters))
    assert (told.parameters, told.run_variables | variables) == (parameters, told.run_variables)


def test_the_launch_form_takes_a_date(admin_client, project):
    form = {"log_level": "Basic", "priority": 0, "retries": 0, "retry_delay_seconds": 60}
    address = f"/files/{project.files.get(path='greet.hwf').pk}/launch/"
    assert 'name="due_at"' in admin_client.get(address).text
    assert (
        "neither a date" in admin_client.post(address, form | {"due_at": "x"}, headers=HTMX).json()["errors"]["due_at"]
    )
    admin_client.post(address, form | {"due_at": "2020-03-01"}, headers=HTMX)
    assert dates(Job.objects.get())[0].startswith("2020-03-01T00:00:00")
