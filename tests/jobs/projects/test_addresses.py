import pytest

from engine.masking import MASK
from jobs.errors import Refused
from jobs.models import Repository
from jobs.projects.addresses import read_address, read_ssh_key
from jobs.projects.repositories import add_project, change_project
from tests.jobs.support import someone
from tests.servers.git import make_ssh_key

URL = "https://git.example.org/team/etl.git"


@pytest.mark.parametrize(
    "url",
    [URL, "ssh://git@example.org:2222/etl", "git@example.org:team/etl.git", "file:///srv/my etl", "git://[::1]/etl"],
)
def test_the_usual_urls_are_taken_as_they_are(url):
    assert read_address(url).url == url


@pytest.mark.parametrize(
    ("field", "text"),
    [
        *(("url", url) for url in ("--upload-pack=touch x", "ext::sh -c id", "fd::3", "ssh://-oProxyCommand=id/x")),
        *(("url", url) for url in ("-x@host:path", "host:-x", "ftp://host/x", "etl", "", f"{URL}\n", f"{URL}%0a")),
        *(("url", url) for url in ("ssh://me:secret@host/x", f"{URL}?token=secret")),
        *(("branch", name) for name in ("--upload-pack=id", "-b", "a..b", "a b", "main:x", "*", "x@{1}", "a\nb")),
        *(("folder", path) for path in ("..", "a/../..", "..\\up", ".git/hooks", "a\0")),
        ("token", "one\nhost=other"),
    ],
)
def test_what_could_be_an_option_a_command_or_a_way_out_is_refused(db, field, text):
    with pytest.raises(Refused) as refusal:
        add_project(**{"url": URL, field: text}, by=someone())
    assert refusal.value.field == field and "secret" not in str(refusal.value)
    assert not Repository.objects.exists()


@pytest.mark.parametrize(
    ("login", "given", "expected"),
    [("ada:p%40ss", "", ("ada", "p@ss")), ("ghp_abc", "", ("", "ghp_abc")), ("ada", "typed", ("ada", "typed"))],
)
def test_a_login_is_moved_out_of_the_url(db, login, given, expected):
    repository = add_project(url=URL.replace("//", f"//{login}@"), token=given, by=someone()).repository
    assert (repository.url, repository.username, repository.token) == (URL, *expected)


def test_a_token_and_host_keys_do_not_follow_the_url_to_another_server(db):
    project = add_project(url=URL, token="ours", host_keys="git.example.org ssh-ed25519 AAAA", by=someone())
    change_project(project, url=URL.replace("etl", "other"), token=MASK, by=someone())
    assert Repository.objects.get().token == "ours"
    with pytest.raises(Refused, match="Give the token again"):
        change_project(project, url="https://elsewhere.example.org/etl", token=MASK, by=someone())
    change_project(project, url="git@elsewhere.example.org:etl", token="", by=someone())
    assert Repository.objects.values_list("token", "host_keys").get() == ("", "")


def test_projects_are_named_after_their_repositories(db):
    urls = (URL, "git@example.org:etl", "/srv/2024/.git")
    assert [add_project(url=url, by=someone()).name for url in urls] == ["etl", "etl 2", "project 2024"]
    with pytest.raises(Refused, match="already a project 'etl'"):
        add_project("etl", url=URL, by=someone())


def test_a_pasted_key_is_tidied_and_a_useless_one_is_explained(tmp_path):
    key, locked = make_ssh_key(tmp_path / "key"), make_ssh_key(tmp_path / "locked", "-N", "a phrase", "-a", "1")
    assert read_ssh_key(" " + key.private.strip().replace("\n", "\r\n")) == key.private
    with pytest.raises(Refused, match="not the .pub file"):
        read_ssh_key(key.public)
    with pytest.raises(Refused, match="has a passphrase"):
        read_ssh_key(locked.private)
