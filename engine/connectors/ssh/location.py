"""Files under `sftp://`. As in Hop, their paths start at the user's home folder."""

import stat
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any
from urllib.parse import SplitResult, unquote

from engine.connectors.ssh.host_keys import SSH_PORT, HostKeys
from engine.connectors.ssh.login import log_in
from engine.connectors.ssh.sftp import send
from engine.locations.location import Mode
from engine.locations.remote import TIMEOUT_SECONDS, Facts, RemoteLocation
from engine.optional import require

# Each is an SSH client with its SFTP client, which serves one thread at a time.
_idle: defaultdict[SplitResult, list[tuple[Any, Any]]] = defaultdict(list)


class SftpLocation(RemoteLocation):
    @contextmanager
    def _files(self) -> Iterator[Any]:
        with self._failures():
            client, files = _connection(self._server)
            try:
                yield files
            except (FileNotFoundError, PermissionError):
                _idle[self._server].append((client, files))
                raise
            except BaseException:
                # Answers to its requests may still be under way.
                client.close()
                raise
            _idle[self._server].append((client, files))

    @property
    def _key(self) -> str:
        return self._path[1:] or "."

    def _look(self) -> Facts:
        with self._files() as files:
            return _facts_of(files.stat(self._key))

    def _list(self) -> dict[str, Facts | None]:
        with self._files() as files:
            entries = files.listdir_attr(self._key)
        # A listing describes a link, not what it leads to.
        return {
            each.filename: _facts_of(each, is_link=False) if each.st_mode and not stat.S_ISLNK(each.st_mode) else None
            for each in entries
            if "/" not in each.filename
        }

    def _download(self, target: IO[bytes]) -> None:
        with self._files() as files:
            files.getfo(self._key, target)

    def _upload(self, source: IO[bytes], mode: Mode) -> None:
        with self._files() as files:
            send(files, source, self._key, mode)

    def make_folders(self) -> None:
        if self.is_folder():
            return
        self.parent.make_folders()
        try:
            with self._files() as files:
                files.mkdir(self._key)
        except OSError:
            # Another copy may have been quicker.
            if not self.is_folder():
                raise

    def _remove(self) -> None:
        is_folder = self.is_folder() and not self.is_link()
        with self._files() as files:
            (files.rmdir if is_folder else files.remove)(self._key)

    def is_link(self) -> bool:
        if self._known and self._known.is_link is not None:
            return self._known.is_link
        with self._files() as files:
            return stat.S_ISLNK(files.lstat(self._key).st_mode or 0)


def _facts_of(entry: Any, is_link: bool | None = None) -> Facts:
    return Facts(stat.S_ISDIR(entry.st_mode or 0), entry.st_size, (entry.st_mtime or 0) * 1000, is_link)


def _connection(server: SplitResult) -> tuple[Any, Any]:
    with suppress(IndexError):
        while True:
            client, files = _idle[server].pop()
            if not files.get_channel().closed:
                return client, files
            client.close()
    host, port = server.hostname or "", server.port or SSH_PORT
    user, password = (text and unquote(text) for text in (server.username, server.password))
    client = require("paramiko", "sftp").SSHClient()
    try:
        settings = {"password": password, "look_for_keys": not password, "timeout": TIMEOUT_SECONDS}
        log_in(client, host, port, user, HostKeys(host, port), **settings)
        files = client.open_sftp()
    except BaseException:
        client.close()
        raise
    files.get_channel().settimeout(TIMEOUT_SECONDS)
    return client, files
