import json
import re
import threading
import time

import pytest

from engine.errors import HopError
from engine.runtime.exchange import OVERFLOW_ROWS
from engine.runtime.sniffing import Sniffer
from engine.values.batch import Batch
from engine.values.field import Field, Layout
from engine.values.sizes import BATCH_ROWS
from tests.engine.support import OUT, dummy, grid, numbers, pipeline, prepare, run, transform, wait_until, with_row_set

ENDLESS = pipeline(transform("In", "RowGenerator", never_ending=True, interval_in_ms=1, row_time_field="at"), OUT)


def started(definition):
    outcome = prepare(definition)
    outcome.execution.start()
    wait_until(lambda: outcome.copy("Out").counters.read)
    return outcome


def test_a_stop_ends_every_copy_and_adds_no_error():
    outcome = started(ENDLESS)
    outcome.execution.stop()
    result = outcome.execution.wait(10)
    assert (result.stopped, result.errors, outcome.execution.status) == (True, 0, "Stopped")
    assert [copy.status for copy in outcome.execution.copies] == ["Stopped", "Stopped"]


def test_a_pipeline_that_is_stopped_before_it_starts_moves_no_row():
    outcome = prepare(pipeline(*numbers(3)))
    assert outcome.execution.prepare()
    outcome.execution.stop()
    assert outcome.execution.run().lines.written == 0
    assert outcome.execution.status == "Stopped"


def test_a_pause_holds_the_rows_until_it_is_lifted():
    outcome = started(ENDLESS)
    counters = outcome.copy("Out").counters
    outcome.execution.pause()
    time.sleep(0.05)
    held = counters.read
    time.sleep(0.1)
    assert counters.read <= held + 1
    assert {each["status"] for each in outcome.execution.snapshot()["transforms"]} == {"Paused"}
    outcome.execution.resume()
    wait_until(lambda: counters.read > held + 1)
    outcome.execution.pause()
    outcome.execution.stop()
    assert outcome.execution.wait(10).stopped


def test_one_failure_stops_the_other_transforms():
    fail = transform("Fail", "Abort", abort_option="ABORT_WITH_ERROR", message="No more", row_threshold=2)
    outcome = run(pipeline(transform("In", "RowGenerator", never_ending=True, interval_in_ms=0), fail), succeeds=False)
    assert (outcome.result.errors, outcome.result.reason) == (1, "Transform 'Fail': No more")
    assert outcome.execution.status == "Finished (with errors)"
    assert "Pipeline is killing the other transforms!" in outcome.log


def test_a_failure_to_initialise_ends_the_run_before_a_row_moves():
    outcome = run(pipeline(*numbers(3, start_at="one"), OUT), succeeds=False)
    assert "Transform [Numbers.0] failed to initialize!" in outcome.log
    assert [copy.status for copy in outcome.execution.copies] == ["Halted", "Stopped", "Halted"]
    assert outcome.result.lines.written == 0


def test_a_slow_reader_holds_the_writer_back(tmp_path):
    outcome = with_row_set(pipeline(transform("In", "RowGenerator", limit=100 * BATCH_ROWS), OUT), tmp_path, 2)
    go_on = threading.Event()
    outcome.copy("Out").read_listeners.append(lambda _: go_on.wait())
    outcome.execution.start()
    wait_until(lambda: outcome.copy("In").party.awaits)
    assert outcome.copy("In").counters.written <= 3 * BATCH_ROWS
    go_on.set()
    assert outcome.execution.wait(10).lines.read == 100 * BATCH_ROWS


def test_a_stream_that_splits_and_rejoins_finishes_with_its_surplus_on_disk(tmp_path):
    count = 3 * OVERFLOW_ROWS
    wait = transform("Wait", "BlockUntilTransformsFinish", transforms={"transform": {"name": "Side"}})
    hops = [("Numbers rows", "Numbers"), ("Numbers", "Wait"), ("Numbers", "Side")]
    outcome = with_row_set(pipeline(*numbers(count, distribute=False), wait, dummy("Side"), hops=hops), tmp_path, 2)
    assert outcome.execution.run().success
    assert outcome.batch("Wait").values("n") == list(range(1, count + 1))
    assert outcome.copy("Wait").incoming["numbers"][0].spill


def test_transforms_that_wait_for_each_other_fail_instead_of_hanging():
    def waiting(name, other):
        return transform(name, "BlockUntilTransformsFinish", transforms={"transform": {"name": other}})

    outcome = run(pipeline(waiting("A", "B"), waiting("B", "A"), hops=[]), succeeds=False)
    assert "waiting for each other" in outcome.result.reason


def test_a_sniffer_keeps_the_latest_rows():
    outcome = prepare(pipeline(*numbers(BATCH_ROWS + 2), OUT))
    sniffer = Sniffer(3)
    outcome.copy("Out").read_listeners.append(sniffer)
    outcome.execution.run()
    assert sniffer.latest().values("n") == [BATCH_ROWS, BATCH_ROWS + 1, BATCH_ROWS + 2]


def test_a_snapshot_is_json_with_each_copys_counters():
    snapshot = json.loads(json.dumps(run(pipeline(*numbers(3), OUT)).execution.snapshot()))
    assert snapshot["status"] == "Finished"
    assert [(each["name"], each["read"], each["written"]) for each in snapshot["transforms"]] == [
        ("Numbers rows", 0, 3),
        ("Numbers", 3, 3),
        ("Out", 3, 3),
    ]


class TestProducer:
    ROW = Batch.from_rows(Layout([Field("a")]), [["x"]])

    def test_rows_pass_while_the_pipeline_runs(self):
        outcome = prepare(pipeline(transform("In", "Injector"), OUT))
        producer = outcome.execution.producer("In")
        outcome.execution.start()
        assert producer.put(self.ROW)
        wait_until(lambda: outcome.written["Out"])
        assert outcome.execution.status == "Running"
        producer.put(self.ROW)
        producer.finish()
        assert outcome.execution.wait(10).success
        assert outcome.rows("Out") == [("x",), ("x",)]
        with pytest.raises(HopError, match="has been finished"):
            producer.put(self.ROW)

    def test_it_tells_when_the_pipeline_was_stopped(self):
        execution = prepare(pipeline(transform("In", "Injector"))).execution
        producer = execution.producer("In")
        execution.start()
        execution.stop()
        assert execution.wait(10).stopped
        assert not producer.put(self.ROW)


class TestLog:
    ONE_ROW = (grid("In", ["a", "b"], [["x", None]]), OUT)

    def test_lines_have_hops_layout(self):
        log = run(pipeline(*self.ONE_ROW)).log
        assert re.search(
            r"^\d{4}/\d\d/\d\d \d\d:\d\d:\d\d - test - Execution started for pipeline \[test\]$", log, re.M
        )
        assert " - Out.0 - Finished processing (I=0, O=0, R=1, W=1, U=0, E=0)" in log

    @pytest.mark.parametrize(("level", "count"), [("Nothing", 0), ("Error", 1), ("Minimal", 3)])
    def test_a_level_hides_those_above_it(self, level, count):
        fail = transform("Fail", "SetVariable", fields={"field": {"field_name": "missing", "variable_name": "V"}})
        assert len(run(pipeline(self.ONE_ROW[0], fail), level=level, succeeds=False).lines) == count
