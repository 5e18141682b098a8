"""Gives a service that has run one job a long history: `old_jobs JOBS SCHEDULES PATH...`.

Prints JSON: a signed-in cookie, and how many queries each path then takes.
"""

import json
import os
import sys
from datetime import timedelta

import django
from urllib3 import make_headers

from tests.jobs.service import PASSWORD, USER

_ROWS_AT_ONCE = 50_000


def add_schedules(count: int) -> None:
    from django.utils import timezone

    from jobs.models import Job, Schedule

    job, due = Job.objects.get(), timezone.now() + timedelta(days=1)
    Schedule.objects.bulk_create(
        Schedule(
            project=job.project, file=job.file, name=f"Report {n}", cron=f"{n % 60} {n % 24} * * *", next_run_at=due
        )
        for n in range(count)
    )


def copy_the_job(count: int, schedules: int) -> None:
    """In SQL, which is ten times quicker than through models. They are 30 s apart, and one in twenty failed."""
    from django.db import connection

    from jobs.models import Job

    def moment(after: int) -> str:
        return f"datetime('now', (30 * (n - {count} - 1) + {after}) || ' seconds')"

    values = {field.column: f'"{field.column}"' for field in Job._meta.concrete_fields if not field.primary_key}
    values |= {
        "uuid": "printf('%%032x', n)",
        "trigger": "'schedule'",
        "status": "iif(n %% 20, 'completed', 'failed')",
        "schedule_id": f"1 + n %% {schedules}",
        **dict.fromkeys(("due_at", "created_at", "started_at"), moment(0)),
        "ended_at": moment(2),
    }
    table, columns = Job._meta.db_table, ", ".join(f'"{name}"' for name in values)
    insert = f"""
        WITH RECURSIVE numbers (n) AS (SELECT %s UNION ALL SELECT n + 1 FROM numbers WHERE n < %s)
        INSERT INTO {table} ({columns}) SELECT {", ".join(map(str, values.values()))} FROM numbers, {table} WHERE id = 1
    """
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA cache_size = -200000")
        for start in range(0, count, _ROWS_AT_ONCE):
            cursor.execute(insert, [start + 1, min(start + _ROWS_AT_ONCE, count)])


def visit(paths: list[str]) -> dict[str, object]:
    from django.conf import settings
    from django.contrib.auth.models import User
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    client = Client(headers={"Host": "127.0.0.1", **make_headers(basic_auth=f"{USER}:{PASSWORD}")})
    client.force_login(User.objects.get())
    queries = {}
    for path in paths:
        with CaptureQueriesContext(connection) as captured:
            if client.get(path).status_code != 200:
                sys.exit(f"{path} cannot be read")
        queries[path] = len(captured)
    session = client.cookies[settings.SESSION_COOKIE_NAME]
    return {"cookie": f"{session.key}={session.value}", "queries": queries}


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "hopcontrol.settings"
    django.setup()
    jobs, schedules = map(int, sys.argv[1:3])
    add_schedules(schedules)
    copy_the_job(jobs, schedules)
    print(json.dumps(visit(sys.argv[3:])))
