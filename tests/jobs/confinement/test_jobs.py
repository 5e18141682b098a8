"""Ordinary jobs of one project reach for their service and for another project."""

import os
import sys
from pathlib import Path

import pytest

from jobs.confinement.entering import means_here
from tests.engine.support import START, action, grid, pipeline, transform, workflow
from tests.jobs.fixtures import serving
from tests.jobs.service import ROOT, eventually
from tests.servers.git import Origin, write_files

pytestmark = pytest.mark.skipif(means_here().landlock < 6, reason="This kernel cannot confine in full")

SETTING = "the setting Confinement of the project"
NORTH, SOUTH = 2, 3


def _files(script):
    lines = {"field": [{"name": "line", "type": "String"}]}
    read = transform("In", "TextFileInput2", file={"name": "${FILE}", "file_required": False}, fields=lines)
    log = transform("Log", "WriteToLog", loglevel="log_level_basic")
    write = transform("Out", "TextFileOutput", file={"name": "${FILE}"})
    return {
        "read.hpl": pipeline(read, log, parameters={"FILE": ""}),
        "write.hpl": pipeline(grid("Rows", ["a"], [["written"]]), write, parameters={"FILE": ""}),
        "shell.hwf": workflow(START, action("Shell", "SHELL", insertScript=True, script=f". {script}")),
    }


@pytest.fixture(scope="module", params=["with mounts", "Landlock alone"])
def site(request, tmp_path_factory):
    """Project 1 is a served folder that holds the data folder. The other two are in git."""
    has_mounts = request.param == "with mounts"
    if has_mounts and not means_here().mounts:
        pytest.skip("This machine allows no mount namespace")
    top = tmp_path_factory.mktemp("site")
    files = _files(top / "elsewhere/script")
    write_files(top, {"user/.ssh/id": "made-up key", "user/.git-credentials": "made-up token", "elsewhere/in": "open"})
    write_files(top / "served", files | {"own.csv": "of the served"})
    path = [ROOT] if has_mounts else [ROOT, Path(__file__).with_name("no_namespaces")]
    environment = {"HOME": str(top / "user"), "PYTHONPATH": os.pathsep.join(map(str, path))}
    with serving(top / "served", ["--project", top / "served"], environment) as service:
        service.ready()
        service.top, service.has_mounts = top, has_mounts
        for name in ("north", "south"):
            origin = Origin(top / "git", name)
            origin.push(files | {"own.csv": f"of the {name}"})
            service.api("POST", "projects/", name=name, repository={"url": origin.url})
        assert shell(service, "echo written by the south > out.csv", SOUTH)["status"] == "completed"
        yield service


def run(site, file, project=NORTH, **parameters):
    job = site.run(file, project=project, parameters={name: str(value) for name, value in parameters.items()})
    return job | {"log": site.log(job["id"])}


def shell(site, script, project=NORTH):
    (site.top / "elsewhere/script").write_text(script)
    return run(site, "shell.hwf", project)


def allowed(site, commands, project=NORTH):
    """Those of the commands that succeed in one job."""
    tries = (f"({each}) >/dev/null 2>&1 && echo allowed {number}." for number, each in enumerate(commands))
    job = shell(site, "\n".join([*tries, "true"]), project)
    assert job["status"] == "completed", job
    return [each for number, each in enumerate(commands) if f"allowed {number}." in job["log"]]


def test_the_service_and_other_projects_are_closed(site):
    data, top = site.data_dir, site.top
    [checkout] = [each for each in data.glob("checkouts/*") if "south" in (each / "own.csv").read_text()]
    files = [data / "secret-key", data / "projects/3/home/out.csv", checkout / "own.csv", top / "served/own.csv"]
    files += [top / "user/.ssh/id", top / "user/.git-credentials", top / "git/south.git/HEAD"]
    files += data.glob("hopcontrol.sqlite3*")
    assert all(map(Path.is_file, files))
    worker = site.role("worker").pid
    commands = [command.format(file) for file in files for command in ("cat {}", ": >> {}", "ln {} hard")]
    commands += [
        *(f"ls {data}/projects | grep 3", f"touch {data}/new", f"mv {top}/user {top}/moved"),
        *("cat ../../../secret-key", f"ln -s {data}/secret-key link; cat link"),
        *(": >> ../.ledger.json", "mv ../home ../moved"),
        *(f": >> {ROOT}/jobs/__init__.py", f": >> {pytest.__file__}"),
        *(f"cat /proc/{worker}/environ", f": < /proc/{worker}/mem", f"cat /proc/{worker}/root{data}/secret-key"),
        f"kill -CONT {worker}",
    ]
    assert allowed(site, commands) == []


