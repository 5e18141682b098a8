"""A stand-in for SQL Server that the real driver talks to. It runs no SQL: it logs requests, and answers as told."""

import re
import select
import socket
import ssl
import struct
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from tests.servers.tds_tokens import (
    CANCELLED,
    DESCRIPTION,
    DONE,
    DONE_IN_CALL,
    MORE,
    Count,
    Error,
    Rows,
    call_ended,
    done,
    logged_in,
)

HEADER = struct.Struct(">BBH4x")
BATCH, RPC, REPLY, ATTENTION, PRELOGIN = 1, 3, 4, 6, 18
PACKET_CONTENT = 4096 - HEADER.size
TLS_RECORD = b"\x16"
# Two options with their places: the version 16, and then whether encryption is on (1) or not to be had (2).
GREETING = bytes.fromhex("00 000b 0006  01 0011 0001  ff  100000000000")
BROWSER_PORT = 1434

LITERAL = r"N?'(?:[^']|'')*+'|[^\s,;']+"
CALL = re.compile(rf"EXEC sp_executesql ((?:(?:{LITERAL})(?:, )?)+)")
ROW_COUNT = re.compile(r"; SELECT @@ROWCOUNT AS (\w+)$")
DESCRIBE = re.compile(rf"dm_exec_describe_first_result_set\(({LITERAL})")


class Pause(NamedTuple):
    """The statement works on for so long. The client may cancel it meanwhile."""

    seconds: float


class Login(NamedTuple):
    user: str
    database: str
    application: str
    read_only: bool
    # A domain's user is named only later, in NTLM's exchange.
    uses_ntlm: bool


class Call(NamedTuple):
    """A statement with parameters, as the server would take it. Text is a `str`, and a number its digits."""

    sql: str
    declarations: str
    values: list


@dataclass
class Server:
    host: str
    port: int
    tls: ssl.SSLContext | None
    logins: list[Login] = field(default_factory=list)
    # The text of each batch, and `RPC` and the bytes of each remote call.
    requests: list[str] = field(default_factory=list)
    # The requests that the client broke off, and those that came to their end.
    cancelled: list[str] = field(default_factory=list)
    finished: list[str] = field(default_factory=list)
    answers: list = field(default_factory=list)

    def answer(self, pattern, *parts, describes=True):
        """For SQL in which the pattern is found. Without `describes`, it is as if the SQL used a temporary table."""
        self.answers.insert(0, (pattern, parts, describes))

    @property
    def calls(self):
        arguments = [
            [read_literal(each) for each in re.findall(LITERAL, call)]
            for request in self.requests
            for call in CALL.findall(request)
        ]
        return [Call(sql, declarations, values) for sql, declarations, *values in arguments]

    def parts_for(self, request):
        asked_about = DESCRIBE.search(request)
        sql = read_literal(asked_about[1]) if asked_about else request
        _, parts, describes = next((each for each in self.answers if re.search(each[0], sql)), ("", (), False))
        if not asked_about:
            return parts
        first = next((part for part in parts if isinstance(part, Rows) and describes), None)
        return [first.description() if first else Rows(DESCRIPTION, [(None,) * len(DESCRIPTION)])]


def read_literal(literal):
    """By T-SQL's rules, in which a backslash before a line break continues the line."""
    if literal.endswith("'"):
        return re.sub(r"\\\r?\n", "", literal[literal.index("'") + 1 : -1]).replace("''", "'")
    if literal.startswith("0x"):
        return bytes.fromhex(literal[2:])
    return None if literal == "NULL" else literal


@contextmanager
def tds_server(tls=None, host="127.0.0.1"):
    with socket.create_server((host, 0), family=socket.AF_INET6 if ":" in host else socket.AF_INET) as listener:
        server = Server(host, listener.getsockname()[1], tls)
        threading.Thread(target=_accept, args=(listener, server), daemon=True).start()
        yield server
        listener.shutdown(socket.SHUT_RDWR)


@contextmanager
def browser(server, instance):
    """The service that tells the port of an instance. Its own port is fixed, so give the server a host of its own."""

    def tell():
        told = f"ServerName;S;InstanceName;{instance};IsClustered;No;Version;16.0;tcp;{server.port};;".encode()
        with suppress(OSError):
            listener.sendto(struct.pack("<BH", 5, len(told)) + told, listener.recvfrom(512)[1])

    with socket.socket(type=socket.SOCK_DGRAM) as listener:
        listener.bind((server.host, BROWSER_PORT))
        telling = threading.Thread(target=tell, daemon=True)
        telling.start()
        try:
            yield
        finally:
            # If nobody asked, it would go on reading whichever socket gets this one's number.
            listener.sendto(b"?", listener.getsockname())
            telling.join()


