"""Submodules and Git LFS."""

from importlib import import_module
from pathlib import Path

import pytest
from django.apps import apps

from jobs import limits
from jobs.errors import Refused
from jobs.models import Repository
from jobs.projects.addresses import read_address
from jobs.projects.clones import Clone
from jobs.projects.git import connect
from jobs.projects.references import follow_reference
from jobs.projects.repositories import add_project
from jobs.projects.specifying import specify_project
from jobs.projects.syncing import sync
from jobs.projects.tree import Tree
from tests.jobs.projects.support import contents
from tests.servers.git import Origin, git_http, serving_http


def fetched(url, folder="", **fields):
    with connect(Repository(url=url, **fields)) as remote:
        tree = Tree(Clone.fetch(remote, "trunk"), folder)
        return {path: file.read_text() for path, file in tree.files.items() if "/." not in f"/{path}"}


def test_what_the_project_needs_is_there_and_only_its_own_server_gets_the_token(origin, tmp_path):
    inner, library, public = (
        Origin(tmp_path, "inner"),
        Origin(tmp_path, "library"),
        Origin(tmp_path / "other", "public"),
    )
    logins = []
    other_host = git_http(tmp_path / "other", "", lambda request: logins.append(request.headers["Authorization"]))
    with serving_http(git_http(tmp_path, "the token")) as server, serving_http(other_host) as other:
        library.add_submodule("inner", "../inner.git", inner.push({"deep.csv": inner.in_lfs("deep")}))
        origin.add_submodule("vendor/library", "git@127.0.0.1:library.git", library.push({"a.sql": "pinned"}))
        library.push({"a.sql": "later"})
        origin.add_submodule("etl/public", f"{other}/public.git", public.push({"b.csv": public.in_lfs("public")}))
        origin.add_submodule("website", "../gone.git", "1" * 40)
        origin.add_submodule("etl/optional", "../gone.git", "1" * 40, update="none")
        large = {"etl/räte [1], *.csv": origin.in_lfs("large"), "film.mp4": inner.in_lfs("not on this server")}
        origin.push(large | {"etl/library": Path("../vendor/library"), ".lfsconfig": "[lfs]\nfetchexclude = *"})
        assert fetched(f"{server}/etl.git", "etl", token="the token") == {
            "räte [1], *.csv": "large",
            "library/a.sql": "pinned",
            "library/inner/deep.csv": "deep",
            "public/b.csv": "public",
        }
    assert set(logins) == {None}


def test_a_sync_that_cannot_fetch_one_says_which_and_why(origin, tmp_path, monkeypatch):
    absent, logins = Origin(tmp_path, "absent"), []
    private_host = git_http(tmp_path, "the token", lambda request: logins.append(request.headers["Authorization"]))
    with serving_http(git_http(tmp_path, "the token")) as server, serving_http(private_host) as other:

        def refusal(folder):
            with pytest.raises(Refused) as caught:
                fetched(f"{server}/etl.git", folder, token="the token")
            return str(caught.value)

        commit = absent.push({"secret.txt": ""})
        origin.add_submodule("private/lib", f"{other}/absent.git", commit)
        origin.add_submodule("local/lib", absent.url, commit)
        origin.add_submodule("unpushed/lib", "../absent.git", "1" * 40)
        origin.push({"lost/a.csv": absent.in_lfs("a"), "huge/a.csv": origin.in_lfs("x" * (2**20 + 1))})
        assert refusal("private").startswith(f"The submodule private/lib cannot be fetched. {other} wants a login")
        assert refusal("local").endswith("It names a path on the service's machine")
        assert "The submodule unpushed/lib cannot be fetched" in refusal("unpushed")
        assert "lost/a.csv cannot be fetched" in (said := refusal("lost")) and "does not exist" in said
        origin.push({".lfsconfig": f"[lfs]\nurl = {other}/absent.git/info/lfs"})
        assert f"{other} wants a login" in refusal("lost")
        origin.push({".lfsconfig": f"[lfs]\nurl = {absent.url}"})
        assert refusal("lost").endswith("It names a path on the service's machine")
        monkeypatch.setattr(limits, "PROJECT_BYTES", 2**20)
        assert refusal("huge") == "The project's files are larger than 1 MB"
    assert set(logins) == {None}


