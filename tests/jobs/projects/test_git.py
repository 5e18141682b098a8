import socket
from contextlib import suppress
from functools import partial
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler

import psutil
import pytest

from jobs import limits
from jobs.errors import Refused
from jobs.models import Repository
from jobs.projects.clones import Clone
from jobs.projects.git import connect, scratch_folder
from jobs.projects.repositories import add_project, change_project
from jobs.projects.syncing import sync
from tests.jobs.projects.support import contents
from tests.jobs.support import someone
from tests.servers.git import git_http, make_ssh_key, running_sshd, serving_http

TOKEN = "glpat-$(id) 'quoted' %s\\n"


def tip(**fields):
    with connect(Repository(**fields)) as remote:
        return remote.tip()


def test_the_default_branch_is_followed_unless_another_is_named(origin):
    with pytest.raises(Refused, match="no commit yet"):
        tip(url=origin.url)
    first = origin.push({})
    origin.git("switch", "--create", "release/1")
    second = origin.push({}, "Second")
    assert tip(url=origin.url) == ("trunk", first)
    assert tip(url=origin.url, branch="release/1") == ("release/1", second)
    with pytest.raises(Refused, match="no branch 'main'. It has: release/1, trunk"):
        tip(url=origin.url, branch="main")


def test_the_only_branch_stands_in_for_a_default_that_was_never_pushed(origin):
    origin.git("switch", "--create", "main")
    commit = origin.push({})
    assert tip(url=origin.url) == ("main", commit)


def test_a_token_reaches_the_server_and_no_command_line_or_file(origin, tmp_path, monkeypatch):
    commit, command_lines = origin.push({"a.txt": "a"}), []
    (tmp_path / "gitconfig").write_text(f"[credential]\nhelper = store --file {tmp_path}/stored\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))

    def look_at_processes(request):
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                command_lines.append(" ".join(process.cmdline()))

    with serving_http(git_http(tmp_path, TOKEN, look_at_processes)) as server:
        with connect(Repository(url=f"{server}/etl.git", token=TOKEN)) as remote:
            assert Clone.fetch(remote, "trunk").hash == commit
            assert not [file for file in tmp_path.rglob("*") if file.is_file() and b"glpat" in file.read_bytes()]
        with pytest.raises(Refused, match="refused the token"):
            tip(url=f"{server}/etl.git", token="wrong")
        with pytest.raises(Refused, match="give a token"):
            tip(url=f"{server}/etl.git")
    assert any("clone" in line for line in command_lines) and not any("glpat" in line for line in command_lines)
    assert not list(scratch_folder().iterdir())


def test_a_token_does_not_follow_a_redirect_to_another_server(origin, tmp_path):
    logins = []
    with serving_http(
        git_http(tmp_path, TOKEN, lambda request: logins.append(request.headers["Authorization"]))
    ) as other:

        class Redirect(BaseHTTPRequestHandler):
            def do_GET(self):
                self.wfile.write(f"HTTP/1.0 302 Found\r\nLocation: {other}{self.path}\r\n\r\n".encode())

        with serving_http(Redirect) as server, pytest.raises(Refused):
            tip(url=f"{server}/etl.git", token=TOKEN)
    assert set(logins) == {None}


def test_a_repository_served_as_plain_files_is_cloned_with_its_line_ends(origin, tmp_path):
    origin.push({".gitattributes": "*.csv text eol=crlf\n", "a.csv": "a\n"})
    origin.git("-C", origin.bare, "update-server-info")
    with (
        serving_http(partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server,
        connect(Repository(url=f"{server}/etl.git")) as remote,
    ):
        assert (remote.clone(remote.tip()[0]) / "a.csv").read_bytes() == b"a\r\n"


def test_ssh_takes_the_key_trusts_the_first_host_key_and_refuses_another(db, origin, tmp_path, settings):
    commit, stranger = origin.push({}), make_ssh_key(tmp_path / "stranger")
    with running_sshd(tmp_path) as server:
        project = add_project(url=f"{server.url}{origin.bare}", ssh_key=stranger.private, by=someone())
        assert sync(project) == "The server refused the SSH key"
        assert server.host_key.public.split()[1] in project.repository.host_keys
        change_project(project, ssh_key=server.key.private, by=someone())
        assert (sync(project), project.commit) == ("", commit)
        change_project(project, host_keys=f"[127.0.0.1]:{server.port} {stranger.public}", by=someone())
        assert "host key is not the one on record" in sync(project)
    assert "PRIVATE KEY" not in str(contents(settings.DATA_DIR))


@pytest.mark.parametrize("scheme", ["http", "ssh", "git"])
def test_a_remote_that_hangs_times_out_and_leaves_no_process(scheme, monkeypatch):
    monkeypatch.setattr(limits, "GIT_ANSWER_SECONDS", 0.7)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        with pytest.raises(Refused, match="did not answer within 0.7 s"):
            tip(url=f"{scheme}://127.0.0.1:{silent.getsockname()[1]}/etl.git")
        silent.settimeout(5)
        with silent.accept()[0] as client:
            client.settimeout(5)
            while client.recv(2**16):  # Ends only once the process that connected is gone.
                pass
