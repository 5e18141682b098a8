"""The one way to log in to an SSH server, for `sftp://` files as for transforms and actions."""

import socket
from typing import Any

from engine.connectors.ssh.host_keys import HostKeys
from engine.errors import HopError
from engine.optional import require


def log_in(client: Any, host: str, port: int, user: str | None, host_keys: HostKeys, **settings: Any) -> None:
    """`settings` are those of paramiko's `connect`."""
    paramiko = require("paramiko", "sftp")
    host_keys.teach(client)
    try:
        client.connect(host, port, user, allow_agent=False, **settings)
    except paramiko.BadHostKeyException as error:
        raise host_keys.refusal(error.key) from None
    except paramiko.AuthenticationException:
        raise HopError(f"{host} refused the login of {user or 'this user'}") from None
    # SFTP's requests are small, and each would wait for the answer to the one before.
    client.get_transport().sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
