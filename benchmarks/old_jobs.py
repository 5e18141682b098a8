"""Gives a service that has run one job a long history: `old_jobs JOBS SCHEDULES`.

Its jobs are 30 s apart, and one in twenty failed. Every other one is of a schedule that runs each minute. The rest
have two parameters, and are of daily schedules or were launched by hand.

Prints JSON: a signed-in cookie, and the title and the path of each page with how many queries it takes.
"""

import json
import os
import sys
from datetime import UTC, datetime, timedelta
from typing import Any

import django
from urllib3 import make_headers

from tests.jobs.service import PASSWORD, USER

FILES = [f"report-{number}.hpl" for number in range(50)]

_APART = timedelta(seconds=30)
_JOBS_A_DAY = timedelta(days=1) // _APART
# By database: a new id, and a column's time so many days later.
_NEW_UUID = {"sqlite": "lower(hex(randomblob(16)))", "postgresql": "gen_random_uuid()"}
_LATER = {"sqlite": "datetime({}, '+{} days')", "postgresql": "{} + interval '{} days'"}
_OCCURRENCES = """
    INSERT INTO jobs_occurrence
        (schedule_id, due_at, extra, status, job_id, ended_at, seconds, rows_written, succeeded_at)
    SELECT schedule_id, due_at, FALSE, status, id, ended_at, 20, rows_written,
        CASE WHEN status = 'completed' THEN ended_at END
    FROM jobs_job WHERE schedule_id IS NOT NULL
"""
_DIGESTS = """
    INSERT INTO jobs_parameterdigest (job_id, digest, created_at)
    SELECT id, %s, created_at FROM jobs_job WHERE id BETWEEN %s AND %s AND coalesce(schedule_id, 0) <> 1
"""


def parameters_of(day: datetime) -> dict[str, str]:
    return {"DAY": f"{day:%Y-%m-%d}", "REGION": "north"}


def add_first_day(start: datetime, jobs: int, schedules: int) -> None:
    """Through the models. No schedule is due before the benchmark has ended."""
    from django.utils import timezone

    from jobs.models import Job, Schedule, Status, Trigger
    from jobs.records.parameters import store_digests

    real = Job.objects.get()
    alike = {"project": real.project, "time_zone": "UTC"}
    waiting = alike | {"next_run_at": timezone.now() + timedelta(hours=23)}
    often = Schedule.objects.create(name="Each minute", file=real.file, cron="* * * * *", **waiting)
    daily = Schedule.objects.bulk_create(
        Schedule(name=f"Report {n}", file=FILES[n % len(FILES)], cron=f"{due:%M %H} * * *", **waiting)
        for n in range(schedules - 1)
        for due in [start + timedelta(minutes=n)]
    )

    def job(number: int) -> Job:
        launched, minute = start + number * _APART, number // 2
        schedule = often if number % 2 == 0 else daily[minute] if minute < len(daily) else None
        return Job(
            **alike,
            **{name: getattr(real, name) for name in ("kind", "name", "reason", "log_level", "worker_name")},
            file=schedule.file if schedule else FILES[minute % len(FILES)],
            parameters={} if schedule is often else parameters_of(start),
            schedule=schedule,
            trigger=Trigger.SCHEDULE if schedule else Trigger.API,
            status=Status.COMPLETED if minute % 20 else Status.FAILED,
            due_at=launched.replace(second=0),
            created_at=launched,
            started_at=launched,
            ended_at=launched + timedelta(seconds=20),
            rows_written=1000 + number,
        )

    store_digests(Job.objects.bulk_create(map(job, range(min(jobs, _JOBS_A_DAY))), 20))


def repeat_first_day(start: datetime, jobs: int) -> None:
    """In SQL, which is ten times quicker than through models."""
    from django.db import connection

    from jobs.models import Job
    from jobs.records.parameters import digest_to_find

    same = {field.column: f'"{field.column}"' for field in Job._meta.concrete_fields if not field.primary_key}
    same |= {"uuid": _NEW_UUID[connection.vendor], "parameters": "CASE schedule_id WHEN 1 THEN parameters ELSE %s END"}
    columns = ", ".join(f'"{name}"' for name in same)
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("PRAGMA cache_size = -200000")
        for days, done in enumerate(range(_JOBS_A_DAY, jobs, _JOBS_A_DAY), 1):
            times = ("due_at", "created_at", "started_at", "ended_at")
            values = same | {name: _LATER[connection.vendor].format(name, days) for name in times}
            parameters = parameters_of(start + timedelta(days))
            cursor.execute(
                f"INSERT INTO jobs_job ({columns}) SELECT {', '.join(values.values())} FROM jobs_job "
                f"WHERE id BETWEEN 2 AND {1 + min(jobs - done, _JOBS_A_DAY)} ORDER BY id",
                [Job._meta.get_field("parameters").get_db_prep_value(parameters, connection)],
            )
            for name, value in parameters.items():
                cursor.execute(_DIGESTS, [digest_to_find(f"{name}={value}"), 2 + done, 1 + done + _JOBS_A_DAY])
        cursor.execute(_OCCURRENCES)
        if connection.vendor == "postgresql":
            cursor.execute("VACUUM ANALYZE")  # As it would by itself.


def pages(start: datetime) -> dict[str, str]:
    day = f"parameter=DAY={parameters_of(start)['DAY']}"
    return {
        "The Hop Jobs page": "/",
        "Its live update": "/live/",
        "Filtered by the oldest day's parameter": f"/live/?{day}",
        "By a parameter of half the jobs": "/live/?parameter=REGION=north",
        "By that and a status": "/live/?parameter=REGION=north&status=failed",
        "By that and a schedule": "/live/?parameter=REGION=north&schedule=2",
        "The job list": "/api/jobs/",
        "The job list, by a parameter": f"/api/jobs/?{day}",
        "A job's page": "/jobs/1/",
        "A daily schedule's page": "/schedules/2/",
        "That of one for each minute": "/schedules/1/",
        "The timeline": "/timeline/",
        "Its rows with failures": "/timeline/?failed=on",
        "The timeline through REST": "/api/timeline/",
        "Hop's status": "/hop/status/?xml=Y",
    }


def visit(paths: dict[str, str]) -> dict[str, Any]:
    from django.conf import settings
    from django.contrib.auth.models import User
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    client = Client(headers={"Host": "127.0.0.1", **make_headers(basic_auth=f"{USER}:{PASSWORD}")})
    client.force_login(User.objects.get())
    visited = []
    for title, path in paths.items():
        with CaptureQueriesContext(connection) as captured:
            if client.get(path).status_code != 200:
                sys.exit(f"{path} cannot be read")
        visited.append([title, path, len(captured)])
    session = client.cookies[settings.SESSION_COOKIE_NAME]
    return {"cookie": f"{session.key}={session.value}", "pages": visited}


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "hopcontrol.settings"
    django.setup()
    jobs, schedules = map(int, sys.argv[1:])
    start = (datetime.now(UTC) - (jobs + 1) * _APART).replace(second=0, microsecond=0)
    add_first_day(start, jobs, schedules)
    repeat_first_day(start, jobs)
    print(json.dumps(visit(pages(start))))
