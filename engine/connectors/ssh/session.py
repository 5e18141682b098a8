"""A transform's or action's connection to an SSH server."""

import http.client
import io
import posixpath
import socket
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from engine.connectors.ssh.host_keys import SSH_PORT, HostKeys
from engine.connectors.ssh.login import log_in
from engine.connectors.web.settings import basic
from engine.definitions.options import PATH, options, tag
from engine.errors import HopError, UnsupportedError, describe
from engine.locations.access import note_access
from engine.optional import require
from engine.runtime.blocking import until_stopped
from engine.runtime.participant import Participant

T = TypeVar("T")

PROXY_PORT = 80


class _UnbufferedResponse(http.client.HTTPResponse):
    """An SSH server speaks first, so a buffer could swallow its greeting along with the answer of the proxy."""

    def __init__(self, sock: socket.socket, **options: Any) -> None:
        super().__init__(sock, **options)
        self.fp.close()
        self.fp = sock.makefile("rb", buffering=0)  # type: ignore[assignment]


@options
class SshOptions:
    """The SSH transform, the SFTP actions and the `sftp-connection` metadata each spell these their own way."""

    host: str = tag("serverName", default="", label="Server name / IP address")
    port: str = tag("serverPort", "port", default="")
    user: str = tag("userName", default="")
    password: str = tag(default="", secret=True)
    uses_key: bool = tag("useKeyFilename", "usePrivateKey", "useKeyFile", default=False, label="Use private keyfile")
    key_file: str = tag("keyFilename", default="", refers_to=PATH, label="Private key filename")
    passphrase: str = tag("keyFilePass", "passPhrase", "keyPassphrase", default="", secret=True)
    # Hop cannot connect with an empty one.
    compression: str = tag(default="none", offers=("none", "zlib"))
    timeout_seconds: str = tag("timeOut", default="")
    timeout_milliseconds: str = tag("connectionTimeout", default="")
    strict_host_key_checking: str = tag("strictHostKeyChecking", default="")
    known_hosts: str = tag("knownHostsFile", default="")
    proxy_type: str = tag("proxyType", default="")
    proxy_host: str = tag("proxyHost", default="")
    proxy_port: str = tag("proxyPort", default="")
    proxy_user: str = tag("proxyUsername", default="")
    proxy_password: str = tag("proxyPassword", default="", secret=True)

    def refusals(self) -> list[str]:
        return [f"a {self.proxy_type} proxy"] if self.proxy_host and self.proxy_type.upper() not in ("", "HTTP") else []


class SshSession:
    def __init__(self, owner: Participant[Any], settings: SshOptions) -> None:
        self._paramiko = require("paramiko", "sftp")
        self._owner, self._settings = owner, settings
        self._host, self._user = owner.resolve(settings.host).strip(), owner.resolve(settings.user)
        self._port = owner.number(settings.port, "The port", blank=SSH_PORT)
        self.client = self._paramiko.SSHClient()

    def open(self) -> None:
        if not self._host or not self._user:
            raise HopError("The SSH server or the user is not set")
        for refusal in self._settings.refusals():
            raise UnsupportedError(f"SSH through {refusal} is not supported")
        self.perform(self._connect)

    def close(self) -> None:
        self.client.close()

    def perform(self, call: Callable[[], T]) -> T:
        """Makes a call that uses the connection, which a stop cuts."""
        try:
            return until_stopped(self._owner, call, self.close)
        except (self._paramiko.SSHException, OSError, EOFError, OverflowError, UnicodeError) as error:
            raise HopError(f"SSH to {self._host}:{self._port} failed: {describe(error)}") from None

    def note_transfer(self, folder: str, name: str, *, writes: bool) -> None:
        """Of a file that was sent or fetched without a Location."""
        server = self._host if self._port == SSH_PORT else f"{self._host}:{self._port}"
        note_access(f"sftp://{server}{posixpath.normpath('/' + f'{folder}/{name}'.lstrip('/'))}", writes=writes)

    def _connect(self) -> None:
        owner, settings = self._owner, self._settings
        seconds = owner.number(settings.timeout_seconds, "The timeout", blank=0)
        seconds_or_none = seconds or owner.number(settings.timeout_milliseconds, "The timeout", blank=0) / 1000 or None
        own_file = Path(str(owner.locate(settings.known_hosts).resolved())) if settings.known_hosts else None
        strict = owner.resolve(settings.strict_host_key_checking).lower() in ("yes", "ask")
        owner.log.detailed(f"Connecting to {self._host}:{self._port} as {self._user}")
        log_in(
            self.client,
            self._host,
            self._port,
            self._user,
            HostKeys(self._host, self._port, own_file=own_file, strict=strict),
            password=owner.password(settings.password) or None,
            pkey=self._key() if settings.uses_key else None,
            sock=self._tunnel(seconds_or_none),
            timeout=seconds_or_none,
            compress=owner.resolve(settings.compression).startswith("zlib"),
            look_for_keys=False,
        )

    def _key(self) -> Any:
        file, passphrase = self._owner.locate(self._settings.key_file), self._owner.password(self._settings.passphrase)
        text = file.read_bytes().decode(errors="replace")
        # paramiko tells a key's kind only from a local file.
        for kind in (self._paramiko.Ed25519Key, self._paramiko.ECDSAKey, self._paramiko.RSAKey):
            with suppress(self._paramiko.SSHException, ValueError):
                return kind.from_private_key(io.StringIO(text), passphrase or None)
        raise HopError(f"The key {file} cannot be read: its passphrase is wrong, or it is not in OpenSSH or PEM format")

    def _tunnel(self, seconds: float | None) -> socket.socket | None:
        owner, settings = self._owner, self._settings
        if not (host := owner.resolve(settings.proxy_host)):
            return None
        user = owner.resolve(settings.proxy_user)
        login = {"Proxy-Authorization": basic(user, owner.password(settings.proxy_password))} if user else {}
        proxy = http.client.HTTPConnection(
            host, owner.number(settings.proxy_port, "The proxy port", blank=PROXY_PORT), seconds
        )
        proxy.response_class = _UnbufferedResponse
        proxy.set_tunnel(self._host, self._port, login)
        proxy.connect()
        return proxy.sock
