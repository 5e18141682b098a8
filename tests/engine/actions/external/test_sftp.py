import os
from types import SimpleNamespace

import pytest

from tests.engine.support import START, action, dummy, grid, pipeline, run, save, save_metadata, transform, workflow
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


def test_a_script_sees_how_many_files_a_nested_workflow_fetched(site, tmp_path):
    fill(site.remote, "a.csv", "b.csv")
    inner = workflow(START, action("Get", "SFTP", targetdirectory=site.local, **site.login))
    call = action("Inner", "WORKFLOW", filename=save(tmp_path, "inner.hwf", inner))
    outcome = run(
        workflow(
            START, call, action("Two", "EVAL", script="files_retrieved * previous_result.getNrFilesRetrieved() == 4")
        ),
        home=tmp_path,
    )
    assert outcome.result.files_retrieved == 2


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
        ({"sftpdirectory": "in/${DAY}", "createRemoteFolder": True}, "The variable DAY is not set"),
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


def put_rows(site, home, rows, **options):
    """Returns the run, in which `Bad` has the rejected rows."""
    save_metadata(home, "sftp-connection", "site", **site.login)
    fields = {"sourceFileFieldName": "source", "remoteDirectoryFieldName": "folder", "remoteFilenameFieldName": "name"}
    put = transform("Put", "SFTPPut", connection="site", destinationfolderFieldName="done", **fields, **options)
    steps = grid("In", ["source", "folder", "name", "done"], rows), put, dummy("Bad")
    return run(pipeline(*steps, errors=[("Put", "Bad")]), home=home)


def test_the_transform_sends_and_moves_the_file_of_each_row(site, tmp_path):
    fill(site.local, "a.csv", "b.csv")
    rows = [
        [site.local / name, *to, tmp_path / "done"]
        for name, *to in (("a.csv", "x/y", ""), ("gone", "", ""), ("b.csv", "", "c"))
    ]
    after = {"aftersftpput": "move", "createdestinationfolder": True, "addFilenameToResult": True}
    outcome = put_rows(site, tmp_path, rows, createRemoteFolder=True, **after)
    assert [(site.remote / name).read_text() for name in ("x/y/a.csv", "c")] == ["a.csv", "b.csv"]
    assert [file.location.local_path for file in outcome.result.files.values()] == sorted((tmp_path / "done").iterdir())
    assert ([row[0] for row in outcome.rows("Bad")], os.listdir(site.local)) == ([str(site.local / "gone")], [])


def test_the_transform_sends_a_fields_content_and_makes_no_folder_unasked(site, tmp_path):
    outcome = put_rows(site, tmp_path, [["é", "/", "a", ""], ["x", "new", "b", ""]], inputIsStream=True)
    assert {file.name: file.read_text() for file in site.remote.iterdir()} == {"a": "é"}
    assert [row[0] for row in outcome.rows("Bad")] == ["x"]


def test_the_transform_makes_nothing_that_is_named_after_a_variable(site, tmp_path):
    rows = [["x", "${OUT}", "a", ""], ["y", "", "a_%%DAY%%", ""]]
    outcome = put_rows(site, tmp_path, rows, inputIsStream=True, createRemoteFolder=True)
    assert ([row[0] for row in outcome.rows("Bad")], os.listdir(site.remote)) == (["x", "y"], [])
