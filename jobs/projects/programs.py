"""Runs a program that may hang."""

import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path


def run_program(
    command: Sequence[str], *, folder: Path, environment: Mapping[str, str], seconds: float, given: bytes = b""
) -> subprocess.CompletedProcess[bytes]:
    """Nothing that it starts outlives the call, or this process. Raises subprocess.TimeoutExpired."""
    # The guard kills its process group when its input closes, which even SIGKILL to this process brings about.
    with subprocess.Popen(["sh", "-c", "read _; kill -9 0"], stdin=subprocess.PIPE, process_group=0) as guard:
        return subprocess.run(
            command,
            cwd=folder,
            env=environment,
            input=given,
            capture_output=True,
            timeout=seconds,
            process_group=guard.pid,
        )
