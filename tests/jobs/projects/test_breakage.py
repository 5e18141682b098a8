"""A job runs on the settings that it was meant to have or not at all, and what a change broke is told."""

import json

import pytest

from engine.errors import HopError
from jobs.errors import Refused
from jobs.models import Alert, Inspection, Job, Preferences, Repository, Schedule
from jobs.projects.broken_schedules import alert_about_schedules, why_schedules_cannot_run
from jobs.projects.catalog import refresh_changed, serve_folder
from jobs.projects.syncing import sync
from tests.engine.support import START, action, pipeline, transform, workflow
from tests.jobs.projects.support import run_here, saying
from tests.jobs.support import HTMX, launch, relaunch
from tests.servers.git import write_files

CONFIGURATIONS = "metadata/workflow-run-configuration"
MARKED = "<<<<<<< HEAD\n" + saying("ours")


def listing(**values):
    return [{"name": name, "value": value} for name, value in values.items()]


def environment(**values):
    return json.dumps({"variables": listing(**values)})


def configuration(**values):
    return json.dumps({"configurationVariables": listing(**values)})


def connection(**fields):
    return json.dumps({"rdbms": {"POSTGRESQL": {"hostname": "127.0.0.1", **fields}}})


@pytest.fixture
def alerts(db):
    """Returns the alerts that are new since it was last called."""
    preferences, seen = Preferences.load(), []
    preferences.alert_emails = "ops@example.org"
    preferences.save()

    def new():
        fresh = list(Alert.objects.exclude(pk__in=seen).order_by("pk"))
        seen.extend(alert.pk for alert in fresh)
        return [(alert.event, alert.message["reason"]) for alert in fresh]

    return new


def schedule(api, name, file, **fields):
    reply = api.post("/api/schedules/", {"name": name, "file": file, "cron": "0 2 29 2 *", **fields})
    assert reply.status_code == 201, reply.text
    return f"/api/schedules/{reply.json()['id']}/"


def test_a_renamed_environment_file_fails_the_sync_until_its_new_name_is_chosen(origin, git_project, api, alerts):
    address, production = f"/api/projects/{git_project.pk}/", environment(STAGE="production")
    good = origin.push({"main.hwf": saying("in ${STAGE}"), "env/prod.json": production})
    sync(git_project)
    for path, cause in [
        (f"{git_project.home}-gone/prod.json", "-gone/prod.json does not exist"),
        ("C:\\etl\\prod.json", "is no path of the service's machine"),
        ("env/prdo.json", "env/prdo.json does not exist"),
        ("main.hwf", "is not valid JSON"),
    ]:
        reply = api.patch(f"{address}settings/", {"environment_file": path})
        assert reply.status_code == 400 and cause in reply.text
    api.patch(f"{address}settings/", {"environment_file": "env/prod.json"})

    renamed = origin.push({"env/prod.json": None, "env/live.json": production})
    for _ in range(2):
        failed = api.post(f"{address}sync/")
        assert failed.status_code == 409 and "env/prod.json does not exist" in failed.text
    [(event, reason)] = alerts()
    assert event == "trouble" and "env/prod.json does not exist" in reason
    old = launch("main.hwf")
    assert old.commit == good and "in production" in run_here(old)

    assert api.patch(f"{address}settings/", {"environment_file": "env/live.json"}).status_code == 200
    assert Repository.objects.values_list("project__commit", "sync_error").get() == (renamed, "")
    assert [event for event, _ in alerts()] == ["resolved"]
    assert "in production" in run_here(launch("main.hwf"))
    with pytest.raises(HopError, match=r"The environment file .*env/live.json does not exist"):
        run_here(relaunch(old))


def test_what_a_commit_breaks_is_told_once_and_so_is_its_mending(origin, git_project, api, admin_client, alerts):
    address, page = f"/api/projects/{git_project.pk}/", f"/projects/{git_project.pk}/"
    files = {
        **{f"{name}.hwf": saying(name) for name in ("marked", "moved", "fine", "called")},
        "caller.hwf": workflow(START, action("Call", "WORKFLOW", filename="${PROJECT_HOME}/called.hwf")),
        f"{CONFIGURATIONS}/big.json": configuration(),
        f"{CONFIGURATIONS}/kept.json": configuration(),
        f"{CONFIGURATIONS}/local.json": configuration(STAGE="production"),
    }
    good = origin.push(files)
    sync(git_project)
    for path, more in (("jobs", {}), ("schedules", {"name": "x", "cron": "0 2 * * *"})):
        reply = api.post(f"/api/{path}/", {"file": "fine.hwf", "run_configuration": "bgi", **more})
        assert (
            reply.status_code == 400 and "no workflow run configuration named 'bgi'. It has: local, big" in reply.text
        )
    names = ("caller", "fine", "marked", "moved")
    rows = {name: schedule(api, name, f"{name}.hwf", run_configuration="kept") for name in names}
    rows["big"] = schedule(api, "big", "fine.hwf", run_configuration="big")
    rows["local"] = schedule(api, "local", "fine.hwf")
    assert api.patch(rows["fine"], {"run_configuration": "bgi"}).status_code == 400

    origin.push({f"{CONFIGURATIONS}/local.json": "{ bad"})
    assert "local.json is not valid JSON" in sync(git_project) and git_project.commit == good
    assert len(alerts()) == 1

    gone = dict.fromkeys(["moved.hwf", f"{CONFIGURATIONS}/big.json", f"{CONFIGURATIONS}/local.json"])
    origin.push(gone | {"marked.hwf": MARKED, "called.hwf": MARKED, "elsewhere.hwf": saying("moved")})
    causes = {
        "big": "no workflow run configuration named 'big'",
        "caller": "called.hwf is not well-formed",
        "local": "no workflow run configuration named 'local'",
        "marked": "is not well-formed",
        "moved": "no file 'moved.hwf'",
    }
    problems = api.post(f"{address}sync/").json()["problems"]
    for problem, (name, cause) in zip(problems, causes.items(), strict=True):
        assert f"'{name}' is broken" in problem and cause in problem and cause in api.get(rows[name]).json()["problem"]
    assert api.get(rows["fine"]).json()["problem"] == ""
    assert sorted(event for event, _ in alerts()) == ["resolved", *["trouble"] * 5]
    assert "The schedule 'big' is broken" in admin_client.post(f"{page}sync/", headers=HTMX).json()["detail"]
    for text in (admin_client.get(page).text, admin_client.get("/projects/").text):
        assert "5 broken schedules" in text and "Synced" not in text
    for name in ("big", "local"):
        with pytest.raises(Refused, match=f"named '{name}'"):
            run_here(Job.objects.get(pk=api.post(f"{rows[name]}run/").json()["id"]))

    api.patch(rows["moved"], {"file": "elsewhere.hwf"})
    refresh_changed()
    assert [event for event, _ in alerts()] == ["resolved"]
    origin.push(files)
    assert api.post(f"{address}sync/").json()["problems"] == []
    assert [event for event, _ in alerts()] == ["resolved"] * 4


