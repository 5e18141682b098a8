"""A stretch of network between a client and a server on loopback, which can be cut."""

import queue
import socket
import threading
import time
from contextlib import suppress

from tests.servers.programs import HOST


class Relay:
    """While it is cut, nothing passes and nobody is told, as with a pulled cable."""

    def __init__(self, server_port):
        self._server_port = server_port
        self._listener = socket.create_server((HOST, 0))
        self.port = self._listener.getsockname()[1]
        self._whole = threading.Event()
        self.cut, self.mend = self._whole.clear, self._whole.set
        self.mend()
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        self.mend()
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._connect, args=[self._listener.accept()[0]], daemon=True).start()

    def _connect(self, client):
        with suppress(OSError), client, socket.create_connection((HOST, self._server_port)) as server:
            answers = threading.Thread(target=self._pass_on, args=[server, client], daemon=True)
            answers.start()
            self._pass_on(client, server)
            answers.join()

    def _pass_on(self, source, target):
        with suppress(OSError):
            target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while content := source.recv(2**16):
                self._whole.wait()
                target.sendall(content)
        self._whole.wait()
        with suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)


class DistantRelay(Relay):
    """Delays each direction. `most_under_way` is the most bytes that were ever sent and had not arrived."""

    def __init__(self, server_port, round_trip_seconds):
        self._delay, self.most_under_way = round_trip_seconds / 2, 0
        super().__init__(server_port)

    def _pass_on(self, source, target):
        under_way = queue.Queue()
        delivery = threading.Thread(target=self._deliver, args=[under_way, target], daemon=True)
        delivery.start()
        with suppress(OSError):
            while content := source.recv(2**16):
                under_way.put((time.monotonic() + self._delay, content))
                self.most_under_way = max(self.most_under_way, sum(len(each) for _, each in tuple(under_way.queue)))
        under_way.put((0, b""))
        delivery.join()

    def _deliver(self, under_way, target):
        with suppress(OSError):
            target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while (piece := under_way.get())[1]:
                time.sleep(max(piece[0] - time.monotonic(), 0))
                target.sendall(piece[1])
            target.shutdown(socket.SHUT_RDWR)
