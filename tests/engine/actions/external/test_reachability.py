import socket

import pytest

from tests.engine.support import START, action, run, workflow


def test_telnet_tells_an_open_port_from_a_closed_one():
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        flow = workflow(START, action("Telnet", "TELNET", hostname="127.0.0.1", port=server.getsockname()[1]))
        assert "does not answer" in run(flow, succeeds=False).result.reason
        server.listen()
        assert run(flow).result.errors == 0


@pytest.mark.parametrize("listens", [True, False])
def test_without_icmp_a_host_that_takes_or_refuses_a_connection_is_there(monkeypatch, listens):
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        if listens:
            server.listen()
        monkeypatch.setenv("PATH", "")
        monkeypatch.setattr("engine.actions.external.reachability.ECHO_PORT", server.getsockname()[1])
        assert "trying TCP port" in run(workflow(START, action("Ping", "PING", hostname="127.0.0.1"))).log


def test_a_host_name_cannot_be_an_option_of_ping():
    outcome = run(workflow(START, action("Ping", "PING", hostname="-V")), succeeds=False)
    assert "is no host name" in outcome.result.reason
