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


def find_program(name, *folders):
    """Skips the test if it is absent, except in CI, where a skipped server would hide its tests."""
    found = shutil.which(name, path=os.pathsep.join([os.environ.get("PATH", ""), *map(str, folders)]))
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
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


@contextmanager
def serving(folder, command, *, answers, stop=signal.SIGKILL):
    """Runs the server until the block ends. The block starts once `answers()` is true."""
    log = folder / "server.log"
    with log.open("wb") as output:
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output, **UNPRIVILEGED)
    try:
        deadline = time.monotonic() + START_SECONDS
        while not answers():
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.05)
        yield
    finally:
        process.send_signal(stop)
        process.wait()
