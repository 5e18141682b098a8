"""Finds a server's programs, and runs one in a throw-away folder on a free loopback port."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

HOST = "127.0.0.1"
START_SECONDS = 60
# Database servers refuse to run as root.
UNPRIVILEGED = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}


def absent(reason):
    """Skips the test, except in CI, where a skipped server would hide its tests."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def find_program(name, *folders):
    found = shutil.which(name, path=os.pathsep.join([os.environ.get("PATH", ""), *map(str, folders)]))
    if not found:
        absent(f"{name} is not installed")
    return found


def free_port():
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return probe.getsockname()[1]


@contextmanager
def server_folder():
    with tempfile.TemporaryDirectory(prefix="hopcontrol-server-") as folder:
        if UNPRIVILEGED:
            os.chown(folder, UNPRIVILEGED["user"], UNPRIVILEGED["group"])
        yield Path(folder)


def run_in(folder, command):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, **UNPRIVILEGED)
    assert done.returncode == 0, done.stdout + done.stderr


class ServerProcess:
    """It can be stopped, and started again on the same folder and port."""

    def __init__(self, folder, command, answers, stop_signal):
        self._folder, self._command, self._answers, self._stop_signal = folder, command, answers, stop_signal

    def start(self):
        log = self._folder / "server.log"
        with log.open("ab") as output:
            self._process = subprocess.Popen(
                self._command, cwd=self._folder, stdout=output, stderr=output, **UNPRIVILEGED
            )
        deadline = time.monotonic() + START_SECONDS
        while not self._answers():
            assert self._process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.05)

    def stop(self):
        self._process.send_signal(self._stop_signal)
        self._process.wait()

    @property
    def pid(self):
        return self._process.pid


@contextmanager
def serving(folder, command, *, answers, stop=signal.SIGKILL):
    """Runs the server until the block ends. The block starts once `answers()` is true."""
    process = ServerProcess(folder, command, answers, stop)
    try:
        process.start()
        yield process
    finally:
        process.stop()
