import gzip
import re

import pytest

from engine.connectors.files import open_files
from engine.values.sizes import FEW_ROWS
from tests.engine.connectors.files.trees import fields, make_tree, read_tree, read_zip, result_names
from tests.engine.support import grid, pipeline, run, transform

PAIRS = grid("Rows", ["word", "n:Integer"], [("a", 1), ("b", 2), ("a", 3)])


@pytest.fixture
def write(tmp_path):
    def go(source, file=(), succeeds=True, **options):
        file = {"name": tmp_path / "out", "extention": "txt", **dict(file)}
        usual = {"header": True, "format": "UNIX", "enclosure_fix_disabled": False}
        step = transform("Write", "TextFileOutput", file=file, **usual | options)
        return run(pipeline(source, step), succeeds=succeeds)

    return go


@pytest.fixture
def written(tmp_path):
    return lambda name="out.txt": (tmp_path / name).read_bytes().decode()


@pytest.mark.parametrize("separator", [",", ",,"])
def test_line_breaks_quotes_and_numbers_with_the_separator_are_enclosed(write, written, separator):
    rows = grid("Rows", ["a", "n:Number"], [("two\nlines", "1.5"), ('5"', ""), ("", "2")])
    write(rows, separator=separator, header=False, fields=fields("a", {"name": "n", "format": f"0.#'{separator}'"}))
    expected = '"two\nlines"|"1.5|"\n"5"""|\n|"2|"\n'
    assert written() == expected.replace("|", separator)


@pytest.mark.parametrize(
    ("last_type", "options"),
    [
        ("String", {}),
        ("String", {"separator": "."}),
        ("String", {"separator": "||", "enclosure_forced": True}),
        ("String", {"file": {"splitevery": 1000}}),
        ("String", {"fields": fields({"name": "i", "nullif": "?"})}),
        ("String", {"fields": fields("n:Number:0.00")}),
        ("Binary", {}),
    ],
)
def test_many_numbers_are_written_as_a_few_are(tmp_path, write, last_type, options):
    rows = [(-7, "-1.005", "x"), (0, "0.125", "y"), ("", "", "")]
    declared = ["i:Integer", "n:Number:0.000", f"b:{last_type}"]
    write(grid("Rows", declared, rows), header=False, **options)
    (few,) = read_tree(tmp_path).values()
    write(grid("Rows", declared, rows * FEW_ROWS), header=False, **options)
    assert list(read_tree(tmp_path).values()) == [few * FEW_ROWS]


def test_the_bytes_written_are_counted(write, written):
    assert write(PAIRS).copy("Write").bytes_written == len(written())


def test_forced_enclosures_go_round_text_only(write, written):
    write(grid("Rows", ["a", "n:Integer"], [("x", 1), ("", "")]), enclosure_forced=True, format="DOS")
    assert written() == '"a";n\r\n"x";1\r\n;\r\n'


def test_nothing_is_enclosed_when_the_fix_is_disabled(write, written):
    write(grid("Rows", ["a"], [("x;y",)]), enclosure_fix_disabled=True)
    assert written() == "a\nx;y\n"


def test_an_inherited_length_pads_and_only_a_listed_one_cuts(write, written):
    rows = grid("Rows", [{"name": "a", "type": "String", "length": 3}], [("é",), ("longer",)])
    write(rows)
    assert written() == "a\né  \nlonger\n"
    write(rows, fields=fields({"name": "a", "length": 3}))
    assert written() == "a\né  \nlon\n"


def test_listed_fields_have_their_own_masks_and_null_texts(write, written):
    rows = grid("Rows", ["day:Date:yyyy-MM-dd", "n:Integer"], [("2024-01-05", 9), ("", "")])
    listed = fields({"name": "n", "format": "", "length": 2}, {"name": "day", "format": "dd/MM", "nullif": "?"})
    write(rows, fields=listed)
    assert written() == "n;day\n 09;05/01\n;?\n"


def test_lazily_read_text_is_copied_while_its_format_is_unchanged(tmp_path, write, written):
    make_tree(tmp_path, {"in.csv": "1.50,2024-1-5\n"})
    declared = fields("n:Number:#.##", "day:Date:yyyy-MM-dd")
    source = transform("Read", "CSVInput", filename=tmp_path / "in.csv", lazy_conversion=True, fields=declared)
    write(source, header=False)
    assert written() == "1.50;2024-1-5\n"
    write(source, header=False, fields=fields("n:Number:0.000", "day:Date:dd/MM"))
    assert written() == "1.500;05/01\n"


def test_fast_dump_writes_values_as_java_shows_them(write, written):
    write(grid("Rows", ["n:Number:0", "b:Boolean"], [("12345678.9", "Y")]), file={"fast_dump": True}, header=False)
    assert written() == "1.23456789E7;true\n"


def test_binary_fields_are_written_as_they_are(write, written):
    write(grid("Rows", ["b:Binary", "a"], [("x;", "y;")]), header=False)
    assert written() == 'x;;"y;"\n'


