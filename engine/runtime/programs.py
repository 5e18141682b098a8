"""Runs another program for a transform or action, and ends it when the run is stopped."""

import errno
import io
import os
import signal
import subprocess
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import IO, Any, cast

import psutil

from engine.errors import HopError
from engine.kernels.threads import start_thread
from engine.locations.view import file_view
from engine.runtime.participant import Participant

# How long a stopped program has to clean up before it is killed.
GRACE_SECONDS = 2
_POLL_SECONDS = 0.05
_DISK_SECONDS = 0.2

LineReader = Callable[[str], object]


class NotStarted(HopError):
    """The program is missing, or may not be run."""


def run_program(
    owner: Participant[Any],
    command: Sequence[str],
    on_output: LineReader,
    on_error: LineReader,
    *,
    folder: Path | None = None,
    environment: Mapping[str, str] | None = None,
    output_errors: str = "replace",
) -> int:
    """Returns its exit status. No shell reads the command, so each item is one argument.

    `output_errors` is Python's handler for the bytes of its standard output that are not UTF-8.
    """
    owner.raise_if_stopped()
    owner.refuse_in_preview("runs a program")
    with files_on_disk(owner):
        child = _start(owner, command, folder, environment)
        cast(io.TextIOWrapper, child.stdout).reconfigure(errors=output_errors)
        try:
            waits = [
                start_thread(_read_lines, child.stdout, on_output),
                start_thread(_read_lines, child.stderr, on_error),
                start_thread(child.wait),
            ]
            for wait in waits:
                while wait.is_alive():
                    owner.raise_if_stopped()
                    wait.join(_POLL_SECONDS)
        except BaseException:
            _end(child)
            raise
    # Java reports a signal as a shell does.
    return child.returncode if child.returncode >= 0 else 128 - child.returncode


def files_on_disk(owner: Participant[Any]) -> AbstractContextManager[None]:
    """A program reads the disk itself, which has to hold the run's own files for as long."""
    say_once = cache(owner.log.basic)

    def wait(reason: str) -> None:
        say_once(reason)
        owner.sleep(_DISK_SECONDS)

    return file_view().all_on_disk(wait)


def keep_files_on_disk(owner: Participant[Any]) -> None:
    """The same until the outermost run ends, for a library that opens whichever files a user's code names."""
    outermost = owner.execution.lineage()[-1]
    if keep_files_on_disk not in outermost.shared:
        kept = ExitStack()
        kept.enter_context(files_on_disk(owner))
        outermost.shared[keep_files_on_disk] = kept
        outermost.finishers.append(lambda _: kept.close())


def output_text(content: bytes) -> str:
    """What a program printed, as the value of a field."""
    try:
        return content.decode()
    except UnicodeDecodeError as error:
        raise HopError(
            f"The output has the byte 0x{content[error.start]:02X}, which is not UTF-8. "
            "Have the command convert it, such as with iconv or base64"
        ) from None


def _start(
    owner: Participant[Any], command: Sequence[str], folder: Path | None, environment: Mapping[str, str] | None
) -> subprocess.Popen[str]:
    try:
        return subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=folder,
            env=environment,
            process_group=0,
            encoding="utf-8",
            errors="replace",
        )
    except ValueError as error:
        raise NotStarted(f'Cannot run program "{command[0]}": {error}') from None
    except OSError as error:
        if error.errno == errno.ENOEXEC:
            # Java gives a script without a #! line to the shell.
            return _start(owner, ["/bin/sh", *command], folder, environment)
        if error.errno == errno.ETXTBSY:
            # A script that was just written is still open in a child that another thread is starting.
            owner.sleep(_POLL_SECONDS)
            return _start(owner, command, folder, environment)
        raise NotStarted(f'Cannot run program "{command[0]}": error={error.errno}, {error.strerror}') from None


def _read_lines(stream: IO[str], reader: LineReader) -> None:
    with stream:
        for line in stream:
            reader(line.removesuffix("\n"))


def _end(child: subprocess.Popen[str]) -> None:
    """The group holds orphans that the tree has lost, and the tree holds those that have left the group."""
    descendants: list[psutil.Process] = []
    if child.returncode is None:
        with suppress(psutil.Error):
            descendants = psutil.Process(child.pid).children(recursive=True)
    for ending in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, ending)
        for descendant in descendants:
            with suppress(psutil.Error, OSError):
                if os.getpgid(descendant.pid) != child.pid:
                    descendant.send_signal(ending)
        with suppress(subprocess.TimeoutExpired):
            child.wait(GRACE_SECONDS)
