import io
from datetime import UTC, date, datetime
from decimal import Decimal

import polars as pl
import pytest

from engine.api import HopError, Pipeline
from engine.definitions.field_options import FieldOptions
from engine.definitions.options import NoOptions
from engine.transforms.flow.dummy import Dummy
from engine.transforms.generate.row_generator import RowGenerator, RowGeneratorOptions
from engine.transforms.nested.declared_fields import DeclaredFields
from engine.transforms.nested.injector import Injector
from engine.values.types import HopType
from tests.engine.support import START, grid, pipeline, transform, workflow

NUMBERS = grid("Numbers", ["n:Integer"], [[n] for n in range(1, 7)])


def loaded(text, **options):
    return Pipeline.load(io.BytesIO(text.encode()), **options)


def through_injector(rows, *declared):
    built = Pipeline("inject")
    built.add("In", Injector, DeclaredFields(fields=list(declared)))
    run = built.prepare()
    collected = run.collect("In")
    with run:
        run.inject("In", rows)
    return collected.frame()


def test_a_pipeline_loads_from_a_path_or_a_uri(tmp_path):
    file = tmp_path / "a b.hpl"
    file.write_text(pipeline(NUMBERS))
    assert [Pipeline.load(source).run().lines.written for source in (file, file.as_uri())] == [6, 6]


def test_a_workflow_is_not_loaded_as_a_pipeline():
    with pytest.raises(HopError, match="is a workflow"):
        loaded(workflow(START))


def test_parameters_reach_a_built_pipeline_on_each_run():
    built = Pipeline("count", parameters={"ROWS": "2"})
    built.add("Rows", RowGenerator, RowGeneratorOptions(limit="${ROWS}"))
    assert [built.run().lines.written, built.run(parameters={"ROWS": "5"}).lines.written] == [2, 5]


def test_mistakes_in_building_are_named():
    built = Pipeline("wrong")
    built.add("a", Dummy)
    with pytest.raises(HopError, match="already has a transform named 'A'"):
        built.add("A", Dummy)
    with pytest.raises(HopError, match="RowGenerator takes RowGeneratorOptions, not NoOptions"):
        built.add("b", RowGenerator, NoOptions())
    with pytest.raises(HopError, match="no transform named 'c'"):
        built.hop("a", "c")


def test_every_type_comes_back_as_it_was_injected():
    frame = pl.DataFrame(
        {
            "text": ["a", None],
            "whole": [2**62, None],
            "real": [0.1, None],
            "money": [Decimal("12345678901234567890.05"), None],
            "flag": [True, None],
            "bytes": [b"\0", None],
            "moment": [datetime(9999, 12, 31, 23, 59, 59, 999999), None],
        }
    )
    assert through_injector(frame).rows() == frame.rows()


def test_values_that_polars_cannot_hold_come_as_text():
    nanos = pl.Series([int(datetime(2026, 1, 2, tzinfo=UTC).timestamp()) * 10**9 + 1]).cast(pl.Datetime("ns"))
    frame = through_injector(
        pl.DataFrame({"at": nanos, "huge": ["1" * 40]}), FieldOptions(name="huge", type=HopType.BIG_NUMBER)
    )
    assert frame.rows() == [("2026/01/02 00:00:00.000000001", "1" * 40)]


def test_tuples_follow_the_declared_fields_and_their_masks():
    declared = (
        FieldOptions(name="day", type=HopType.DATE, format="dd/MM/yyyy"),
        FieldOptions(name="n", type=HopType.NUMBER),
    )
    ((day, number),) = through_injector([("24/12/2026", 3)], *declared).rows()
    assert (day.date(), number) == (date(2026, 12, 24), 3.0)
    with pytest.raises(HopError, match="do not fit the injector's fields"):
        through_injector([(1, 2, 3)], *declared)


def test_a_listener_that_raises_fails_the_run():
    run = loaded(pipeline(NUMBERS)).prepare()
    run.listen("Numbers", lambda frame: frame["missing"])
    assert "missing" in run.wait().reason


def test_an_endless_run_times_out_and_can_be_stopped():
    built = Pipeline("endless")
    built.add("Rows", RowGenerator, RowGeneratorOptions(never_ending=True, interval_in_ms="5", row_time_field="at"))
    assert len(built.preview("Rows", limit=3)) == 3
    run = built.prepare()
    with pytest.raises(TimeoutError):
        run.wait(0.05)
    assert run.stop().stopped


def test_a_preview_deals_rows_as_a_whole_run_does_but_writes_nothing(tmp_path):
    writer = transform("Write", "TextFileOutput", file={"name": str(tmp_path / "out")})
    hops = [("Numbers", "Write"), ("Numbers", "Even"), ("Even", "Write")]
    previewed = loaded(pipeline(NUMBERS, writer, transform("Even", "Dummy"), hops=hops))
    assert previewed.preview("Even").frame()["n"].to_list() == [2, 4, 6]
    assert previewed.preview("Even", until=pl.col("n") > 2).frame()["n"].to_list() == [2, 4]
    assert not list(tmp_path.iterdir())


def test_a_saved_data_set_reads_back(tmp_path):
    loaded(pipeline(NUMBERS), project=tmp_path).preview("Numbers", limit=2).save_as_data_set("two")
    reader = loaded(pipeline(transform("Read", "DataSetInput", dataSetName="two")), project=tmp_path)
    assert reader.preview("Read").frame().rows() == [(1,), (2,)]
