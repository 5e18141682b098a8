from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from engine.formats.parquet import ParquetTable
from engine.transforms.parquet import parquet_output
from engine.values import sizes
from tests.engine.support import grid, numbers, pipeline, run, transform, with_row_set


def reading(file, *fields, succeeds=True, **options):
    declared = [dict(zip(("source_field", "target_type"), each.split(), strict=True)) for each in fields]
    reader = transform("Read", "ParquetFileInput", filename_field="file", fields={"field": declared}, **options)
    return run(pipeline(grid("In", ["file"], [[file], [None]]), reader), succeeds=succeeds)


def test_each_type_is_written_as_hop_writes_it(tmp_path):
    fields = ["s", "i:Integer", "n:Number", "b:Boolean", "big:BigNumber", "d:Date:yyyy-MM-ddX", "t:Timestamp"]
    rows = grid("In", fields, [["é", 1, "2.5", "Y", "1.50", "2024-01-31Z", "2024-01-31 00:00:00.123456"], [None] * 7])
    writer = transform("Out", "ParquetFileOutput", filename_base=tmp_path / "out", compression_codec="GZIP")
    run(pipeline(rows, writer), properties={"user.timezone": "UTC"})
    day = datetime(2024, 1, 31, tzinfo=UTC)
    written = pl.read_parquet(tmp_path / "out.parquet.gz").rows()
    assert written == [("é", 1, 2.5, True, "1.5", day, day.replace(microsecond=123456)), (None,) * 7]


def test_files_are_split_and_named_even_with_several_row_groups(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet_output, "_BYTES_IN_MEMORY", 0)
    naming = {
        "filename_include_copy": True,
        "filename_include_split": True,
        "filename_compression_before_extension": True,
    }
    writer = transform(
        "Out",
        "ParquetFileOutput",
        filename_base=tmp_path / "new/out",
        filename_create_parent_folders=True,
        filename_split_size=3,
        compression_codec="SNAPPY",
        fields={"field": {"source_field": "n", "target_field": "number"}},
        **naming,
    )
    run(pipeline(*numbers(5), writer))
    written = {file.name: pl.read_parquet(file)["number"].to_list() for file in (tmp_path / "new").iterdir()}
    assert written == {"out-00-0001.snappy.parquet": [1, 2, 3], "out-00-0002.snappy.parquet": [4, 5]}


def test_copies_may_not_write_one_file(tmp_path):
    writer = transform("Out", "ParquetFileOutput", filename_base=tmp_path / "out", copies=2)
    assert "Put the copy number" in run(pipeline(*numbers(4), writer), succeeds=False).log


def test_columns_are_converted_to_their_fields(tmp_path):
    file = tmp_path / "in[1].parquet"
    pl.DataFrame(
        {"Id": [7], "price": [Decimal("1.25")], "x": [1e7], "day": [date(2024, 1, 31)], "g": [{"k": True}]}
    ).write_parquet(file)
    outcome = reading(file, "id String", "price Number", "x String", "g.k Integer", "day String")
    assert outcome.rows("Read") == [(str(file), "7", 1.25, "1.0E7", 1, "2024/01/31 00:00:00.000")]
    assert reading(file).names("Read") == ["file", "Id", "price", "x", "day", "g.k"]


def test_an_empty_file_can_give_a_row_of_nulls(tmp_path):
    pl.DataFrame(schema={"a": pl.Int32}).write_parquet(file := tmp_path / "in.parquet")
    assert reading(file, "a Integer", nulls_when_empty=True).rows("Read") == [(None, None)]


def test_a_missing_column_and_a_file_of_another_kind_are_named(tmp_path):
    pl.DataFrame({"a": [1]}).write_parquet(file := tmp_path / "in.parquet")
    assert "no column 'b'. Its columns are: a" in reading(file, "b String", succeeds=False).log
    file.write_text("a,b\n1,2\n3,4\n5,6\n")
    assert "cannot be read as a Parquet file" in reading(file, "a String", succeeds=False).log


def test_int96_timestamps_are_instants_that_reach_the_year_9999():
    # Written by pyarrow, as Polars cannot: 2026-07-01 12:00 and 9999-12-31 00:00.
    file = grid("In", ["file"], [[Path(__file__).with_name("int96.parquet")]])
    reader = transform("Read", "ParquetFileInput", filename_field="file")
    outcome = run(pipeline(file, reader), properties={"user.timezone": "Europe/Paris"})
    assert [at[:16] for _, at in outcome.text("Read")] == ["2026/07/01 14:00", "9999/12/31 01:00"]


UUID = "80000000-0000-0000-0000-0000000000ff"


