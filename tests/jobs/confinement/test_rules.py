"""Which paths are closed to a project, who changes that, and what the service reads on a job's behalf."""

import os
import socket
from pathlib import Path

import pytest
from django.utils import timezone

from engine.errors import HopError
from engine.locations import LocalLocation
from jobs.confinement.refusals import refusal_in
from jobs.confinement.rules import Access, Confinement, Means
from jobs.models import AuditEntry, Preferences, Project, ProjectSettings, Worker, WrittenFile
from jobs.outputs.finding import Files, State
from jobs.process.specification import open_project
from jobs.projects import catalog, confining
from jobs.projects.configuring import configure_folder
from jobs.projects.specifying import specify_project
from jobs.worker import confinement as of_a_worker
from tests.jobs.projects.support import put_in_service
from tests.servers.git import write_files


@pytest.fixture(autouse=True)
def user_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    write_files(tmp_path, {"user/.ssh/id": "made-up key"})
    monkeypatch.setattr(catalog, "refresh", lambda *_, **__: None)


def in_git(name, files=(), **fields):
    project = Project.with_branches.create(name=name, **fields)
    put_in_service(project, {"of": name, **dict(files)})
    return project


def access(project, *paths):
    confinement = specify_project(project).confinement
    return [confinement.access_to(os.path.realpath(path)) for path in paths]


def test_a_parent_is_readable_and_a_branch_is_apart_from_its_project(db):
    parent, child = in_git("base"), in_git("child", {"project-config.json": '{"parentProjectName": "base"}'})
    branch = in_git("idea", trunk=child)
    assert access(child, child.home, parent.home, branch.home) == [Access.WRITE, Access.READ, Access.NONE]
    assert access(branch, branch.home, child.home) == [Access.WRITE, Access.NONE]
    assert access(parent, child.home) == [Access.NONE]


def test_what_lies_outside_the_data_folder_is_closed_too(project, tmp_path, settings, monkeypatch):
    write_files(tmp_path, {"theirs.json": "{}", "db/service.db": "", "db/service.db-wal": "", "db/other.db": ""})
    other, lent = in_git("other"), project.home / "trivial.hpl"
    ProjectSettings.objects.create(project=other, environment_files=[f"{tmp_path}/theirs.json", str(lent)])
    assert access(project, lent) == [Access.WRITE]
    database = {"ENGINE": "django.db.backends.sqlite3", "NAME": tmp_path / "db/service.db"}
    monkeypatch.setattr(confining.settings, "DATABASES", {"default": database})
    files = [tmp_path / f"db/service.db{ending}" for ending in ("", "-wal", "-journal")]
    assert set(access(project, tmp_path / "theirs.json", *files)) == {Access.NONE}
    assert access(other, tmp_path / "theirs.json", tmp_path / "db/other.db") == [Access.WRITE, Access.WRITE]
    assert access(other, project.home, lent) == [Access.NONE, Access.READ]


def test_a_link_in_place_of_a_listed_path_opens_nothing(project, tmp_path, settings):
    (tmp_path / "exports").symlink_to(settings.DATA_DIR)
    ProjectSettings.objects.create(project=project, writable_paths=[f"{tmp_path}/exports"])
    assert access(project, settings.DATA_DIR) == [Access.NONE]


def test_a_data_folder_may_be_the_users_home(project, settings, tmp_path, api):
    settings.DATA_DIR = home = tmp_path / "user"
    write_files(home, {".aws/credentials": "", "secret-key": ""})
    assert api.patch(f"/api/projects/{project.pk}/confinement/", {"readable_paths": ["~/.ssh/id"]}).status_code == 200
    paths = (".aws/credentials", ".ssh/id", ".ssh/other", "secret-key")
    assert access(project, *(home / path for path in paths)) == [Access.WRITE, Access.READ, Access.NONE, Access.NONE]


def test_the_web_server_reads_nothing_closed_on_a_projects_behalf(project, make_job, tmp_path):
    other = in_git("other")
    theirs = specify_project(other).home / "of"
    (project.home / "link.hpl").symlink_to(theirs)
    with pytest.raises(HopError, match=f"link.hpl, which leads to {theirs}, is closed"):
        open_project(specify_project(project)).source.read(LocalLocation(project.home / "link.hpl"))
    assert "is closed" in catalog.find_file(project, "link.hpl").problems[0]
    (project.home / "hopcontrol.yaml").symlink_to(theirs)
    assert "is closed" in configure_folder(project, timezone.now())
    job = make_job()
    for path in (theirs, tmp_path / "user/.ssh/id", Path(f"/proc/{os.getpid()}/environ")):
        facts = {"size": path.stat().st_size, "modified_ns": path.stat().st_mtime_ns, "host": socket.gethostname()}
        assert Files(job).state_of(WrittenFile(job=job, path=str(path), **facts)) == State.WITHHELD


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("cat: '/closed/a b': No such file or directory", "/closed/a b is closed"),
        ("/closed/hop1/shell: line 1: /kept/a: Read-only file system", "/kept/a is kept read-only"),
        ("PermissionError: [Errno 13] Permission denied: '/closed/a'", "/closed/a is closed"),
        ("/closed/hop1/shell: line 1: /open/a: No such file or directory", ""),
        ("cat: /kept/a: No such file or directory", ""),
        ("Read /closed/a", ""),
    ],
)
def test_only_what_the_confinement_refused_is_put_down_to_it(text, named):
    confinement = Confinement({"/": Access.WRITE, "/closed": Access.NONE, "/kept": Access.READ}, Means(6, True))
    assert refusal_in(text, confinement).partition(" by the setting")[0] == named


def test_the_form_saves_once_and_refuses_bad_paths(admin_client, project, settings):
    address = f"/projects/{project.pk}/confinement/"
    version = admin_client.get(address).context["form"]["version"].value()

    def post(**fields):
        return admin_client.post(
            address, {"confinement": "narrow", "version": version, **fields}, HTTP_HX_REQUEST="true"
        )

    assert "must start with /" in post(readable_paths="data/in").text
    assert "own data" in post(writable_paths=f"{settings.DATA_DIR}/projects/..").text
    assert post(readable_paths=" ~/.ssh/id\r\n\r\n/data/in/\r\n").status_code == 204
    assert "Nothing was saved" in post(readable_paths="/other").text
    stored = ProjectSettings.of(project)
    assert (stored.confinement, stored.readable_paths) == ("narrow", ["~/.ssh/id", "/data/in"])
    assert AuditEntry.objects.filter(action="project.confinement").count() == 1


@pytest.mark.parametrize(("version", "said"), [(0, "Jobs are not confined"), (4, "Jobs can signal")])
def test_the_workers_page_tells_of_an_old_kernel_and_an_admin_accepts_it(
    admin_client, django_user_model, monkeypatch, version, said
):
    monkeypatch.setattr(of_a_worker, "means_here", lambda: Means(version, True))
    gaps = of_a_worker.confinement_gaps()
    Worker.objects.create(name="old", confinement_gaps=gaps)
    assert said in admin_client.get("/workers/").text
    assert not of_a_worker.awaits_acceptance(gaps)
    django_user_model.objects.create_user("ann")
    assert of_a_worker.awaits_acceptance(gaps)
    admin_client.post("/workers/unconfined/", {"accepts": "yes"})
    assert Preferences.load().accepts_unconfined_jobs and not of_a_worker.awaits_acceptance(gaps)
