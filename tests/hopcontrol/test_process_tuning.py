import subprocess
import sys

PROGRAM = """
import gc, os, sys
from hopcontrol.command import main
assert "polars" not in sys.modules
main(["run", "--help"])
assert gc.isenabled() and gc.get_freeze_count()
print(os.environ["_RJEM_MALLOC_CONF"])
"""


def test_the_run_command_is_tuned_before_polars_reads_its_settings():
    done = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True, check=True)
    assert "narenas:" in done.stdout.splitlines()[-1].partition("dirty_decay_ms:500,")[2]
    assert not done.stderr
