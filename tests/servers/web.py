"""A web server on loopback that keeps the requests it gets, and answers as a test tells it."""

import select
import socket
import threading
from collections import namedtuple
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

Seen = namedtuple("Seen", "method path headers body client_port")


def answer(body="", status=200, **headers):
    """A body that is neither text nor bytes is an iterable, sent piece by piece."""
    return status, {name.replace("_", "-"): value for name, value in headers.items()}, body


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        # A client that was stopped, or does not trust the certificate, just goes.
        with suppress(OSError):
            super().handle()

    def respond(self):
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append(Seen(self.command, self.path, self.headers, content, self.client_address[1]))
        status, headers, body = self.server.answers.pop(0) if self.server.answers else answer("ok")
        body = body.encode() if isinstance(body, str) else body
        self.send_response_only(status)
        length = {"Content-Length": len(body)} if isinstance(body, bytes) else {"Connection": "close"}
        for name, value in (length | headers).items():
            for each in value if isinstance(value, list) else [value]:
                self.send_header(name, each)
        self.end_headers()
        if self.command == "HEAD":
            return
        for piece in [body] if isinstance(body, bytes) else body:
            self.wfile.write(piece)

    def do_CONNECT(self):
        self.server.seen.append(Seen(self.command, self.path, self.headers, b"", self.client_address[1]))
        with socket.create_connection(("127.0.0.1", int(self.path.rpartition(":")[2]))) as target:
            # What a server says unasked comes in one piece with the answer, as it can through any proxy.
            greeting = target.recv(65536) if select.select([target], [], [], 0.1)[0] else b""
            self.connection.sendall(b"HTTP/1.1 200 OK\r\n\r\n" + greeting)
            other = {target: self.connection, self.connection: target}
            with suppress(ConnectionError):
                while data := (source := select.select(other, [], [])[0][0]).recv(65536):
                    other[source].sendall(data)
        self.close_connection = True

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = do_PATCH = respond


@contextmanager
def web_server(tls=None):
    """Has `url` and `seen`. It gives the `answers` in turn, and then "ok"."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        server.seen, server.answers = [], []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
