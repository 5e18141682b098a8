"""From a push to a job, through the running service: git over TLS and SSH, and each host's webhook."""

import hmac
import json
import threading
from base64 import b64encode
from contextlib import ExitStack
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest

from tests.engine.support import START, action, pipeline, transform, workflow
from tests.jobs.projects.support import saying
from tests.jobs.service import Service, eventually
from tests.servers.certificates import make_certificate, make_private_authority
from tests.servers.git import Origin, git_http, running_sshd, serving_http

PUSH = json.dumps({"ref": "refs/heads/trunk", "commits": [{"message": "Größe"}]}, ensure_ascii=False).encode()


def deliveries(secret):
    """What each host sends: the body, and the headers."""

    def signed(body, kind="sha256"):
        return hmac.new(secret.encode(), body, kind).hexdigest()

    def hub(body):
        return {"X-Hub-Signature": f"sha1={signed(body, 'sha1')}", "X-Hub-Signature-256": f"sha256={signed(body)}"}

    form = urlencode({"payload": PUSH}).encode()
    return {
        "GitHub": (form, {"X-GitHub-Event": "push", "Content-Type": "application/x-www-form-urlencoded", **hub(form)}),
        "GitLab": (PUSH, {"X-Gitlab-Event": "Push Hook", "X-Gitlab-Token": secret}),
        "Bitbucket Cloud": (PUSH, {"X-Event-Key": "repo:push", "X-Hub-Signature": f"sha256={signed(PUSH)}"}),
        "Bitbucket DC": (PUSH, {"X-Event-Key": "repo:refs_changed", "x-hub-signature": f"sha256={signed(PUSH)}"}),
        "Forgejo": (PUSH, {f"X-{name}-Signature": signed(PUSH) for name in ("Forgejo", "Gitea", "Gogs")} | hub(PUSH)),
        "Azure DevOps": (PUSH, {"Authorization": "Basic " + b64encode(f"hook:{secret}".encode()).decode()}),
    }


@pytest.fixture(scope="module")
def hosts(tmp_path_factory):
    folder, listeners = tmp_path_factory.mktemp("hosts"), []
    handler = git_http(folder, "the token", lambda request: [listen(request) for listen in listeners])
    with ExitStack() as stack:
        tls = make_private_authority(folder)
        service = Service(folder / "service", ["serve"], {"GIT_SSL_CAINFO": str(folder / "ca.pem")})
        stack.callback(service.stop)
        https, sshd = stack.enter_context(serving_http(handler, tls)), stack.enter_context(running_sshd(folder))
        yield SimpleNamespace(folder=folder, service=service.ready(), https=https, sshd=sshd, listeners=listeners)


class Hosted:
    """A project that only a webhook syncs."""

    def __init__(self, hosts, origin, transport="https"):
        self.service, self.origin = hosts.service, origin
        if transport == "https":
            access = {"url": f"{hosts.https}/{origin.bare.name}", "token": "the token"}
        else:
            access = {"url": f"{hosts.sshd.url}{origin.bare}", "ssh_key": hosts.sshd.key.private}
        added = self.service.api("POST", "projects/", repository={"sync_seconds": 0, **access})
        assert added["commit"], added["repository"]["sync_error"]
        self.id = added["id"]
        self.secret = self.service.api("POST", f"projects/{self.id}/webhook-secret/")["webhook_secret"]

    def deliver(self, host, secret=None):
        body, headers = deliveries(secret or self.secret)[host]
        headers = {"Content-Type": "application/json", **headers}
        return self.service.request("POST", f"/projects/{self.id}/push/", body=body, headers=headers).status

    def wait_for(self, commit):
        eventually(lambda: self.service.api("GET", f"projects/{self.id}/")["commit"] == commit)

    def log_of(self, job):
        assert job["status"] == "completed", self.service.log(job["id"])
        return self.service.log(job["id"])


@pytest.mark.parametrize(
    ("transport", "senders"),
    [("https", ["GitHub", "GitLab", "Azure DevOps"]), ("ssh", ["Bitbucket Cloud", "Bitbucket DC", "Forgejo"])],
)
def test_each_hosts_webhook_ends_in_a_job_on_the_new_commit(hosts, transport, senders):
    origin = Origin(hosts.folder, transport)
    origin.push({})
    project = Hosted(hosts, origin, transport)
    for host in senders:
        commit = origin.push({"main.hwf": saying(f"pushed to {host}")})
        assert (project.deliver(host, "another secret"), project.deliver(host)) == (403, 202)
        project.wait_for(commit)
        job = hosts.service.run("main.hwf", project=project.id)
        assert job["commit"] == commit and f"pushed to {host}" in project.log_of(job)


