"""What a job sees of tracked files when the home is at another commit than its own."""

import json
import os
import sqlite3
import threading
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from engine.locations import LocalLocation, locate
from engine.locations.view import FileView, file_view, use_file_view
from jobs.homes.view import CommitView
from jobs.models import Job, Project, ProjectSettings
from jobs.process.setup import make_context, make_execution
from jobs.projects.commits import check_out
from jobs.projects.home import update_home
from jobs.projects.specifying import specify, specify_project
from tests.engine.support import START, action, pipeline, transform, workflow
from tests.jobs.projects.support import contents, put_in_service, run_here
from tests.servers.git import write_files

OLD = {"same.csv": "same", "rates.csv": "old", "sql/gone.sql": "old", "shape": "a file", "now": Path("rates.csv")}
NEW = {"same.csv": "same", "rates.csv": "new", "added/a.sql": "new", "shape/b": "a folder", "now": Path("same.csv")}
SEEN = OLD | {"now": "old"}


@pytest.fixture
def job_on(git_project):
    """Starts a job on a new commit. It looks through its view until another's is used."""
    checkouts = {}

    def start(files):
        checkout = check_out(put_in_service(git_project, files))
        checkouts[checkout] = sorted((str(each), each.lstat().st_ctime_ns) for each in checkout.rglob("*"))
        use_file_view(CommitView(specify_project(git_project).pinned_homes()))
        return file_view()

    yield start
    use_file_view(FileView())
    for checkout, before in checkouts.items():
        assert sorted((str(each), each.lstat().st_ctime_ns) for each in checkout.rglob("*")) == before


def seen(home):
    def files(folder):
        for child in folder.children():
            yield from files(child) if child.is_folder() else [child]

    top = LocalLocation(home)
    return {file.relative_to(top): file.read_bytes().decode() for file in files(top)}


def write(place, text, mode="wb"):
    with LocalLocation(place).open(mode) as file:
        file.write(text.encode())


def never(reason):
    raise TimeoutError(reason)


def test_a_job_reads_and_lists_its_own_commit_with_what_jobs_wrote(job_on, advance, home):
    job_on(OLD | {"state": "0"})
    assert seen(home) == SEEN | {"state": "0"}
    advance(NEW | {"state": "1"})
    assert seen(home) == SEEN | {"state": "0"}
    assert " ".join(each.name for each in LocalLocation(home).children()) == "now rates.csv same.csv shape sql state"
    assert LocalLocation(home / "now").is_link() and LocalLocation(home / "sql/gone.sql").size() == 3
    for added in ("added", "added/a.sql", "shape/b"):
        assert not LocalLocation(home / added).exists()
    with pytest.raises(FileNotFoundError, match=str(home / "added/a.sql")):
        LocalLocation(home / "added/a.sql").read_bytes()

    written = {"state": "a job's", "added/out.csv": "a job's"}
    write_files(home, written)
    (home / "same.csv").unlink()
    assert seen(home) == {path: text for path, text in SEEN.items() if path != "same.csv"} | written


def test_a_link_to_a_folder_leads_where_it_did_in_the_jobs_commit(job_on, advance, home):
    years = {"2026/a.csv": "2026", "2027/a.csv": "2027"}
    job_on(years | {"latest": Path("2026"), "plain/a.csv": "plain"})
    advance(years | {"latest": Path("2027"), "plain": Path("2027")})
    write(home / "latest/out.csv", "out")
    assert seen(home / "latest") == {"a.csv": "2026", "out.csv": "out"} == contents(home / "2026")
    assert seen(home / "plain") == {"a.csv": "plain"}


def test_what_it_changes_is_changed_in_the_home_and_lasts(job_on, advance, home, git_project):
    job_on({"log.csv": "old head\n", "in/a.csv": "a", "in/b.csv": "old b", "out/.keep": ""})
    advance({"log.csv": "new head\n", "in/b.csv": "new b", "report.csv": "a sample"})
    write(home / "log.csv", "row\n", "ab")
    write(home / "report.csv", "row\n", "ab")
    LocalLocation(home / "in/a.csv").move_to(LocalLocation(home / "out/a.csv"))
    LocalLocation(home / "in/b.csv").delete()
    written = {"log.csv": "old head\nrow\n", "report.csv": "row\n", "out/a.csv": "a"}
    assert seen(home) == written | {"out/.keep": ""}

    assert update_home(git_project) == ["log.csv", "report.csv"]
    assert contents(home) == written | {"in/b.csv": "new b"}
    assert seen(home) == written | {"out/.keep": ""}


def test_a_program_finds_its_commit_on_disk_and_no_sync_or_other_job_changes_that(job_on, advance, home, git_project):
    old = job_on(OLD)
    new = job_on(NEW)
    with old.all_on_disk(never), old.all_on_disk(never):
        update_home(git_project)
        assert contents(home) == SEEN
        assert seen(home) == NEW | {"now": "same"}
        with pytest.raises(TimeoutError, match="a job on another commit is using its files"), new.all_on_disk(never):
            pass
    with new.all_on_disk(never):
        assert contents(home) == NEW | {"now": "same"}


def defined_as(text):
    paths = ("load.hpl", "sub/Main.HWF", "metadata/rdbms/dwh.json", "project-config.json", "env/prod.json")
    return dict.fromkeys(paths, json.dumps({"description": text}))


