"""When the file is applied: with its commit, or once it has changed in a served folder."""

import shutil
from datetime import timedelta

import pytest
from django.utils import timezone

from jobs.models import Alert, AuditEntry, Preferences, Project, Schedule
from jobs.projects import configuring, syncing
from jobs.projects.repositories import add_project
from tests.jobs.projects.support import saying
from tests.jobs.support import someone
from tests.servers.git import Origin

FILE = "hopcontrol.yaml"


def nightly(file="trivial.hpl", more=""):
    return f"schedules:\n  - name: Nightly\n    file: {file}\n    cron: 0 2 29 2 *\n{more}"


@pytest.fixture
def alerts(db):
    Preferences.objects.update_or_create(pk=1, defaults={"alert_emails": "ops@example.org"})
    return lambda: [(each.event, each.message["reason"]) for each in Alert.objects.order_by("pk")]


@pytest.fixture
def page_of(client, admin_user):
    client.force_login(admin_user)
    return lambda project: client.get(f"/projects/{project.pk}/").text


def test_a_commit_and_its_file_go_into_service_together_or_not_at_all(db, tmp_path, settings, alerts, page_of, api):
    settings.DATA_DIR = tmp_path
    origin = Origin(tmp_path)
    first = origin.push({"old.hwf": saying("one"), FILE: nightly("old.hwf")})
    project = add_project(url=origin.url, by=someone())
    assert syncing.sync(project) == ""
    assert AuditEntry.objects.get(action="schedule.create").username == f"{FILE} of etl at {first[:10]}"

    slow = syncing._Sync(project)
    origin.push({"old.hwf": None, "new.hwf": saying("two"), FILE: nightly("new.hwf", "    pools: [books]\n")})
    reply = api.post(f"/api/projects/{project.pk}/sync/")
    cause = "hopcontrol.yaml, line 5: There is no pool"
    assert reply.status_code == 409 and cause in reply.text and cause in page_of(project)
    assert [(event, cause in reason) for event, reason in alerts()] == [("trouble", True)]
    assert (Project.objects.get().commit, project.files.get().path) == (first, Schedule.objects.get().file)

    last = origin.push({FILE: nightly("new.hwf")})
    assert syncing.sync(project) == ""
    # It began before the others, and ends after them with a commit that has no schedule.
    origin.push({FILE: None})
    slow.run()
    assert (Project.objects.get().commit, Schedule.objects.get().file) == (last, "new.hwf")
    assert [event for event, _ in alerts()] == ["trouble", "resolved"]


@pytest.fixture
def look(project):
    """Looks at the folder, each time a minute later, and gives the names of the schedules."""
    times = (timezone.now() + timedelta(minutes=n) for n in range(100))

    def again():
        configuring.follow_folders(next(times))
        return list(Schedule.objects.values_list("name", flat=True))

    return again


def test_a_folders_file_counts_once_it_has_stayed_the_same(project, look):
    file = project.home / FILE
    file.write_text(nightly())
    assert (look(), look()) == ([], ["Nightly"])
    first = Schedule.objects.get()
    file.unlink()
    look()
    file.write_text(nightly())
    assert (look(), look(), Schedule.objects.get()) == (["Nightly"], ["Nightly"], first)
    file.unlink()
    assert (look(), look()) == (["Nightly"], [])


def test_a_folder_that_is_not_mounted_deletes_nothing(project, declare, look):
    declare(nightly())
    shutil.rmtree(project.home)
    assert look() == look() == ["Nightly"]
    project.home.mkdir()
    assert look() == look() == ["Nightly"]


def test_a_folders_bad_file_is_told_once_and_tried_again(project, declare, look, alerts, page_of, api):
    declare(nightly())
    (project.home / FILE).write_text(nightly("later.hwf"))
    assert look() == look() == look() == ["Nightly"]
    cause = "hopcontrol.yaml, line 3: The project has no file"
    assert cause in page_of(project) and cause in api.get(f"/api/projects/{project.pk}/").json()["problems"][0]
    (project.home / "later.hwf").write_text(saying("here"))
    look()
    assert Schedule.objects.get().file == "later.hwf" and cause not in page_of(project)
    assert [(event, cause in reason) for event, reason in alerts()] == [("trouble", True), ("resolved", False)]


def test_a_slow_look_at_a_folder_undoes_no_later_one(project, declare, monkeypatch):
    def parse_while_it_changes(source):
        monkeypatch.undo()
        declare(nightly("greet.hwf"))
        return configuring.parse(source)

    monkeypatch.setattr(configuring, "parse", parse_while_it_changes)
    declare(nightly())
    assert Schedule.objects.get().file == "greet.hwf"
