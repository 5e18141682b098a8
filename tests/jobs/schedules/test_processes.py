"""Schedules on the real clock, in real processes."""

import json
import os
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from tests.jobs.sample_project import FILES
from tests.jobs.schedules import race
from tests.jobs.service import ROOT, eventually
from tests.servers.postgresql import running_postgresql


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request):
    if request.param == "sqlite":
        yield {}
    else:
        with running_postgresql() as server:
            yield {"DATABASE_URL": server.url(server.create_database())}


def test_two_schedulers_settle_each_occurrence_once_and_on_time_while_one_keeps_being_killed(database, tmp_path):
    inherited = {name: value for name, value in os.environ.items() if name not in ("DATABASE_URL", "REDIS_URL")}
    own = {"DJANGO_SETTINGS_MODULE": "hopcontrol.settings", "HOPCONTROL_DATA_DIR": str(tmp_path), **database}
    command = [sys.executable, "-m", race.__name__]
    outcome = json.loads(subprocess.check_output(command, cwd=ROOT, env=inherited | own, timeout=100))
    assert outcome["kills"] >= 2
    assert outcome["minutes"] == [[0], [0, 1, 2, 3]] * (race.SECONDS * race.SCHEDULES_PER_SECOND // 2)
    assert 0 <= min(outcome["delays"]) <= max(outcome["delays"]) < 2


def test_the_service_launches_on_time_and_a_file_that_has_gone_fails_without_holding_up_another(service):
    timing = {"every": 1, "unit": "days"}
    (service.home / "going.hpl").write_text(FILES["trivial.hpl"])
    gone = service.api("POST", "schedules/", name="gone", file="going.hpl", priority=1, **timing)
    (service.home / "going.hpl").unlink()
    good = service.api("POST", "schedules/", name="good", file="greet.hwf", parameters={"WHO": "clock"}, **timing)
    due = datetime.now(UTC).replace(microsecond=0) + timedelta(seconds=3)
    for schedule in (gone, good):
        service.api("PATCH", f"schedules/{schedule['id']}/", starts_at=due.isoformat())

    def only_job(schedule):
        [job] = eventually(lambda: service.api("GET", f"jobs/?schedule={schedule['id']}")["results"])
        service.api("DELETE", f"schedules/{schedule['id']}/")
        return service.ended(job["id"])

    completed, failed = only_job(good), only_job(gone)
    assert timedelta(0) <= datetime.fromisoformat(completed["created_at"]) - due < timedelta(seconds=2)
    assert (completed["status"], failed["status"]) == ("completed", "failed")
    assert "Hello clock" in service.log(completed["id"])
    assert "going.hpl" in failed["reason"]