def test_programs_do_not_wait_for_each_other_where_only_definitions_differ(job_on, home, git_project):
    ProjectSettings.objects.update_or_create(project=git_project, defaults={"environment_files": ["env/prod.json"]})
    yesterday, today = OLD | defined_as("old") | {"gone.hpl": ""}, OLD | defined_as("new") | {"added.hpl": ""}
    old = job_on(yesterday)
    with old.all_on_disk(never):
        with job_on(today).all_on_disk(never):
            assert contents(home) == today | SEEN
            use_file_view(old)
            assert seen(home) == yesterday | SEEN
            with old.all_on_disk(never):
                assert contents(home) == yesterday | SEEN
        # The home is still held when the later job has gone.
        with pytest.raises(TimeoutError), job_on(today | {"rates.csv": "new"}).all_on_disk(never):
            pass
        assert (home / "rates.csv").read_text() == "old"


@pytest.mark.parametrize("change", [{"rates.csv": "new"}, {"metadata/tables.json": "[]"}, {"now": Path("same.csv")}])
def test_a_program_waits_where_any_other_file_differs_too(job_on, home, change):
    with job_on(OLD | defined_as("old")).all_on_disk(never):
        new = job_on(OLD | defined_as("old") | {"load.hpl": "new"} | change)
        with pytest.raises(TimeoutError), new.all_on_disk(never):
            pass
        assert contents(home) == SEEN | defined_as("old")


STYLESHEET = '<xsl:stylesheet version="2.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"/>'
READING_THE_DISK = {
    "metadata/rdbms/duck.json": json.dumps({"name": "duck", "rdbms": {"DUCKDB": {"databaseName": ":memory:"}}}),
    "duckdb.hpl": pipeline(transform("In", "TableInput", connection="duck", sql="SELECT 1 AS one")),
    "xslt.hwf": workflow(START, action("Style", "XSLT", xmlfilename="a.xsl", xslfilename="a.xsl", outputfilename="b")),
    "a.xsl": STYLESHEET,
}


@pytest.mark.parametrize("file", ["duckdb.hpl", "xslt.hwf"])
def test_a_librarys_wait_for_the_home_is_logged_and_ends_on_a_cancel(job_on, home, git_project, monkeypatch, file):
    def started():
        specification, waiting = specify(Job(project=git_project, file=file, log_level="Basic")), threading.Event()
        context = make_context(specification)
        context.log.listeners.append(lambda line: f"Waiting for {home}" in str(line) and waiting.set())
        execution = make_execution(specification, context)
        execution.start()
        assert waiting.wait(30)
        return execution

    old = job_on(OLD)
    monkeypatch.chdir(home)
    with old.all_on_disk(never):
        job_on(READING_THE_DISK)
        cancelled, patient = started(), started()
        cancelled.stop()
        assert cancelled.wait(30).stopped and not patient.result
    assert patient.wait(30).success
    with old.all_on_disk(never):
        assert (home / "rates.csv").read_text() == "old"


def test_a_relaunch_does_not_bring_back_a_file_that_todays_jobs_have_consumed(job_on, advance, home, git_project):
    old = job_on({"in/b.csv": "old", "state": "0"})
    today = {"in/a.csv": "load once", "in/b.csv": "load once", "state": "1"}
    advance(today)
    write_files(home, {"in/a.csv": None, "in/b.csv": None, "state": "a job's"})
    with old.all_on_disk(never):
        assert contents(home) == {"in/b.csv": "old", "state": "a job's"}
    assert update_home(git_project) == [] and contents(home) == {"state": "a job's"}

    advance({"state": "1"})
    advance(today)
    assert contents(home) == today | {"state": "a job's"}


def test_archives_and_databases_read_the_files_of_its_commit(job_on, advance, home, git_project, tmp_path):
    def reading(kind, database, sql):
        connection = {"name": kind, "rdbms": {kind: {"pluginId": kind, "databaseName": database}}}
        say = transform("Say", "WriteToLog", loglevel="log_level_basic", fields={"field": [{"name": "rate"}]})
        read = pipeline(transform("In", "TableInput", connection=kind, sql=sql), say)
        return {f"metadata/rdbms/{kind}.json": json.dumps(connection), f"{kind}.hpl": read}

    def files(text):
        with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
            archive.writestr("a.txt", text)
        with closing(sqlite3.connect(tmp_path / f"{text}.db")) as database:
            database.execute(f"CREATE TABLE rates AS SELECT '{text}' AS rate")
        return {
            "a.zip": (tmp_path / "a.zip").read_bytes(),
            "a.db": (tmp_path / f"{text}.db").read_bytes(),
            "a.csv": f"rate\n{text}\n",
            **reading("SQLITE", str(home / "a.db"), "SELECT rate FROM rates"),
            **reading("DUCKDB", ":memory:", f"SELECT rate FROM read_csv('{home}/a.csv', header = true)"),
        }

    job_on(files("former"))
    commit = git_project.commit
    advance(files("current"))
    assert locate(f"zip:{home}/a.zip!/a.txt").read_bytes() == b"former"
    for kind in ("SQLITE", "DUCKDB"):
        assert "former" in run_here(Job(project=git_project, commit=commit, file=f"{kind}.hpl", log_level="Basic"))


def test_a_relative_path_finds_it_too_where_the_homes_lie_behind_a_link(job_on, advance, home, settings, monkeypatch):
    (settings.DATA_DIR / "volume").mkdir()
    os.symlink("volume", settings.DATA_DIR / "projects")
    job_on(OLD)
    advance(NEW)
    monkeypatch.chdir(home)
    assert locate("rates.csv").read_bytes() == b"old"


def test_a_parents_files_stay_those_of_the_commit_that_the_job_started_with(job_on, advance, home, monkeypatch):
    job_on(OLD)
    child = Project.objects.create(name="child")
    put_in_service(child, {"project-config.json": '{"parentProjectName": "etl"}'})
    monkeypatch.chdir(home)
    use_file_view(CommitView(specify_project(child).pinned_homes()))
    advance(NEW)
    assert seen(home) == SEEN
