from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import polars as pl

from engine.transforms.parquet import parquet_output
from tests.engine.support import grid, numbers, pipeline, run, transform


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


def test_files_are_split_and_named_even_when_rows_wait_on_disk(tmp_path, monkeypatch):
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
