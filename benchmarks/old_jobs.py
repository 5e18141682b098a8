"""Gives a service that has run one job a long history: `old_jobs JOBS SCHEDULES`. Prints a signed-in cookie."""

import os
import sys
from datetime import timedelta

import django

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


def session_cookie() -> str:
    from django.conf import settings
    from django.contrib.auth.models import User
    from django.test import Client

    client = Client()
    client.force_login(User.objects.get())
    return f"{settings.SESSION_COOKIE_NAME}={client.cookies[settings.SESSION_COOKIE_NAME].value}"


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "hopcontrol.settings"
    django.setup()
    jobs, schedules = map(int, sys.argv[1:])
    add_schedules(schedules)
    copy_the_job(jobs, schedules)
    print(session_cookie())
