from datetime import timedelta

import pytest
from django.utils import timezone
from django_celery_beat.models import IntervalSchedule, PeriodicTask

from jobs import tasks
from jobs.housekeeping import retention
from jobs.models import TaskOutcome


@pytest.fixture
def sent_by_beat(db):
    interval = IntervalSchedule.objects.create(every=900, period="seconds")
    sent = {"last_run_at": timezone.now(), "total_run_count": 5}
    return PeriodicTask.objects.create(name="Clean", task=tasks.clean_up.name, interval=interval, **sent)


def state(api):
    [task] = api.get("/api/tasks/").json()["results"]
    return task["total_run_count"], task["error"], task["overdue"]


def test_a_task_that_no_worker_took_has_not_run(api, admin_client, sent_by_beat):
    assert api.get("/api/tasks/").json()["results"][0]["last_run_at"] is None
    assert api.post(f"/api/tasks/{sent_by_beat.pk}/run/").status_code == 409
    assert "No worker is running" in admin_client.get("/tasks/").text

    tasks.clean_up()
    assert state(api) == (1, "", False)

    TaskOutcome.objects.update(ran_at=timezone.now() - timedelta(minutes=16))
    assert state(api) == (1, "", True)
    assert "Overdue" in admin_client.get("/tasks/").text


def test_a_task_that_fails_says_why_until_it_succeeds(api, admin_client, sent_by_beat, monkeypatch, tmp_path):
    with monkeypatch.context() as patch, pytest.raises(FileNotFoundError):
        patch.setattr(retention, "clean_up", lambda now: (tmp_path / "gone").read_text())
        tasks.clean_up()
    assert state(api) == (1, f"{tmp_path}/gone: No such file or directory", False)
    assert "gone: No such file" in admin_client.get("/tasks/").text

    tasks.clean_up()

    assert state(api) == (2, "", False)
