import gzip
from pathlib import Path

from tests.engine.support import grid, pipeline, run, transform

FIELDS = [
    "s",
    "i:Integer:000",
    "n:Number:0.0",
    "big:BigNumber:0.00",
    "b:Boolean",
    "d:Date:yyyy-MM-dd",
    "t:Timestamp:yyyy-MM-dd HH:mm:ss.SSSSSSSSS",
    "bytes:Binary",
]
ROWS = [
    ["é€", "007", "1.5", "12345678901234567890.25", "Y", "1960-01-02", "1960-01-02 03:04:05.123456789", "x"],
    [None] * 8,
]


def write(file, rows=ROWS, **options):
    return run(pipeline(grid("In", FIELDS, rows), transform("Out", "CubeOutput", file={"name": file, **options})))


def read(file, succeeds=True, **options):
    return run(pipeline(transform("In", "CubeInput", file={"name": file}, **options)), succeeds=succeeds)


def test_values_and_masks_come_back_as_they_were(tmp_path):
    written = write(tmp_path / "new/rows.cube", filename_create_parent_folders=True)
    back = read(tmp_path / "new/rows.cube")
    assert (back.rows("In"), back.text("In")) == (written.rows("In"), written.text("In"))
    assert len(read(tmp_path / "new/rows.cube", limit=1).rows("In")) == 1


def test_a_file_from_hop_with_lazily_read_fields_is_read():
    assert read(Path(__file__).with_name("lazy.cube")).rows("In") == [("é", 1234.5), (None, 2.0)]


def test_without_rows_the_file_has_the_fields_or_is_not_made(tmp_path):
    write(tmp_path / "none.cube", [], do_not_open_newfile_init=True)
    write(tmp_path / "empty.cube", [])
    assert [file.name for file in tmp_path.iterdir()] == ["empty.cube"]
    assert len(read(tmp_path / "empty.cube").names("In")) == len(FIELDS)


def test_a_file_that_is_cut_short_is_an_error(tmp_path):
    file = tmp_path / "rows.cube"
    write(file)
    file.write_bytes(gzip.compress(gzip.decompress(file.read_bytes())[:-3]))
    outcome = read(file, succeeds=False)
    assert ("is cut short" in outcome.result.reason, len(outcome.rows("In"))) == (True, 1)