def test_headers_and_footers_count_towards_a_split(tmp_path, write):
    outcome = write(PAIRS, file={"splitevery": 4}, footer=True, endedLine="END")
    assert read_tree(tmp_path) == {"out_0.txt": "word;n\na;1\nb;2\nword;n\n", "out_1.txt": "word;n\na;3\nword;n\nEND"}
    assert result_names(outcome) == ["out_0.txt", "out_1.txt"]


def test_rows_go_to_the_file_that_they_name_even_after_it_was_closed(tmp_path, write, monkeypatch):
    monkeypatch.setattr(open_files, "MAX_OPEN_FILES", 1)
    rows = grid("Rows", ["name", "n"], [(tmp_path / name, n) for n, name in enumerate(["x/a", "b", "x/a"])])
    write(rows, fileNameInField=True, fileNameField="name", fields=fields("n"), endedLine="END")
    assert read_tree(tmp_path) == {"b.txt": "n\n1\n", "x/a.txt": "n\n0\n2\nEND"}


def test_appending_adds_no_second_header_or_byte_order_mark(tmp_path, write):
    for _ in range(2):
        write(grid("Rows", ["a"], [("é",)]), file={"append": True}, encoding="UTF-16")
    assert (tmp_path / "out.txt").read_bytes() == "\ufeffa\né\né\n".encode("utf-16-be")


def test_without_rows_there_is_a_header_or_no_file(tmp_path, write):
    write(grid("Rows", ["a"], []), file={"do_not_open_new_file_init": True})
    assert read_tree(tmp_path) == {}
    write(grid("Rows", ["a"], []))
    assert read_tree(tmp_path) == {"out.txt": "a\n"}


def test_listed_fields_give_a_header_even_if_the_input_cannot_tell_its_layout(write, written):
    write(transform("Nothing", "Dummy"), fields=fields("a", "b"))
    assert written() == "a;b\n"


def test_files_may_be_compressed(tmp_path, write):
    write(PAIRS, compression="GZip")
    write(PAIRS, compression="Zip")
    assert gzip.decompress((tmp_path / "out.txt.gz").read_bytes()) == b"word;n\na;1\nb;2\na;3\n"
    assert read_zip(tmp_path / "out.zip") == {"out.txt": "word;n\na;1\nb;2\na;3\n"}
    assert "cannot be appended" in write(PAIRS, compression="Zip", file={"append": True}, succeeds=False).log


def test_the_name_may_have_the_date_time_and_copy(tmp_path, write):
    write(PAIRS, file={"add_date": True, "add_time": True, "split": True}, copies=2)
    assert [re.fullmatch(r"out_\d{8}_\d{6}_(\d)\.txt", name)[1] for name in read_tree(tmp_path)] in (
        ["0", "1"],
        ["1", "0"],
    )


def test_copies_may_not_overwrite_each_other(write):
    assert "Put the copy number in its name" in write(PAIRS, copies=2, succeeds=False).log


def test_a_missing_folder_is_named(tmp_path, write):
    outcome = write(PAIRS, file={"name": tmp_path / "no/out"}, create_parent_folder=False, succeeds=False)
    assert f"The folder {tmp_path}/no does not exist" in outcome.log


@pytest.mark.parametrize("before", [0, 2, 2 * FEW_ROWS])
@pytest.mark.parametrize("options", [{}, {"file": {"splitevery": 1000}}, {"separator": "||"}])
def test_a_letter_that_the_encoding_lacks_fails_its_row_after_the_rows_before_it(tmp_path, write, before, options):
    rows = grid("Rows", ["n", "city"], [("1", "Köln")] * before + [("2", "Łódź"), ("€", "Bonn")])
    outcome = write(rows, encoding="ISO-8859-1", header=False, succeeds=False, **options)
    assert f"Row {before + 1}: Field 'city': The encoding ISO-8859-1 has no 'Ł' (U+0141)" in outcome.log
    (file,) = tmp_path.iterdir()
    assert file.read_bytes().count("Köln\n".encode("latin-1")) == file.read_bytes().count(b"\n") == before


def test_a_header_that_the_encoding_cannot_hold_fails(write):
    assert "US-ASCII has no 'ß'" in write(grid("Rows", ["Straße"], [("x",)]), encoding="US-ASCII", succeeds=False).log


def test_a_row_without_a_file_name_fails_after_the_rows_before_it(tmp_path, write):
    rows = grid("Rows", ["name", "n"], [(tmp_path / "a", 1), ("", 2), (tmp_path / "a", 3)])
    outcome = write(rows, fileNameInField=True, fileNameField="name", fields=fields("n"), succeeds=False)
    assert "Row 2: Field 'name' has no file name" in outcome.log
    assert read_tree(tmp_path) == {"a.txt": "n\n1\n"}


@pytest.mark.parametrize("rows", [[], [("1",)]])
def test_the_listed_formats_are_passed_on_with_or_without_rows(write, rows):
    outcome = write(grid("Rows", ["n:Number"], rows), fields=fields("n:Number:0.00"))
    assert outcome.batch("Write").layout["n"].mask == "0.00"
