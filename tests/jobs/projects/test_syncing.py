import hmac
import os
import socket
import threading
from base64 import b64encode
from datetime import timedelta

import pytest
from django.utils import timezone

from jobs.errors import Refused
from jobs.models import Inspection, Project, Repository
from jobs.projects.repositories import add_project, change_project, renew_webhook_secret, serve_repository
from jobs.projects.supplying import change_settings
from jobs.projects.syncing import start_due_syncs, sync
from tests.jobs.projects.support import run_here, saying
from tests.jobs.service import eventually
from tests.jobs.support import launch, relaunch, someone
from tests.servers.git import git_http, serving_http


def test_after_a_force_push_a_machine_with_an_empty_disk_relaunches_on_either_commit(
    origin, git_project, settings, tmp_path
):
    first = origin.push({"main.hwf": saying("first")})
    sync(git_project)
    job = launch("main.hwf")
    second = origin.push({"main.hwf": saying("second")}, force=True)
    sync(git_project)
    origin.bare.rename(tmp_path / "out of reach")
    settings.DATA_DIR = tmp_path / "another machine"
    settings.DATA_DIR.mkdir()

    job.refresh_from_db()
    same, latest = (relaunch(job, latest=latest) for latest in (False, True))
    assert (same.commit, latest.commit) == (first, second)
    assert "first" in run_here(same) and "second" in run_here(latest)


def test_a_failed_sync_says_why_and_leaves_the_last_good_commit_in_service(origin, git_project, api, admin_client):
    good = origin.push({"main.hwf": saying("good")})
    address = f"/api/projects/{git_project.pk}/"
    assert api.post(f"{address}sync/").json()["commit"] == good
    origin.push({"main.hwf": None, "project-config.json": "<<<<<<< HEAD"})

    failed = api.post(f"{address}sync/")
    assert failed.status_code == 409 and "project-config.json" in failed.json()["detail"]
    project = api.get(address).json()
    assert project["commit"] == good and "No job could run on commit" in project["repository"]["sync_error"]
    assert "The last sync of etl failed" in admin_client.get("/").text
    assert "good" in run_here(launch("main.hwf"))

    origin.git("push", "--force", origin.bare, f"{good}:trunk")
    assert sync(git_project) == "" and not git_project.repository.sync_error


def test_a_nested_project_is_found_once_and_its_home_then_stays(origin, git_project):
    files = {
        "hop/project-config.json": "{}",
        "hop/flows/main.hwf": saying("in ${STAGE}"),
        "hop/run.sh": "",
        "x.hpl": "",
    }
    origin.push(files | {"config/prod.json": '{"variables": [{"name": "STAGE", "value": "production"}]}'})
    (origin.copy / "hop/run.sh").chmod(0o755)
    origin.push({})
    sync(git_project)
    assert git_project.repository.folder == "hop"
    [environment_file] = Inspection.of(git_project).environment_files
    change_settings(git_project, environment_files=[environment_file], by=someone())
    assert "in production" in run_here(launch("flows/main.hwf"))
    assert os.access(git_project.home / "run.sh", os.X_OK)

    origin.git("mv", "hop", "moved")
    origin.push({})
    assert "has no folder 'hop'" in sync(git_project)


def test_several_projects_of_one_repository_are_told_apart_by_their_folders(origin, git_project):
    origin.push(
        {
            f"{name}/{file}": text
            for name in "ab"
            for file, text in {"project-config.json": "{}", "main.hwf": saying(f"in {name}")}.items()
        }
    )
    sync(git_project)
    assert "has projects in a, b" in git_project.commits.get().notices[0]
    other = add_project(url=origin.url, folder="/b/", by=someone())
    sync(other)
    assert "in b" in run_here(launch("main.hwf", project=other))
    assert [file.path for file in git_project.files.all()] == ["a/main.hwf", "b/main.hwf"]


def test_serving_a_url_again_keeps_its_project_and_a_wrong_one_leaves_none(db, origin):
    with pytest.raises(Refused, match="does not appear to be a git repository"):
        serve_repository(f"{origin.url}-mistyped")
    assert not Project.objects.exists()
    project = add_project(url=origin.url, by=someone())
    assert serve_repository(origin.url) == project
    assert Repository.objects.get().next_sync_at <= timezone.now()


def test_the_timer_syncs_one_project_while_anothers_remote_hangs(transactional_db, origin):
    commit = origin.push({})
    with socket.create_server(("127.0.0.1", 0)) as silent:
        hanging = add_project(url=f"http://127.0.0.1:{silent.getsockname()[1]}/etl.git", by=someone())
        project = add_project(url=origin.url, by=someone())
        add_project(url=origin.url, sync_seconds=0, by=someone())
        assert not start_due_syncs(timezone.now())
        threads = start_due_syncs(timezone.now() + timedelta(seconds=61))
        eventually(lambda: Project.objects.filter(pk=project.pk, commit=commit).exists())
        assert len(threads) == 2 and any(thread.is_alive() for thread in threads)
    for thread in threads:
        thread.join()
    assert "unable to access" in Repository.objects.get(project=hanging).sync_error


def test_a_slow_sync_of_the_old_url_does_not_undo_that_of_the_new(transactional_db, origin, tmp_path):
    commit, asked, go_on = origin.push({}), threading.Event(), threading.Event()
    with serving_http(git_http(tmp_path, "a token", lambda request: asked.set() or go_on.wait())) as server:
        project = add_project(url=f"{server}/etl.git", by=someone())
        [slow] = start_due_syncs(timezone.now() + timedelta(seconds=61))
        asked.wait()
        change_project(project, url=origin.url, by=someone())
        sync(project)
        go_on.set()
        slow.join()
    assert Repository.objects.values_list("project__commit", "sync_error").get() == (commit, "")


@pytest.mark.parametrize(
    ("header", "form"),
    [
        ("X-Hub-Signature-256", "sha256={signature}"),
        ("X-Hub-Signature", "sha256={signature}"),
        ("Authorization", "Basic {login}"),
        ("X-Gitea-Signature", "{signature}"),
        ("X-Gitlab-Token", "{secret}"),
    ],
)
def test_a_webhook_starts_a_sync_only_if_it_is_signed(transactional_db, origin, client, header, form):
    project, body = add_project(url=origin.url, sync_seconds=0, by=someone()), b'{"commits": "%s"}' % (b"x" * 3 * 2**20)
    client.handler.enforce_csrf_checks = True

    def deliver(secret):
        signature, login = hmac.new(secret.encode(), body, "sha256"), b64encode(f"azure:{secret}".encode())
        value = form.format(secret=secret, signature=signature.hexdigest(), login=login.decode())
        return client.post(f"/projects/{project.pk}/push/", body, "application/json", headers={header: value})

    assert deliver("").status_code == 403
    secret = renew_webhook_secret(project, by=someone())
    assert deliver("wröng").status_code == 403 and not Repository.objects.get().next_sync_at
    assert deliver(secret).status_code == 202
    eventually(lambda: "sync" not in [thread.name for thread in threading.enumerate()])
    assert Repository.objects.get().sync_error == "The repository has no commit yet"
