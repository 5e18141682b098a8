import subprocess
from urllib.parse import quote

import paramiko
import pytest

from tests.engine.connectors.files.trees import make_tree
from tests.engine.support import START, action, run, save_metadata, workflow
from tests.servers.programs import find_program, free_port
from tests.servers.sftp import PASSWORD, USER, bare_sftp_server, own_keys


@pytest.fixture
def home():
    with own_keys() as folder:
        yield folder


def login(port):
    return {"servername": "127.0.0.1", "serverport": str(port), "username": USER, "password": PASSWORD}


def by_name(port):
    name = f"sftp://{USER}:{quote(PASSWORD, safe='')}@127.0.0.1:{port}/made"
    return workflow(START, action("Make", "CREATE_FOLDER", foldername=name))


def by_action(port):
    return workflow(START, action("Get", "SFTP", targetdirectory="${user.home}", **login(port)))


@pytest.mark.parametrize(("first", "second"), [(by_name, by_action), (by_action, by_name)])
def test_the_first_key_is_remembered_and_a_changed_one_refused_until_it_is_forgotten(home, tmp_path, first, second):
    with bare_sftp_server(tmp_path) as port:
        run(first(port))
        run(first(port))
    with bare_sftp_server(tmp_path, port):
        for _ in range(2):
            reason = run(second(port), succeeds=False).result.reason
            assert f"The host key of [127.0.0.1]:{port} has changed" in reason
        find_program("ssh-keygen")
        subprocess.run(reason[reason.index("ssh-keygen") :], shell=True, check=True, capture_output=True)
        run(second(port))
    assert len((home / ".config/hopcontrol/known_hosts").read_text().splitlines()) == 1


def test_opensshs_own_file_is_heeded_whatever_else_it_holds(home, tmp_path):
    port, key = free_port(), paramiko.ECDSAKey.generate()
    name = paramiko.HostKeys.hash_host(f"[127.0.0.1]:{port}")
    lines = f"@cert-authority * ssh-rsa AAAA\nbroken ssh-rsa A\n{name} {key.get_name()} {key.get_base64()}\n"
    make_tree(home, {".ssh/known_hosts": lines})
    with bare_sftp_server(tmp_path, port):
        assert f"-f {home}/.ssh/known_hosts" in run(by_name(port), succeeds=False).result.reason


def test_a_strict_connection_does_not_trust_a_key_that_was_only_remembered(home, tmp_path, monkeypatch):
    monkeypatch.setenv("HOPCONTROL_KNOWN_HOSTS", str(home / "hosts"))
    with bare_sftp_server(make_tree(tmp_path, {"remote/": ""}) / "remote") as port:
        run(by_action(port))
        get = workflow(START, action("Get", "SFTP", connection="site", targetdirectory=home))
        save_metadata(tmp_path, "sftp-connection", "site", strictHostKeyChecking="yes", **login(port))
        assert "not found in known_hosts" in run(get, home=tmp_path, succeeds=False).result.reason
        own = {"strictHostKeyChecking": "yes", "knownHostsFile": str(home / "hosts")}
        save_metadata(tmp_path, "sftp-connection", "site", **own, **login(port))
        run(get, home=tmp_path)
