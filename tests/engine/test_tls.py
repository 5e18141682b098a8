import socket
import ssl

import pytest

from engine.tls import tls_context
from tests.servers.certificates import make_certificate, make_private_authority
from tests.servers.web import web_server


def shake_hands(context, server, name="127.0.0.1"):
    with (
        socket.create_connection(server.server_address) as plain,
        context.wrap_socket(plain, server_hostname=name) as secure,
    ):
        return secure.getpeercert(binary_form=True)


@pytest.fixture
def server(tmp_path):
    with web_server(make_private_authority(tmp_path)) as server:
        yield server


def test_a_private_authority_without_a_key_usage_is_trusted(server, tmp_path):
    context = tls_context(cafile=str(tmp_path / "ca.pem"))
    assert shake_hands(context, server)
    # What Python does by itself from 3.13 on.
    context.verify_flags |= ssl.VERIFY_X509_STRICT
    with pytest.raises(ssl.SSLCertVerificationError):
        shake_hands(context, server)


def test_the_name_is_checked_unless_that_is_turned_off(server, tmp_path):
    with pytest.raises(ssl.SSLCertVerificationError, match="mismatch"):
        shake_hands(tls_context(cafile=str(tmp_path / "ca.pem")), server, "other.test")
    assert shake_hands(tls_context(cafile=str(tmp_path / "ca.pem"), check_name=False), server, "other.test")


def test_the_chain_is_checked_unless_that_is_turned_off(server, tmp_path):
    make_certificate(tmp_path)
    with pytest.raises(ssl.SSLCertVerificationError):
        shake_hands(tls_context(cafile=str(tmp_path / "cert.pem"), check_name=False), server)
    assert shake_hands(tls_context(verify=False), server)