def _accept(listener, server):
    with suppress(OSError):
        while True:
            threading.Thread(target=_Client(listener.accept()[0], server).serve, daemon=True).start()


class _Client:
    def __init__(self, connection, server):
        self.connection, self.server = connection, server
        self.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.incoming, self.outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        self.secured = None

    def serve(self):
        with self.connection, suppress(OSError):
            self.greet()
            if self.log_in(self.receive()[1]):
                while True:
                    self.answer(*self.receive())

    def greet(self):
        tls = self.server.tls
        if tls and self.connection.recv(1, socket.MSG_PEEK) == TLS_RECORD:
            # With encrypt=strict, TLS comes before anything else.
            self.shake_hands(lambda: self.connection.recv(65536), self.connection.sendall)
        self.receive()
        self.send(GREETING + (b"\x01" if tls and not self.secured else b"\x02"))
        if tls and not self.secured:
            tls.maximum_version = ssl.TLSVersion.TLSv1_2
            self.shake_hands(lambda: self.receive()[1], lambda content: self.send(content, PRELOGIN))

    def shake_hands(self, receive, send):
        secured = self.server.tls.wrap_bio(self.incoming, self.outgoing, server_side=True)
        while not secured.version():
            self.take(receive())
            with suppress(ssl.SSLWantReadError):
                secured.do_handshake()
            send(self.outgoing.read())
        self.secured = secured

    def log_in(self, content):
        def text(place):
            start, length = struct.unpack_from("<HH", content, place)
            return content[start : start + 2 * length].decode("utf-16-le")

        self.server.logins.append(Login(text(40), text(68), text(48), bool(content[26] & 0x20), b"NTLMSSP" in content))
        is_known = text(68) != "missing"
        self.send(logged_in() if is_known else Error('Cannot open database "missing"', 4060).tokens(0))
        return is_known

    def answer(self, kind, content):
        if kind == ATTENTION:
            self.send(done(CANCELLED))
            return
        content = content[int.from_bytes(content[:4], "little") :]
        request = content.decode("utf-16-le") if kind == BATCH else f"RPC {content!r}"
        self.server.requests.append(request)
        parts, unsent = self.server.parts_for(request), b""
        is_call = request.startswith("EXEC ")
        for number, part in enumerate(parts, 1):
            if not isinstance(part, Pause):
                unsent += part.tokens(MORE * (is_call or number < len(parts)), DONE_IN_CALL if is_call else DONE)
                continue
            self.send(unsent, is_last=False)
            unsent = b""
            if select.select([self.connection], [], [], part.seconds)[0]:
                self.server.cancelled.append(request)
                self.receive()
                self.send(done(CANCELLED))
                return
        asks_for_count = ROW_COUNT.search(request)
        if is_call:
            unsent += call_ended(MORE * bool(asks_for_count))
        if asks_for_count:
            counts = [0, *(part.rows for part in parts if isinstance(part, Count))]
            unsent += Rows([f"{asks_for_count[1]} int"], [counts[-1:]]).tokens(0)
        self.server.finished.append(request)
        self.send(unsent or done())

    def receive(self):
        content, is_last = b"", False
        while not is_last:
            kind, status, size = HEADER.unpack(self.read(HEADER.size))
            content, is_last = content + self.read(size - HEADER.size), status & 1
        return kind, content

    def read(self, size):
        content = b""
        while len(content) < size:
            try:
                more = (self.secured.read if self.secured else self.connection.recv)(size - len(content))
            except ssl.SSLWantReadError:
                self.take(self.connection.recv(65536))
                continue
            if not more:
                raise ConnectionResetError
            content += more
        return content

    def take(self, encrypted):
        if not encrypted:
            raise ConnectionResetError
        self.incoming.write(encrypted)

    def send(self, content, kind=REPLY, *, is_last=True):
        for start in range(0, len(content), PACKET_CONTENT):
            piece = content[start : start + PACKET_CONTENT]
            ends = is_last and start + PACKET_CONTENT >= len(content)
            packet = HEADER.pack(kind, ends, HEADER.size + len(piece)) + piece
            if self.secured:
                self.secured.write(packet)
                packet = self.outgoing.read()
            self.connection.sendall(packet)
