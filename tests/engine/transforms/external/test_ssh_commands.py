import pytest

from tests.engine.support import grid, pipeline, run, transform
from tests.servers.sftp import PASSWORD, USER, sftp_server


@pytest.fixture
def ssh(tmp_path):
    with sftp_server(tmp_path) as port:
        yield transform("SSH", "SSH", servername="127.0.0.1", port=port, userName=USER, password=PASSWORD)


def test_a_fixed_command_gives_one_row(ssh):
    assert run(pipeline(ssh | {"command": "echo é"})).rows("SSH") == [("é\n", False)]


def test_a_command_from_a_field_reports_whether_it_wrote_errors(ssh):
    command = "echo no >&2; echo yes"
    steps = grid("In", ["cmd"], [[command]]), ssh | {"dynamicCommandField": True, "commandfieldname": "cmd"}
    assert run(pipeline(*steps)).rows("SSH") == [(command, "yes\nno\n", True)]


def test_it_can_go_through_a_proxy(ssh, web):
    proxy = {"proxyHost": "127.0.0.1", "proxyPort": web.server_port, "proxyUsername": "u", "proxyPassword": "p"}
    assert run(pipeline(ssh | proxy | {"command": "echo a"})).rows("SSH") == [("a\n", False)]
    assert web.seen[0].headers["Proxy-Authorization"] == "Basic dTpw"


def test_output_that_is_not_text_is_an_error(ssh):
    assert "byte 0xE9" in run(pipeline(ssh | {"command": r"printf 'caf\351'"}), succeeds=False).result.reason
