import subprocess
import sys

PARKING_BESIDE_A_READER = """
import threading
from engine.kernels.spill import Spill
from engine.values.batch import Batch
from engine.values.field import Field, Layout

batch = Batch.from_rows(Layout([Field("word")]), [["a"]] * 1000)
spill, parked = Spill(), []
parking = threading.Thread(target=lambda: parked.extend(spill.park(batch) for _ in range(20)))
parking.start()
while parking.is_alive():
    len(batch)
print(sum(spill.fetch(each).rows() == batch.rows() for each in parked))
"""


def test_a_batch_can_be_parked_while_another_branch_reads_it():
    # In a process of its own, since the deadlock would hold the GIL.
    done = subprocess.run([sys.executable, "-c", PARKING_BESIDE_A_READER], capture_output=True, text=True, timeout=60)
    assert done.stdout == "20\n", done.stderr
