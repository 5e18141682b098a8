"""Has FreeTDS, the library inside pymssql, check the server's certificate."""

import os
import ssl
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from engine.errors import HopError

# It takes this only from a file that the environment names, and that is one for all threads.
_VARIABLE = "FREETDSCONF"
_connecting = threading.Lock()


@contextmanager
def certificate_check(host: str | None) -> Iterator[None]:
    """Around every connect. The certificate has to be for `host`; with None, any is taken."""
    with _connecting:
        if host is None:
            yield
            return
        authorities = ssl.get_default_verify_paths().cafile
        if not authorities:
            raise HopError("this machine has no file of trusted certificates. Name one in SSL_CERT_FILE")
        earlier = os.environ.get(_VARIABLE, "")
        with tempfile.NamedTemporaryFile("w") as file:
            file.write(f"[global]\nca file = {authorities}\ncertificate hostname = {''.join(host.split())}\n")
            file.flush()
            os.environ[_VARIABLE] = file.name
            try:
                yield
            finally:
                os.environ[_VARIABLE] = earlier
