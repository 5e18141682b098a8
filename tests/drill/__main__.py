"""Runs jobs, schedules and cancels while the service's processes and servers are killed. See docs/reliability.md."""

import argparse
import shutil
import signal
import sys
import tempfile
from pathlib import Path

from tests.drill.forms import FULL, SHORT
from tests.drill.run import run_drill
from tests.drill.setups import SETUPS


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.drill", description=__doc__)
    parser.add_argument("--setup", choices=SETUPS, help="only this one (default: both, one after the other)")
    parser.add_argument("--short", action="store_true", help="the form that runs among the tests")
    parser.add_argument("--seed", type=int, default=1, help="chooses the jobs, the cancels and the faults")
    asked = parser.parse_args()
    # As an exception, so that all that was started is stopped.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    passed = True
    for name in [asked.setup] if asked.setup else SETUPS:
        folder = Path(tempfile.mkdtemp(prefix=f"hopcontrol-drill-{name}-"))
        print(f"{name}, seed {asked.seed}, in {folder}", flush=True)
        if run_drill(SETUPS[name], SHORT if asked.short else FULL, asked.seed, folder):
            shutil.rmtree(folder)
            print(f"{name}: passed\n")
        else:
            passed = False
            print(f"{name}: FAILED. The marks and the roles' output are kept in {folder}\n")
    return 0 if passed else 1


sys.exit(main())
