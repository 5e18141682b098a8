"""Saving to real repositories."""

from pathlib import Path

import pytest

from jobs.confinement.entering import means_here
from jobs.drafts import destinations, saving
from jobs.drafts.opening import new_draft, open_draft
from jobs.drafts.saving import Conflict, save, take_in
from jobs.errors import Forbidden, Refused
from jobs.models import Draft
from jobs.projects.git import connect
from jobs.projects.repositories import add_project, change_project, serve_repository
from tests.jobs.drafts.support import BOTH, FILE, MINE, THEIRS, edited, never
from tests.jobs.projects.support import put_in_service
from tests.servers.git import Origin, git_http, running_sshd, serving_http


@pytest.fixture(autouse=True)
def own_data_folder(settings, tmp_path):
    settings.DATA_DIR = tmp_path / "data"
    settings.DATA_DIR.mkdir()


@pytest.fixture
def origin(tmp_path):
    return Origin(tmp_path)


@pytest.fixture
def server(origin, tmp_path):
    origin.git("-C", origin.bare, "config", "http.receivepack", "true")
    with serving_http(git_http(tmp_path, "t0ken")) as url:
        yield url


@pytest.fixture
def draft_in(make_user, unchecked):
    """A changed draft of a.hpl, in a new project with such a repository."""

    def start(**repository):
        project = add_project(by="setup", **repository)
        put_in_service(project, {"a.hpl": FILE})
        return edited(open_draft(project, "a.hpl", make_user("developer", f"ann{project.pk}", project)))

    return start


def saved(draft, **options):
    return save(draft, draft.version, by=draft.user, **options)


def committed(origin, what):
    return origin.git("-C", origin.bare, "show", what).encode()


def test_the_first_file_of_an_empty_repository_is_in_service_once_it_is_saved(origin, make_user):
    project = serve_repository(origin.url)
    draft = new_draft(project, "first", "workflow", make_user("developer", "ann"))
    assert saved(draft).startswith("Saved first.hwf on trunk, as commit ")
    assert origin.git("-C", origin.bare, "log", "--format=%an %cn %s", "trunk") == "ann ann Add first.hwf"
    assert [(file.path, file.problems) for file in project.files.all()] == [("first.hwf", [])]


def test_a_push_that_comes_in_between_is_kept(origin, server, draft_in, monkeypatch):
    origin.push({"etl/a.hpl": FILE})
    draft = draft_in(url=f"{server}/etl.git", token="t0ken", folder="etl")
    rivals, push = [{"etl/a.hpl": THEIRS}, {"other.txt": "x"}], destinations.push

    def push_second(*arguments):
        if rivals:
            origin.push(rivals.pop())
        push(*arguments)

    monkeypatch.setattr(destinations, "push", push_second)
    monkeypatch.setattr(saving, "_RETRY_SECONDS", 0)
    with pytest.raises(Conflict):
        saved(draft)
    take_in(draft, draft.version, ask=never)
    saved(draft, message="-Mend it")
    assert (committed(origin, "trunk:etl/a.hpl"), committed(origin, "trunk:other.txt")) == (BOTH.strip(), b"x")


def test_a_draft_stays_on_its_branch_and_reaches_no_other_projects(origin, server, draft_in):
    origin.push({"a.hpl": FILE})
    origin.git("push", origin.bare, "HEAD:production")
    draft = draft_in(url=f"{server}/etl.git", token="t0ken")
    add_project("production", url=f"{server}/etl", branch="production", by="setup")
    with pytest.raises(Forbidden, match="Another project"):
        saved(draft, branch="production")
    saved(draft, branch="mend")
    draft = open_draft(draft.project, "a.hpl", draft.user)
    assert (draft.branch, draft.content, draft.is_changed) == ("mend", MINE, False)
    assert committed(origin, "trunk:a.hpl") == FILE.strip()
    saved(edited(draft, BOTH))
    assert (committed(origin, "mend:a.hpl"), committed(origin, "trunk:a.hpl")) == (MINE.strip(), BOTH.strip())
    assert not draft.branch


def test_a_new_branch_does_not_unsettle_a_repository_without_a_default_and_line_ends_stay(origin, server, draft_in):
    origin.git("switch", "--create", "main")
    origin.push({"a.hpl": FILE + b"\n", ".gitattributes": "* text eol=crlf"})
    draft = draft_in(url=f"{server}/etl.git", token="t0ken")
    draft.project.commits.update(branch="main")
    Draft.objects.update(base=(FILE + b"\n").replace(b"\n", b"\r\n"))
    saved(edited(draft, (BOTH + b"\n").replace(b"\n", b"\r\n")), branch="mend")
    assert origin.git("-C", origin.bare, "cat-file", "-s", "mend:a.hpl") == str(len(BOTH) + 1)
    with connect(draft.project.repository) as remote:
        assert remote.tip()[0] == "main"


def test_the_service_users_own_credentials_push_nothing(origin, server, draft_in, tmp_path, monkeypatch):
    first = origin.push({"a.hpl": FILE})
    (tmp_path / ".netrc").write_text("default login service password t0ken")
    (tmp_path / ".gitconfig").write_text("[credential]\nhelper = \"!printf 'username=x\\\\npassword=t0ken\\\\n'; :\"\n")
    monkeypatch.setenv("HOME", str(tmp_path))
    draft = draft_in(url=f"{server}/etl.git")
    with pytest.raises(Refused, match="draft is kept. The project has no access token"):
        saved(draft)
    # Git prefers .netrc to the token that it is given, so the clone still works.
    change_project(draft.project, token="may not write", by="setup")
    with pytest.raises(Refused, match="draft is kept. The server refused the token"):
        saved(draft)
    assert origin.git("-C", origin.bare, "rev-parse", "trunk") == first
    assert Draft.objects.get().content == MINE and Draft.objects.get().is_changed


def test_the_projects_ssh_key_pushes(origin, draft_in, tmp_path):
    origin.push({"a.hpl": FILE})
    with running_sshd(tmp_path) as sshd:
        saved(draft_in(url=f"{sshd.url}{origin.bare}", ssh_key=sshd.key.private))
    assert committed(origin, "trunk:a.hpl") == MINE.strip()


def test_a_local_repositorys_hook_may_refuse_and_is_confined_like_a_job(origin, draft_in, settings):
    origin.push({"a.hpl": FILE})
    (settings.DATA_DIR / "own").write_text("the service's")
    hook = origin.bare / "hooks/pre-receive"
    hook.write_text(f"#!/bin/sh\necho Protected; cat {settings.DATA_DIR}/own; exit 1")
    hook.chmod(0o755)
    with pytest.raises(Refused, match="Protected") as refusal:
        saved(draft_in(url=origin.url))
    assert "the service's" not in str(refusal.value) or not (means_here().landlock or means_here().mounts)
    assert Draft.objects.get().is_changed


def test_links_submodules_and_large_files_are_not_committed_to(origin, draft_in):
    origin.add_submodule("etl/sub", "../sub.git", "1" * 40)
    origin.push({"theirs/a.hpl": FILE, "etl/link": Path("../theirs"), "etl/big.hpl": origin.in_lfs("x")})
    project = draft_in(url=origin.url, folder="etl").project
    with destinations.destination(project, "") as there:
        for path, cause in (("link/a.hpl", "link"), ("sub/a.hpl", "submodule"), ("big.hpl", "LFS")):
            with pytest.raises(Refused, match=cause):
                there.read(path)