def test_a_served_folder_that_loses_its_environment_file_runs_no_job(tmp_path, api, admin_client, alerts):
    write_files(tmp_path / "etl", {"main.hwf": saying("in ${STAGE}"), "prod.json": environment(STAGE="production")})
    project = serve_folder(tmp_path / "etl")
    api.patch(f"/api/projects/{project.pk}/settings/", {"environment_file": "prod.json"})
    schedule(api, "nightly", "main.hwf")
    (project.home / "prod.json").rename(project.home / "live.json")
    with pytest.raises(HopError, match=r"The environment file .*prod.json does not exist"):
        run_here(launch("main.hwf"))
    refresh_changed()
    assert alerts() == [("trouble", "No job can run: The environment file ${PROJECT_HOME}/prod.json does not exist")]
    assert "Cannot run" in admin_client.get("/projects/").text
    (project.home / "live.json").rename(project.home / "prod.json")
    refresh_changed()
    assert [event for event, _ in alerts()] == ["resolved"]


def test_unset_variables_and_foreign_paths_are_obstacles_until_they_are_really_cured(
    tmp_path, api, django_assert_num_queries
):
    def reading(name, **info):
        return pipeline(transform("In", "TableInput", connection=name, sql="SELECT 1"), **info)

    files = {
        "metadata/rdbms/dwh.json": connection(password="${DB_PASSWORD}"),
        "metadata/rdbms/own.json": connection(password="${OWN_PASSWORD}", port="${OWN_PORT}"),
        "load.hpl": reading("dwh"),
        "declares.hpl": reading("own", parameters={"OWN_PASSWORD": "", "OWN_PORT": "", "OUT": ""}),
        "out.hpl": pipeline(transform("Out", "TextFileOutput", file={"name": "${OUT}/a"})),
        "csv.hpl": pipeline(
            transform("In", "CSVInput", filename="C:\\etl\\data\\customers.csv"),
            transform("Out", "TextFileOutput", file={"name": "C:\\etl\\reports\\all"}),
        ),
        "data/customers.csv": "name\n",
    }
    write_files(tmp_path / "etl", files)
    project = serve_folder(tmp_path / "etl")
    address = f"/api/projects/{project.pk}/"

    def obstacles_with(**settings):
        assert api.patch(f"{address}settings/", settings).status_code == 200
        found = api.get(f"{address}findings/").json()["obstacles"]
        return {each["subject"]: (each["blocks"], each["files"]) for each in found}

    all_three = {"DB_PASSWORD": (True, ["load.hpl"]), "C:\\etl\\": (True, ["csv.hpl"]), "OUT": (False, ["out.hpl"])}
    assert obstacles_with(variables={"OTHER": "x"}) == all_three
    wrong = {"C:\\etl\\data\\": "${PROJECT_HOME}/", "C:\\etl\\reports\\": "${PROJECT_HOME}/"}
    assert obstacles_with(variables={"OUT": ""}, secrets={"DB_PASSWORD": ""}, path_prefixes=wrong) == all_three
    assert (
        "is remapped to ${PROJECT_HOME}/customers.csv, which does not" in project.files.get(path="csv.hpl").problems[0]
    )

    schedule(api, "lacks it", "load.hpl")
    schedule(api, "gives it", "load.hpl", parameters={"DB_PASSWORD": "hunter22"})
    schedules = list(project.schedules.select_related("project").order_by("pk"))
    with django_assert_num_queries(3):
        assert list(why_schedules_cannot_run(schedules)) == [schedules[0].pk]

    right = {"C:\\etl\\": "${PROJECT_HOME}/"}
    assert obstacles_with(variables={"OUT": "out"}, secrets={"DB_PASSWORD": "hunter22"}, path_prefixes=right) == {}


def test_many_schedules_that_break_at_once_are_told_of_in_turns(project, alerts):
    Inspection.objects.get_or_create(project=project)
    Schedule.objects.bulk_create(Schedule(project=project, name=n, file="gone.hpl", cron="@daily") for n in range(101))
    told = []
    for _ in range(3):
        alert_about_schedules(project)
        told.append(len(alerts()))
    assert told == [100, 1, 0]
