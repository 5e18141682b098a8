"""The keys by which SSH servers are recognised. A host's first key is remembered, and any other is refused."""

import logging
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from engine.errors import HopError
from engine.optional import require

SSH_PORT = 22


class HostKeys:
    """It is the SSH client's policy for a host without a key."""

    def __init__(self, host: str, port: int, *, own_file: Path | None = None, strict: bool = False) -> None:
        self._name = host.lower() if port == SSH_PORT else f"[{host.lower()}]:{port}"
        self._client_name = host if port == SSH_PORT else f"[{host}]:{port}"
        self._strict = strict
        # Apart from OpenSSH's file, so that neither `ssh` nor a strict connection trusts a key that nobody checked.
        self._remembered = Path(
            os.environ.get("HOPCONTROL_KNOWN_HOSTS") or os.path.expanduser("~/.config/hopcontrol/known_hosts")
        )
        self._file = own_file or Path(os.path.expanduser("~/.ssh/known_hosts"))
        if own_file and not own_file.is_file():
            raise HopError(f"The known hosts file {own_file} does not exist")

    def teach(self, client: Any) -> None:
        keys = self._keys_in(self._file)
        if not keys and not self._strict:
            self._file = self._remembered
            keys = self._keys_in(self._file)
        for key in keys:
            client.get_host_keys().add(self._client_name, key.get_name(), key)
        client.set_missing_host_key_policy(self)

    def missing_host_key(self, client: Any, name: str, key: Any) -> None:
        if self._strict:
            raise HopError(f"The server {name} was not found in known_hosts ({self._file}), and checking is strict")
        try:
            self._remembered.parent.mkdir(parents=True, exist_ok=True)
            with self._remembered.open("a") as file:
                file.write(f"{self._name} {key.get_name()} {key.get_base64()}\n")
        except OSError as error:
            # As OpenSSH does, for a container with no home folder.
            logging.warning("The key of %s cannot be remembered: %s. Set HOPCONTROL_KNOWN_HOSTS", name, error)

    def refusal(self, key: Any) -> HopError:
        return HopError(
            f"The host key of {self._name} has changed, to {key.fingerprint}, so it may be another server. "
            f"If the change is expected, forget the old key: ssh-keygen -R '{self._name}' -f {self._file}"
        )

    def _keys_in(self, file: Path) -> list[Any]:
        """paramiko's own loader gives up at a line that it does not know, such as one with @cert-authority."""
        paramiko = require("paramiko", "sftp")
        known = paramiko.HostKeys()
        with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
            for line in map(str.strip, file.read_text(errors="replace").splitlines()):
                with suppress(paramiko.hostkeys.InvalidHostKey, paramiko.SSHException, ValueError):
                    if not line.startswith(("#", "@")) and (entry := paramiko.hostkeys.HostKeyEntry.from_line(line)):
                        for name in entry.hostnames:
                            known.add(name, entry.key.get_name(), entry.key)
        return list((known.lookup(self._name) or known.lookup(self._client_name) or {}).values())
