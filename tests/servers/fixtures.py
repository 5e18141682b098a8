"""Fixtures for the tests of whatever calls a server."""

import pytest

from tests.servers.certificates import make_certificate
from tests.servers.smtp import smtp_server
from tests.servers.web import web_server


@pytest.fixture
def web():
    with web_server() as server:
        yield server


@pytest.fixture
def smtp():
    with smtp_server() as server:
        yield server


@pytest.fixture
def tls(tmp_path):
    return make_certificate(tmp_path)
