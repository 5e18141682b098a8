"""Pushes to a repository on this machine. jobs.projects.inspection runs it as a confined process."""

import json
import os
import subprocess
import sys

from jobs.process.specification import Specification

# Git distrusts another user's repository for its hooks, which can do no more here than a job.
_RECEIVE = "--receive-pack=git -c 'safe.directory=*' receive-pack"


def main(specification: Specification, command: str, arguments: list[str]) -> None:
    """Answers with what git said if it failed."""
    environment = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull, "LC_ALL": "C"}
    done = subprocess.run(["git", command, _RECEIVE, *arguments], env=environment, capture_output=True)
    json.dump(done.stderr.decode(errors="replace") or "It failed" if done.returncode else "", sys.stdout)