def test_a_push_that_arrives_during_a_sync_is_not_lost(hosts):
    origin, asked, go_on = Origin(hosts.folder, "busy"), threading.Event(), threading.Event()
    origin.push({})
    project = Hosted(hosts, origin)

    def hold_the_answer(request):
        """The server has found nothing new, and the sync waits to hear that."""
        if request.command == "POST" and not asked.is_set():
            answer = request.answer
            request.answer = lambda *parts: (asked.set(), go_on.wait(30), answer(*parts))

    hosts.listeners.append(hold_the_answer)
    project.deliver("GitHub")
    assert asked.wait(30)
    second = origin.push({"main.hwf": saying("second")})
    assert project.deliver("GitHub") == 202
    go_on.set()
    project.wait_for(second)


def test_a_server_whose_certificate_is_not_trusted_gets_no_token(hosts, tmp_path):
    requests = []
    with serving_http(git_http(hosts.folder, "the token", requests.append), make_certificate(tmp_path)) as server:
        added = hosts.service.api("POST", "projects/", repository={"url": f"{server}/etl.git", "token": "the token"})
    assert "certificate" in added["repository"]["sync_error"] and not requests


def test_a_relaunch_has_its_commits_scripts_and_data_also_from_lfs_and_submodules(hosts):
    origin, library = Origin(hosts.folder, "whole"), Origin(hosts.folder, "library")
    connection = {"name": "rates", "rdbms": {"SQLITE": {"pluginId": "SQLITE", "databaseName": "${PROJECT_HOME}/a.db"}}}
    listed = {"name": "${PROJECT_HOME}/in", "filemask": ".*"}
    main = workflow(
        START,
        action("List", "PIPELINE", filename="${PROJECT_HOME}/list.hpl"),
        action("SQL", "SQL", connection="rates", sqlfromfile="T", sqlfilename="${PROJECT_HOME}/lib/a.sql"),
        action("Script", "SHELL", filename="${PROJECT_HOME}/run.sh"),
    )
    listing = pipeline(
        transform("Names", "GetFileNames", file=listed),
        transform("Say", "WriteToLog", loglevel="log_level_basic", fields={"field": [{"name": "short_filename"}]}),
    )

    def push(age):
        script = f"echo {age} script; cat in/*; grep -ao 'made_by_[a-z]*_sql' a.db | tail -1 >> runs.txt; rm a.db"
        commit = library.push({"a.sql": f"CREATE TABLE made_by_{age}_sql (n int);"})
        origin.add_submodule("lib", "../library.git", commit)
        files = {"in/old.csv": None, f"in/{age}.csv": origin.in_lfs(f"{age} data\n"), "run.sh": script}
        origin.push(
            files | {"main.hwf": main, "list.hpl": listing, "metadata/rdbms/rates.json": json.dumps(connection)}
        )
        (origin.copy / "run.sh").chmod(0o755)
        return origin.push({})

    push("old")
    # Over SSH, a host answers with where its LFS server is, and a login for that.
    login = {"Authorization": "Basic " + b64encode(b"lfs:the token").decode()}
    answer = json.dumps({"href": f"{hosts.https}/whole.git/info/lfs", "header": login})
    (hosts.folder / "git-lfs-authenticate").write_text(f"#!/bin/sh\necho '{answer}'")
    (hosts.folder / "git-lfs-authenticate").chmod(0o755)
    project, service = Hosted(hosts, origin, "ssh"), hosts.service
    service.api("PATCH", "queue/", max_parallel=0)
    overtaken = service.launch("main.hwf", project=project.id)
    push("new")
    service.api("POST", f"projects/{project.id}/sync/")
    latest = service.launch("main.hwf", project=project.id)
    relaunched = service.api("POST", f"jobs/{overtaken}/relaunch/")["id"]
    service.api("PATCH", "queue/", max_parallel=1)
    for number, own, other in ((overtaken, "old", "new"), (latest, "new", "old"), (relaunched, "old", "new")):
        log = project.log_of(service.ended(number))
        for text in ("{}.csv", "{} script", "{} data"):
            assert text.format(own) in log and text.format(other) not in log
    runs = (service.data_dir / f"projects/{project.id}/home/runs.txt").read_text()
    assert runs.split() == ["made_by_old_sql", "made_by_new_sql", "made_by_old_sql"]
