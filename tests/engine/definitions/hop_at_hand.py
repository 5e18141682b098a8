"""Has the Apache Hop that HOP_HOME names open, save and run any number of files in one JVM."""

import os
import re
import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.hopapi.real_hop import HOP_HOME


class HopFailed(AssertionError):
    pass


@contextmanager
def hop_at_hand(folder):
    """Yields a function that takes "save" or "run", a file and variables. "save" gives the file as Hop saves it."""
    java_home = os.environ.get("HOP_JAVA_HOME") or os.environ.get("JAVA_HOME")
    command = [
        Path(java_home, "bin/java") if java_home else "java",
        *("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Duser.timezone=UTC", "-Duser.language=en"),
        *(f"-DHOP_CONFIG_FOLDER={folder}", f"-DHOP_AUDIT_FOLDER={folder}/audit", "-DHOP_AUTO_CREATE_CONFIG=Y"),
        *("-cp", "lib/core/*", Path(__file__).with_name("HopAtHand.java")),
    ]
    log = folder / "hop.log"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with log.open("wb") as output, subprocess.Popen(command, cwd=HOP_HOME, stderr=output, **pipes) as process:

        def ask(command, file, **variables):
            settings = (f"{name}={value}" for name, value in {"PROJECT_HOME": folder, **variables}.items())
            process.stdin.write("\t".join([command, str(file), *settings]).encode() + b"\n")
            process.stdin.flush()
            answer = b""
            while not answer.endswith(b"\0"):
                assert (more := process.stdout.read1()), log.read_text()[-5000:]
                answer += more
            if answer.startswith(b"!"):
                raise HopFailed(re.sub(r".*\tat .*\n", "", answer[1:-1].decode()))
            return answer[:-1]

        try:
            yield ask
        finally:
            process.kill()