def test_a_repository_runs_no_command_and_includes_no_local_file(origin, tmp_path):
    library, ran = Origin(tmp_path, "library"), tmp_path / "ran"
    (tmp_path / "local.ini").write_text(f"[lfs]\nurl = {library.url}")
    origin.add_submodule("lib", "../library.git", library.push({"a.sql": "a"}), update=f"!touch {ran}")
    agent = f'[lfs]\nstandalonetransferagent = x\n[lfs "customtransfer.x"]\npath = touch\nargs = {ran}\n'
    origin.push({"b.csv": origin.in_lfs("b"), ".lfsconfig": f"{agent}[include]\npath = {tmp_path}/local.ini"})
    assert fetched(origin.url) == {"lib/a.sql": "a", "b.csv": "b"} and not ran.exists()


@pytest.mark.parametrize(
    ("own", "written", "expected"),
    [
        ("https://host/team/etl.git", "../../other/lib", "https://host/other/lib"),
        ("https://host/team/etl.git/", "../../../../lib", "https://host/lib"),
        ("https://host:8443/etl.git", "ssh://git@host:22/lib.git", "https://host:8443/lib.git"),
        ("git@host:team/etl.git", "../lib.git", "git@host:team/lib.git"),
        ("ssh://git@host:7999/team/etl.git", "./lib.git", "ssh://git@host:7999/team/etl.git/lib.git"),
        ("file:///srv/git/etl.git", "/srv/git/lib.git", "file:///srv/git/lib.git"),
        ("file:///srv/git/etl.git", "../%2e%2e/private", "service's machine"),
        ("git@host:etl.git", "/srv/git/lib.git", "service's machine"),
        ("git@host:etl.git", "git@other:lib.git", "key is not offered"),
        ("https://host/etl.git", "ext::sh -c id", "not a git URL"),
        ("https://host/etl.git", "ssh://-oProxyCommand=id/x", "not a git URL"),
    ],
)
def test_where_a_url_in_a_repository_leads(own, written, expected):
    try:
        assert follow_reference(written, base=read_address(own), own=read_address(own)).url == expected
    except Refused as refusal:
        assert expected in str(refusal)


def test_a_commit_that_was_stored_without_them_runs_no_job_and_is_fetched_again(origin, git_project):
    origin.push({"a.csv": origin.in_lfs("a")})
    sync(git_project)
    notice = "a.csv is left out: it is in Git LFS, which is not set up where Hop Control runs"
    git_project.commits.update(entries={}, digest="0" * 64, notices=[notice])
    [migration] = Path(apps.get_app_config("jobs").path).glob("migrations/*_whole_commits.py")
    import_module(f"jobs.migrations.{migration.stem}").fetch_again(apps, None)
    with pytest.raises(Refused, match="was stored without its submodules and its files in Git LFS"):
        specify_project(git_project, to_run=True)
    assert sync(git_project) == ""
    assert contents(specify_project(git_project, to_run=True).home) == {"a.csv": "a"}


def test_no_submodule_leads_to_another_teams_repository(origin, git_project, make_user, tmp_path):
    theirs = Origin(tmp_path, "theirs")
    other = add_project(url=theirs.url, by="setup")
    origin.add_submodule("theirs", "../theirs.git/", theirs.push({"salaries.csv": "1"}))
    origin.push({"project-config.json": "{}"})
    developer = make_user("developer", project=git_project)
    assert "Not all who have a role in this project may use that repository" in sync(git_project)
    developer.grants.create(project=other, role="developer")
    assert not sync(git_project)
