"""An Oracle listener as far as its first answer: enough to see what a driver asks for, and which servers it refuses."""

import re
import socket
import struct
import threading
from contextlib import contextmanager, suppress
from types import SimpleNamespace

HEADER = struct.Struct(">H2xB3x")
ACCEPT, REFUSE = 2, 4
NEEDS_NATIVE_ENCRYPTION = 0x10
NO_SUCH_SERVICE = b"(DESCRIPTION=(ERR=12514))"


def accepting(version, flags=0):
    """The protocol's version is 314 in Oracle 11.2, and 318 in 19."""
    return ACCEPT, struct.pack(">H12xBB8xII9x", version, flags, flags, 8192, 8192)


def refusing():
    return REFUSE, struct.pack(">2xH", len(NO_SUCH_SERVICE)) + NO_SUCH_SERVICE


@contextmanager
def tns_listener(answer):
    """Has `port`, and in `descriptors` the one that each client sent."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = SimpleNamespace(port=listener.getsockname()[1], descriptors=[])
        threading.Thread(target=_serve, args=(listener, answer, server.descriptors), daemon=True).start()
        yield server
        listener.shutdown(socket.SHUT_RDWR)


def _serve(listener, answer, descriptors):
    kind, content = answer
    with suppress(OSError):
        while True:
            with listener.accept()[0] as client:
                # A long descriptor comes in a packet of its own.
                while not (found := re.search(rb"\(DESCRIPTION=.*", _receive(client))):
                    pass
                descriptors.append(found[0].decode())
                client.sendall(HEADER.pack(HEADER.size + len(content), kind) + content)
                client.recv(4096)


def _receive(client):
    size, _ = HEADER.unpack(client.recv(HEADER.size, socket.MSG_WAITALL))
    return client.recv(size - HEADER.size, socket.MSG_WAITALL)
