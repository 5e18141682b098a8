"""The start of SQL Server's protocol, up to the login: enough to see whom a driver trusts with its password."""

import socket
import ssl
import struct
import threading
from contextlib import contextmanager, suppress
from types import SimpleNamespace

HEADER = struct.Struct(">BBH4x")
REPLY, HANDSHAKE = 4, 18
# Two options with their places: the version 16, and that encryption is on.
GREETING = bytes.fromhex("00 000b 0006  01 0011 0001  ff  100000000000 01")


@contextmanager
def tds_server(tls):
    """Has `port`, and in `logins` what each client sent after its TLS handshake."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = SimpleNamespace(port=listener.getsockname()[1], logins=[])
        threading.Thread(target=_serve, args=(listener, tls, server.logins), daemon=True).start()
        yield server
        listener.shutdown(socket.SHUT_RDWR)


def _serve(listener, tls, logins):
    with suppress(OSError):
        while True:
            with listener.accept()[0] as client, suppress(OSError, struct.error):
                logins.append(_login(client, tls))


def _login(client, tls):
    def receive():
        size = HEADER.unpack(client.recv(HEADER.size, socket.MSG_WAITALL))[2]
        return client.recv(size - HEADER.size, socket.MSG_WAITALL)

    def send(kind, content):
        client.sendall(HEADER.pack(kind, 1, HEADER.size + len(content)) + content)

    receive()
    send(REPLY, GREETING)
    incoming, outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
    tls.maximum_version = ssl.TLSVersion.TLSv1_2
    secured = tls.wrap_bio(incoming, outgoing, server_side=True)
    while not secured.version():
        incoming.write(receive())
        with suppress(ssl.SSLWantReadError):
            secured.do_handshake()
        send(HANDSHAKE, outgoing.read())
    incoming.write(client.recv(65536))
    return secured.read(65536)
