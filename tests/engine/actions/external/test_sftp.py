import os
from types import SimpleNamespace

import pytest

from tests.engine.support import START, action, run, save_metadata, workflow
from tests.servers.sftp import PASSWORD, USER, sftp_server, user_key


@pytest.fixture
def site(tmp_path):
    remote, local = tmp_path / "remote", tmp_path / "local"
    for folder in (remote, local):
        folder.mkdir()
    with sftp_server(remote) as port:
        login = {"servername": "127.0.0.1", "serverport": str(port), "username": USER, "password": PASSWORD}
        yield SimpleNamespace(remote=remote, local=local, login=login)


def fill(folder, *names):
    for name in names:
        (folder / name).write_text(name)
        os.utime(folder / name, (1000, 1000))


def test_matching_files_are_fetched_and_then_removed(site):
    fill(site.remote, "a.csv", "b.txt")
    options = {"wildcard": r".*\.csv", "remove": True, "isaddresult": True, "preserveTargetFileTimestamp": True}
    outcome = run(workflow(START, action("Get", "SFTP", targetdirectory=site.local, **options, **site.login)))
    fetched = site.local / "a.csv"
    assert (fetched.read_text(), fetched.stat().st_mtime, os.listdir(site.remote)) == ("a.csv", 1000, ["b.txt"])
    assert [file.location.name for file in outcome.result.files.values()] == ["a.csv"]


def test_files_are_sent_to_a_new_folder_with_a_key_and_then_moved(site, tmp_path):
    fill(site.local, "a.csv")
    user_key().write_private_key_file(tmp_path / "key", "phrase")
    key = {"password": "", "usekeyfilename": True, "keyfilename": tmp_path / "key", "keyfilepass": "phrase"}
    after = {"aftersftpput": "move", "destinationfolder": tmp_path / "done", "createdestinationfolder": True}
    folders = {"localdirectory": site.local, "sftpdirectory": "/in/new", "createRemoteFolder": True}
    put = action("Put", "SFTPPUT", preserveTargetFileTimestamp=True, **folders, **after, **(site.login | key))
    run(workflow(START, put))
    sent = site.remote / "in/new/a.csv"
    assert (sent.read_text(), sent.stat().st_mtime) == ("a.csv", 1000)
    assert (os.listdir(site.local), os.listdir(tmp_path / "done")) == ([], ["a.csv"])


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"password": "guess"}, "refused the login"),
        ({"sftpdirectory": "gone"}, "The folder gone does not exist"),
        ({"wildcard": "none"}, "no file to send"),
    ],
)
def test_a_failure_names_its_cause_and_deletes_nothing(site, change, reason):
    fill(site.local, "a.csv")
    put = action("Put", "SFTPPUT", localdirectory=site.local, remove=True, **(site.login | change))
    assert reason in run(workflow(START, put), succeeds=False).result.reason
    assert os.listdir(site.local) == ["a.csv"]


def test_a_connection_can_insist_on_a_known_host(site, tmp_path):
    get = workflow(START, action("Get", "SFTP", connection="site", targetdirectory=site.local))
    for strict in ("no", "yes"):
        save_metadata(tmp_path, "sftp-connection", "site", strictHostKeyChecking=strict, **site.login)
        outcome = run(get, home=tmp_path, succeeds=strict == "no")
    assert "not found in known_hosts" in outcome.result.reason
