"""Branches share their batches, and nothing that one does with what a batch gives it may reach another."""

import subprocess
import sys

import polars as pl
import pytest

from engine.transforms.flow.delay import Delay
from engine.values.batch import Batch
from engine.values.field import Field, Layout
from engine.values.sizes import BATCH_ROWS
from engine.values.types import HopType
from tests.engine.support import dummy, numbers, pipeline, run, transform

ROWS = [(1, "a text too long to lie in its view"), (2, "b"), (3, None)]
FRAME_CHANGES = {
    "extend": lambda frame: frame.extend(frame.clone()),
    "vstack": lambda frame: frame.vstack(frame.clone(), in_place=True),
    "hstack": lambda frame: frame.hstack([frame["0"].alias("more")], in_place=True),
    "drop": lambda frame: frame.drop_in_place("0"),
    "insert": lambda frame: frame.insert_column(0, frame["0"].alias("more")),
    "replace": lambda frame: frame.replace_column(0, frame["0"] * 0),
    "cell": lambda frame: frame.__setitem__((0, "0"), 0),
    "names": lambda frame: setattr(frame, "columns", frame.columns[::-1]),
}
COLUMN_CHANGES = {
    "scatter": lambda column: column.scatter(0, column[1]),
    "append": lambda column: column.append(column.clone()),
    "extend": lambda column: column.extend(column.clone()),
    "sort": lambda column: column.sort(descending=True, in_place=True),
}


def words():
    return Batch.from_rows(Layout([Field("n", HopType.INTEGER), Field("word")]), ROWS)


@pytest.mark.parametrize("change", FRAME_CHANGES.values(), ids=FRAME_CHANGES)
def test_neither_the_frame_that_a_batch_gave_nor_the_one_that_it_took_can_change_it(change):
    frame = words().frame
    batch = words().with_frame(frame)
    change(frame)
    change(batch.frame)
    assert not frame.equals(words().frame)
    assert batch.frame.equals(words().frame)


@pytest.mark.parametrize("change", COLUMN_CHANGES.values(), ids=COLUMN_CHANGES)
def test_neither_can_the_columns(change):
    taken = [pl.Series(values) for values in zip(*ROWS, strict=True)]
    batch = Batch.from_columns(words().layout, taken)
    given = [
        batch.column("n"),
        batch.text("word"),
        batch.carried("word"),
        batch.stored("n"),
        *dict(batch.pairs()).values(),
    ]
    for column in (*taken, *given):
        change(column)
    assert batch.rows() == ROWS


def test_a_transform_that_changes_its_rows_in_place_leaves_the_other_branch_alone(monkeypatch):
    def careless(_, batch):
        batch.column("n").scatter(0, 0)
        frame = batch.frame
        frame.replace_column(0, -frame["0"])
        return batch.with_frame(frame)

    monkeypatch.setattr(Delay, "process", careless)
    count = BATCH_ROWS + 5
    steps = *numbers(count, distribute=False), transform("Careless", "Delay"), dummy("Other")
    hops = [("Numbers rows", "Numbers"), ("Numbers", "Careless"), ("Numbers", "Other")]
    outcome = run(pipeline(*steps, hops=hops))
    assert outcome.batch("Other").values("n") == list(range(1, count + 1))
    assert outcome.batch("Careless").values("n") == list(range(-1, -count - 1, -1))


LOCKING_BESIDE_A_READER = """
import io, threading
from engine.kernels.spill import Spill
from engine.values.batch import Batch
from engine.values.field import Field, Layout

batch = Batch.from_rows(Layout([Field("word")]), [["a"]] * 1000)
spill, parked = Spill(), []

def lock():
    for _ in range(5):
        parked.append(spill.park(batch))
        batch.frame.write_ipc_stream(io.BytesIO())
        batch.frame.write_json(io.BytesIO())
        batch.frame.write_avro(io.BytesIO())
        batch.frame.hash_rows()
        batch.frame.transpose()

locking = threading.Thread(target=lock)
locking.start()
while locking.is_alive():
    len(batch), batch.frame.height
print(sum(spill.fetch(each).rows() == batch.rows() for each in parked))
"""


def test_calls_that_lock_a_frame_cannot_deadlock_with_a_branch_that_reads_the_batch():
    # In a process of its own, since the deadlock would hold the GIL.
    done = subprocess.run([sys.executable, "-c", LOCKING_BESIDE_A_READER], capture_output=True, text=True, timeout=60)
    assert done.stdout == "5\n", done.stderr
