"""The migrations that give stored jobs and schedules what dates need."""

from importlib import import_module
from pathlib import Path

from django.apps import apps
from django.db import connection

from jobs import migrations
from jobs.models import Job, ProjectSettings, Status, Trigger
from tests.jobs.schedules.support import at


def migrate(name):
    [file] = Path(migrations.__path__[0]).glob(f"*_{name}.py")
    [operation] = import_module(f"jobs.migrations.{file.stem}").Migration.operations
    operation.code(apps, connection.schema_editor())


def test_each_stored_date_gets_its_outcome(make_schedule, make_job):
    schedule = make_schedule()

    def ended(status, hour, **fields):
        return make_job(status, **{"started_at": at(hour), "ended_at": at(hour, seconds=90)} | fields)

    failed = ended(Status.FAILED, 1, schedule=schedule, due_at=at(1), trigger=Trigger.SCHEDULE)
    retry = ended(Status.FAILED, 2, schedule=schedule, origin=failed, trigger=Trigger.RETRY)
    mended = ended(Status.COMPLETED, 3, origin=retry)
    ended(Status.CANCELLED, 4, origin=mended, started_at=None)
    completed = ended(Status.COMPLETED, 5, schedule=schedule, due_at=at(5), trigger=Trigger.SCHEDULE)
    again = ended(Status.FAILED, 6, origin=completed)
    run_now = ended(Status.COMPLETED, 7, schedule=schedule)
    ended(Status.COMPLETED, 8, origin=run_now)
    migrate("occurrences_of_stored_jobs")
    found = schedule.occurrences.order_by("due_at")
    assert [(each.due_at, each.status, each.job, each.succeeded_at, round(each.seconds)) for each in found] == [
        (at(1), "completed", mended, mended.ended_at, 90),
        (at(5), "failed", again, completed.ended_at, 90),
    ]
    assert Job.objects.filter(due_at=None).count() == 2


def test_a_stored_schedule_in_another_zone_keeps_the_servers_days(make_schedule, project, settings):
    make_schedule(time_zone=settings.TIME_ZONE)
    migrate("days_of_stored_schedules")
    assert ProjectSettings.of(project).variables == {}
    make_schedule(name="elsewhere", time_zone="Pacific/Chatham")
    migrate("days_of_stored_schedules")
    assert ProjectSettings.of(project).variables == {"user.timezone": settings.TIME_ZONE}