def test_another_running_job_is_closed(site):
    site.api("PATCH", "queue/", max_parallel=2)
    told = site.top / "elsewhere/told"
    (site.top / "elsewhere/script").write_text(f"echo $$ $0 > {told}.new; mv {told}.new {told}; exec sleep 60")
    number = site.launch("shell.hwf", project=SOUTH)
    eventually(told.exists)
    pid, script = told.read_text().split()
    assert Path(script).is_file()
    assert allowed(site, [f"cat {script}", f"cat /proc/{pid}/environ", f"kill -CONT {pid}"]) == []
    site.api("POST", f"jobs/{number}/cancel/")
    assert site.ended(number)["status"] == "cancelled"


def test_what_projects_do_goes_on_working(site):
    elsewhere = site.top / "elsewhere"
    commands = [
        *("cat own.csv", "mkdir sub && echo a > sub/a && mv sub/a a", f"cat {elsewhere}/in", f"mv a {elsewhere}"),
        *("f=$(mktemp) && echo a > $f && cat $f && rm $f", "sleep 9 & kill $!", "git init -q repository"),
        f"{sys.executable} -c \"import urllib.request as web; web.urlopen('{site.url}/healthz')\"",
    ]
    assert allowed(site, commands) == commands


def test_a_folder_above_a_closed_one_takes_new_files_or_says_why_not(site):
    new = site.top / "user/new"
    job = run(site, "write.hpl", FILE=new)
    if site.has_mounts:
        assert "written" in run(site, "read.hpl", FILE=new)["log"]
    else:
        assert f"{SETTING}: {new.parent} holds something that is guarded" in job["reason"]


def test_a_served_folder_may_hold_the_data_folder(site):
    writing, reading = "echo a > new.csv && cat new.csv && ls", "cat data/secret-key"
    [worker] = site.api("GET", "workers/")["results"]
    if site.has_mounts:
        assert (allowed(site, [writing, reading], 1), worker["confinement_gaps"]) == ([writing], "")
    else:
        assert allowed(site, [writing], 1) == [writing]
        assert "A served folder holds the data folder" in worker["confinement_gaps"]


def test_a_refusal_names_the_path_and_the_setting(site):
    key, product = site.data_dir / "secret-key", ROOT / "jobs/__init__.py"
    for job, refusal in (
        (run(site, "read.hpl", FILE=key), f"{key} is closed by {SETTING}"),
        (shell(site, f"cat {key}"), f"{key} is closed by {SETTING}"),
        (shell(site, f"{sys.executable} -c \"open('{product}', 'a')\""), f"{product} is kept read-only by {SETTING}"),
    ):
        assert job["status"] == "failed"
        assert refusal in job["reason"] and refusal in job["log"]
        assert key.read_text() not in job["log"]


def test_the_process_that_tests_a_connection_is_confined_too(site):
    database = site.data_dir / "migrated.sqlite3"
    database.touch()
    site.api("POST", f"projects/{NORTH}/connections/", name="own", type="SQLITE", database=str(database))
    answer = site.request("POST", f"/api/projects/{NORTH}/connections/own/test/")
    assert f"{database} is closed by {SETTING}" in answer.data.decode()


def test_with_several_users_jobs_wait_until_an_admin_accepts_a_gap(site):
    site.api("POST", "users/", username="ann", password="correct horse", role="viewer")
    eventually((site.top / "user/.gitconfig").exists)
    if site.has_mounts:
        assert allowed(site, ["echo >> ~/.gitconfig", "git init -q again"]) == ["git init -q again"]
        return
    number = site.launch("write.hpl", project=NORTH, parameters={"FILE": "late"})
    eventually(lambda: "no admin has accepted" in str(site.job(number)))
    assert site.job(number)["status"] == "queued"
    site.api("PATCH", "preferences/", accepts_unconfined_jobs=True)
    assert site.ended(number)["status"] == "completed"
    assert allowed(site, ["echo >> ~/.gitconfig", "git init -q again"]) == ["git init -q again"]


def test_an_admin_narrows_a_project_and_grants_it_paths(site):
    top, shared = site.top, site.data_dir / "projects/2/home"
    write_files(top, {"exports/old": "", "user/.ssh/other": ""})
    readable, writable = ["~/.ssh/id", str(shared), f"{top}/elsewhere/script"], [f"{top}/exports"]
    lists = {"readable_paths": readable, "writable_paths": writable}
    site.api("PATCH", f"projects/{SOUTH}/confinement/", confinement="narrow", **lists)
    granted = ["cat ~/.ssh/id", f"cat {shared}/own.csv", f"touch {top}/exports/new", "touch new", "mktemp"]
    others = ["cat ~/.ssh/other", ": >> ~/.ssh/id", f"touch {shared}/new", f"cat {top}/elsewhere/in"]
    # First, as this job also fills the home that is shared.
    assert allowed(site, ["cat ~/.ssh/id"], NORTH) == []
    assert allowed(site, granted + others, SOUTH) == granted
    assert (
        f"{top}/elsewhere/in is closed by {SETTING}"
        in run(site, "read.hpl", SOUTH, FILE=top / "elsewhere/in")["reason"]
    )
