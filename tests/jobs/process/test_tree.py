import subprocess
import sys

import psutil
import pytest

from jobs.process.tree import kill_tree
from tests.jobs.service import ROOT, eventually, is_alive

# A child in its group, and a daemon: in a session of its own, and deserted by its parent.
JOB = """
import subprocess, sys
from jobs.process import tree
tree.adopt_orphans()
child = subprocess.Popen(["sleep", "60"])
subprocess.run(["sh", "-c", "sleep 60 &"], start_new_session=True)
print(flush=True)
sys.stdin.readline()
assert tree.has_children()
tree.kill_children()
assert not tree.has_children()
"""


@pytest.mark.parametrize("killed", [True, False])
def test_nothing_that_a_job_started_outlives_it(killed):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with psutil.Popen([sys.executable, "-c", JOB], cwd=ROOT, start_new_session=True, **pipes) as job:
        job.stdout.readline()
        started = job.children(recursive=True)
        if killed:
            kill_tree(job.pid)
    assert len(started) == 2 and job.returncode == (-9 if killed else 0)
    eventually(lambda: not any(map(is_alive, started)), seconds=5)
