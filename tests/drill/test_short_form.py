import subprocess
import sys

import pytest

from tests.drill.setups import SETUPS
from tests.drill.verdict import PROMISES
from tests.jobs.service import ROOT
from tests.servers.programs import find_program


@pytest.mark.timeout(300)
def test_the_service_keeps_its_promises_through_the_short_drill_on_both_setups():
    find_program("redis-server")
    # Side by side, as much of the time is spent waiting.
    command = [sys.executable, "-m", "tests.drill", "--short", "--setup"]
    drills = [subprocess.Popen([*command, name], cwd=ROOT, stdout=subprocess.PIPE, text=True) for name in SETUPS]
    reports = [drill.communicate()[0] for drill in drills]
    for drill, report in zip(drills, reports, strict=True):
        assert drill.returncode == 0 and report.count("  kept ") == len(PROMISES), report
