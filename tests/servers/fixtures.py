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


@pytest.fixture
def s3(monkeypatch):
    import s3fs
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    settings = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{server.get_host_and_port()[1]}",
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "NO_PROXY": "127.0.0.1",
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    s3fs.S3FileSystem().mkdir("bucket")
    yield "s3://bucket"
    s3fs.S3FileSystem().rm("bucket", recursive=True)
    s3fs.S3FileSystem.clear_instance_cache()
    server.stop()