@pytest.fixture
def logical(tmp_path):
    file = tmp_path / "in.parquet"
    columns = (
        f"""1 id, uuid '{UUID}' u, '{{"a": 1}}'::json j, interval 1 day i, [interval 1 day] l, {{'u': u, 'i': i}} g"""
    )
    nulls = ", ".join(["null"] * 5)
    duckdb.connect().sql(f"copy (select {columns} union all select 2, {nulls}) to '{file}'")
    return file


def test_uuid_and_json_columns_are_read_beside_ones_that_hop_has_no_type_for(logical):
    rows = reading(logical, "id Integer", "u String", "j String", "g.u UUID").rows("Read")
    assert [row[1:] for row in rows] == [(1, UUID, '{"a": 1}', UUID), (2, None, None, None)]
    assert reading(logical, "u Binary").rows("Read")[0][1] == bytes.fromhex(UUID.replace("-", ""))


@pytest.mark.parametrize(("column", "cause"), [("i", "an interval"), ("g.i", "an interval"), ("l", "a list")])
def test_such_a_column_is_named_if_it_is_asked_for(logical, column, cause):
    assert f"'{column}' is {cause}" in reading(logical, f"{column} String", succeeds=False).log


@pytest.mark.parametrize("store_schema", [False, True])
def test_each_logical_type_has_its_own_type_of_hops(tmp_path, store_schema):
    wide = Decimal("-" + "1" * 45 + ".50")
    columns = {
        "JSON": (pa.array(['{"a":1}'], pa.json_()), '{"a":1}'),
        "UUID": (pa.array([bytes.fromhex(UUID.replace("-", ""))], pa.uuid()), UUID),
        "BigNumber": (pa.array([wide], pa.decimal256(50, 2)), wide),
        "Timestamp": (pa.array([5], pa.timestamp("ms", "+02:30")), 5_000_000),
        "String": (pa.array(["a"]).dictionary_encode(), "a"),
        "Binary": (pa.array([b"\xff"]), b"\xff"),
        "Integer": (pa.array([2**32 - 1], pa.uint32()), 2**32 - 1),
    }
    table = pa.table({name: column for name, (column, _) in columns.items()})
    pq.write_table(table, file := tmp_path / "in.parquet", store_schema=store_schema)
    batch = reading(file).batch("Read")
    assert [field.type.value for field in batch.layout][1:] == list(columns)
    assert batch.rows()[0][1:] == tuple(value for _, value in columns.values())


def test_the_rows_before_a_bad_value_are_passed_on_and_its_row_is_named(tmp_path):
    pl.DataFrame({"a": [*"12345", "6", "x"], "b": [*"12345", "y", "7"]}).write_parquet(file := tmp_path / "in.parquet")
    outcome = reading(file, "a Integer", "b Integer", succeeds=False)
    assert [row[1] for row in outcome.rows("Read")] == [1, 2, 3, 4, 5]
    assert "in.parquet: Row 6: " in outcome.result.reason


def test_large_rows_are_read_a_few_at_a_time_however_large_the_row_group(tmp_path, monkeypatch):
    monkeypatch.setattr(sizes, "BATCH_BYTES", 25_000)
    pl.DataFrame({"t": [f"{n:010000}" for n in range(7)]}).write_parquet(file := tmp_path / "in.parquet")
    with file.open("rb") as stream:
        assert [len(each["t"]) for each in ParquetTable(stream).batches(["t"])] == [2, 2, 2, 1]


@pytest.mark.parametrize("codec", ["UNCOMPRESSED", "SNAPPY", "BROTLI", "ZSTD", "LZ4_RAW"])
def test_each_compression_is_the_one_that_other_readers_expect(tmp_path, codec):
    run(
        pipeline(
            *numbers(4), transform("Out", "ParquetFileOutput", filename_base=tmp_path / "a", compression_codec=codec)
        )
    )
    (file,) = tmp_path.iterdir()
    assert duckdb.connect().sql(f"select distinct compression from parquet_metadata('{file}')").fetchall() == [(codec,)]


def test_a_failure_leaves_the_old_file_and_no_half_one(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet_output, "_BYTES_IN_MEMORY", 0)
    pl.DataFrame({"a": [*"1234567", "x"]}).write_parquet(file := tmp_path / "in.parquet")
    (tmp_path / "out.parquet").write_text("old")
    declared = {"field": {"source_field": "a", "target_type": "Integer"}}
    reader = transform("Read", "ParquetFileInput", filename_field="file", fields=declared)
    writer = transform("Out", "ParquetFileOutput", filename_base=tmp_path / "out")
    outcome = with_row_set(pipeline(grid("In", ["file"], [[file]]), reader, writer), tmp_path, 1)
    assert not outcome.execution.run().success
    assert outcome.copy("Out").counters.output > 0
    assert sorted(each.name for each in tmp_path.iterdir()) == ["in.parquet", "metadata", "out.parquet"]
    assert (tmp_path / "out.parquet").read_text() == "old"
