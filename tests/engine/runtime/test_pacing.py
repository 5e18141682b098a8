"""How far one transform gets ahead of the next: in bytes, in step, and when it fails."""

import threading
import time

import pytest

from engine.runtime.exchange import UNDERWAY_BYTES
from engine.values.batch import Batch
from engine.values.field import Field
from engine.values.sizes import BATCH_BYTES, BATCH_ROWS, GROWN_BYTES, LEAST_PIECE_ROWS
from engine.values.types import HopType, repeated
from tests.engine.support import OUT, dummy, grid, numbers, pipeline, prepare, run, transform, wait_until, with_row_set


def large_rows(count, size):
    field = {"name": "text", "type": "String", "nullif": "x" * size}
    return transform("In", "RowGenerator", limit=count, fields={"field": field})


def failing_after(count):
    return transform("Fail", "Abort", abort_option="ABORT_WITH_ERROR", message="Bad row", row_threshold=count)


def test_large_rows_travel_in_batches_of_bounded_bytes():
    outcome = run(pipeline(large_rows(400, 100_000), OUT))
    assert outcome.copy("Out").counters.read == 400
    assert max(batch.size for batch in outcome.written["Out"]) <= GROWN_BYTES


def test_rows_that_share_one_huge_text_do_not_travel_one_by_one():
    rows = Batch.of([(Field("document"), repeated("x" * BATCH_BYTES, HopType.STRING, 2 * LEAST_PIECE_ROWS))])
    assert [*map(len, rows.pieces(rows=1000))] == [LEAST_PIECE_ROWS] * 2


def test_a_long_chain_holds_no_more_bytes_than_a_short_one():
    size, count = BATCH_BYTES // 100, 3000
    outcome = prepare(pipeline(large_rows(count, size), *(dummy(f"Step {n}") for n in range(30)), OUT))
    go_on = threading.Event()
    outcome.copy("Out").read_listeners.append(lambda _: go_on.wait())
    outcome.execution.start()
    wait_until(lambda: all(copy.party.awaits for copy in outcome.execution.copies[:-1]))
    assert outcome.copy("In").counters.written * size <= UNDERWAY_BYTES + GROWN_BYTES
    go_on.set()
    assert outcome.execution.wait(30).lines.read == count


@pytest.mark.parametrize(("row_set", "asked"), [(10, 1000), (1000, 10)])
def test_in_step_no_transform_is_more_than_one_small_batch_ahead(tmp_path, row_set, asked):
    hops = [("Numbers rows", "Numbers"), ("Numbers", "A"), ("Numbers", "B"), ("B", "Out")]
    definition = pipeline(*numbers(95, distribute=False), dummy("A"), dummy("B"), OUT, hops=hops)
    outcome = with_row_set(definition, tmp_path, row_set)
    outcome.execution.exchange.keep_in_step(asked)
    leads = []

    def look(_):
        time.sleep(0.001)
        leads.append(outcome.copy("A").counters.read - outcome.copy("Out").counters.written)

    outcome.copy("Out").read_listeners.append(look)
    assert outcome.execution.run().success
    assert outcome.batch("Out").values("n") == list(range(1, 96))
    assert max(leads) <= 10


def test_in_step_a_stream_that_splits_and_rejoins_still_finishes():
    wait = transform("Wait", "BlockUntilTransformsFinish", transforms={"transform": {"name": "Side"}})
    hops = [("Numbers rows", "Numbers"), ("Numbers", "Wait"), ("Numbers", "Side")]
    outcome = prepare(pipeline(*numbers(50, distribute=False), wait, dummy("Side"), hops=hops))
    outcome.execution.exchange.keep_in_step(4)
    assert outcome.execution.run().success
    assert outcome.batch("Wait").values("n") == list(range(1, 51))


def test_the_rows_before_a_failure_arrive_but_for_a_row_set(tmp_path):
    good = 2 * BATCH_ROWS + 20
    outcome = with_row_set(pipeline(*numbers(2 * good), failing_after(good), dummy("Slow"), OUT), tmp_path, 5)
    outcome.copy("Slow").read_listeners.append(lambda _: time.sleep(0.02))
    assert outcome.execution.run().reason == "Transform 'Fail': Bad row"
    assert outcome.copy("Out").counters.written >= good - 5
    assert outcome.copy("Out").status == "Stopped"


def test_a_failure_does_not_wait_for_a_few_slow_rows():
    delay = transform("Delay", "Delay", timeout=1, scaletime="hours")
    assert not run(pipeline(*numbers(9), failing_after(2), delay), succeeds=False).written["Delay"]


def test_a_failure_ends_the_run_though_another_source_keeps_the_same_reader_busy(tmp_path):
    endless = transform("Endless", "RowGenerator", limit=10**12, fields={"field": {"name": "a", "type": "String"}})
    steps = (grid("In", ["a"], [["x"]] * 30), failing_after(20), endless, OUT)
    outcome = with_row_set(pipeline(*steps, hops=[("In", "Fail"), ("Fail", "Out"), ("Endless", "Out")]), tmp_path, 1)
    outcome.copy("Out").read_listeners.append(lambda _: time.sleep(0.005))
    assert outcome.execution.run().reason == "Transform 'Fail': Bad row"
