import json

import pytest

from engine.connectors.files import text
from engine.formats.delimited import blocks, field_errors
from tests.engine.connectors.files.trees import fields, make_tree, result_names
from tests.engine.support import grid, pipeline, run, transform


@pytest.fixture
def reader(tmp_path):
    def build(content, *declared, **options):
        path = make_tree(tmp_path, {"in.csv": content}) / "in.csv"
        return transform(
            "Read", "CSVInput", **{"filename": path, "header": True, "fields": fields(*declared), **options}
        )

    return build


def read(step):
    return run(pipeline(step)).rows("Read")


def failure(step):
    return run(pipeline(step), succeeds=False).log


@pytest.mark.parametrize(
    "content",
    [
        "a,b\n1,é\n2,\n",
        "a,b\r\n1,é\r\n2,",
        "a,b\r1,é\r2,\r",
        '\ufeff"a","b"\n"1","é"\n"2",""\n',
        "\na,b\r\n\r\n1,é\n\n\n\n2\n\n",
        "a,b\n  \n1,é\n \r\n \n2,\n ",
        "a,b\n1,é\n2,\n ",
        "a,b\n1,é,\n2,,,\n",
        "a,b,c\n1,é,more\n2,,more\n",
        "a,b\n1,é\n2,\n".encode("utf-16"),
    ],
)
def test_a_file_gives_the_same_rows_however_it_was_saved(reader, content):
    assert read(reader(content, "a:Integer", "b")) == [(1, "é"), (2, None)]


def test_an_enclosure_counts_only_at_the_start_of_a_field(reader):
    content = 'a,b\n5" nail,"two\nlines"\n"say ""hi""","he said "no" twice"\n'
    assert read(reader(content, "a", "b")) == [('5" nail', "two\nlines"), ('say "hi"', 'he said "no" twice')]


def test_a_separator_may_be_long(reader):
    assert read(reader('a::b\n1::"x::y"\n::2\n', "a", "b", separator="::")) == [("1", "x::y"), (None, "2")]


def test_a_blank_line_of_a_one_column_dos_file_is_a_null(reader):
    assert read(reader("a\r\n1\r\n\r\n2\r\n", "a")) == [("1",), (None,), ("2",)]


@pytest.mark.parametrize("chunk", [7, 1000])
def test_a_short_row_does_not_swallow_the_next_but_a_broken_one_is_joined(reader, monkeypatch, chunk):
    monkeypatch.setattr(text, "CHUNK_BYTES", chunk)
    step = reader("a,b,c\n1,x\n2,y,z\n3,two\nlines,z\n4\n", "a", "b", "c", newline_possible=True)
    assert read(step) == [("1", "x", None), ("2", "y", "z"), ("3", "two\nlines", "z"), ("4", None, None)]


@pytest.mark.parametrize("rest", ["3,z\n", '3,"z"\n'])
@pytest.mark.parametrize("chunk", [9, 1000])
def test_an_unclosed_quote_names_its_line(reader, monkeypatch, chunk, rest):
    monkeypatch.setattr(text, "CHUNK_BYTES", chunk)
    assert "in.csv, line 4: the quote that opens" in failure(reader(f'a,b\n1,x\n\n2,"y\n{rest}', "a", "b"))


def test_an_endless_row_is_refused(reader, monkeypatch):
    monkeypatch.setattr(text, "CHUNK_BYTES", 16)
    monkeypatch.setattr(blocks, "MAX_RECORD_BYTES", 64)
    assert "line 2: a row is longer than" in failure(reader('a,b\n1,"x\n' + "2,y\n" * 100, "a", "b"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a;b\n1;x\n", "separated by ';', but the separator is ','"),
        ("Sales report\na,b\n1,x\n", "line 2: the column names are on this line"),
        ("b,a\nx,1\n", "'a' is declared as field 1, but the header has it in column 2"),
        ("a,b\n1,é\n".encode("cp1252"), "line 2: the text"),
    ],
)
def test_a_file_that_does_not_fit_the_layout_names_the_cause(reader, content, cause):
    assert cause in failure(reader(content, "a", "b"))


def test_a_missing_column_does_not_shift_the_others(reader):
    assert "is declared as field 3" in failure(reader("a,c\n1,3\n", "a", "b", "c"))


def test_the_declared_encoding_is_used(reader):
    assert read(reader("a\n€é\n".encode("cp1252"), "a", encoding="windows-1252")) == [("€é",)]


def test_rows_that_do_not_convert_go_down_the_error_hop(reader):
    step = reader("a,b\n1,2\nx,y\n3,4\n", "a:Integer", "b:Integer", rownum_field="row")
    outcome = run(pipeline(step, transform("Bad", "Dummy"), errors=[("Read", "Bad")]))
    assert outcome.rows("Read") == [(1, 2, 1), (3, 4, 3)]
    assert [(*row[:4], row[-1]) for row in outcome.rows("Bad")] == [(None, None, 2, 2, "CSVINPUT001")]
    assert "in.csv, row 2: Field 'a'" in failure(step)


def test_lazy_conversion_waits_until_a_value_is_used(reader):
    batch = run(pipeline(reader("a,b\n007,x\n", "a:Integer", "b:Integer", lazy_conversion=True))).batch("Read")
    assert batch.frame.rows() == [("007", "x")]
    assert batch.values("a") == [7]


def test_file_names_may_come_from_a_field(tmp_path, reader):
    make_tree(tmp_path, {"1.csv": "a\nx\n", "2.csv": "a\n", "3.csv": "a\ny\n"})
    names = [str(tmp_path / f"{n}.csv") for n in (1, 2, 3)]
    step = reader("", "a", filename_field="name", include_filename=True, rownum_field="row", add_filename_result=True)
    outcome = run(pipeline(grid("Names", ["name"], zip(names)), step))
    assert outcome.rows("Read") == [("x", names[0], 1), ("y", names[2], 1)]
    assert result_names(outcome) == ["1.csv", "2.csv", "3.csv"]


@pytest.mark.parametrize("copies", [2, 3, 7])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_parallel_copies_read_each_row_once(reader, copies, encoding):
    content = "a,b\r\n" + "".join(f"{n},é\r\n" for n in range(12))
    step = reader(content.encode(encoding), "a:Integer", "b", parallel=True, copies=copies)
    assert sorted(read(step)) == [(n, "é") for n in range(12)]


def test_fields_may_come_from_a_schema_definition(tmp_path, reader):
    schema = {
        "name": "s",
        "fieldDefinitions": [{"name": "n", "hopType": "Number", "decimalSymbol": ",", "trimType": 3}],
    }
    make_tree(tmp_path, {"metadata/schema-definition/s.json": json.dumps(schema)})
    step = reader("n\n 1,5 \n", separator=";", schemaDefinition="s", ignoreFields=True)
    assert run(pipeline(step), home=tmp_path).rows("Read") == [(1.5,)]


def test_a_number_is_not_rounded_to_a_later_mask_unless_it_was_a_sort_key(reader):
    source = reader("n\n0.125\n", "n:Number:#.#")
    sort = transform("Sort", "SortRows", fields={"field": {"name": "n"}})
    mask = transform("Mask", "SelectValues", fields={"meta": {"name": "n", "conversion_mask": "0.00"}})
    assert run(pipeline(source, mask)).text("Mask") == [("0.125",)]
    assert run(pipeline(source, sort, mask)).text("Mask") == [("0.12",)]


@pytest.mark.parametrize("chunk", [16, 1000])
@pytest.mark.parametrize(
    ("bad_line", "cause"),
    [
        (b"x,y", "row 8: Field 'a'"),
        (b"3,Smith, John", "row 8: '3,Smith, John' has 3 fields, but the header has 2"),
        (b'3,"y', "line 16: the quote that opens"),
        (b'3,"y\n\xe9"', "line 17: the text"),
    ],
)
def test_the_rows_before_a_bad_one_come_before_its_error(reader, monkeypatch, chunk, bad_line, cause):
    monkeypatch.setattr(text, "CHUNK_BYTES", chunk)
    content = b"a,b\n" + b'1,"x\ny"\n' * 7 + bad_line + b"\n4,z\n"
    outcome = run(pipeline(reader(content, "a:Integer", "b")), succeeds=False)
    assert f"in.csv, {cause}" in outcome.log
    assert outcome.rows("Read") == [(1, "x\ny")] * 7


def test_half_a_character_in_utf16_names_its_line_after_the_rows_before_it(reader):
    outcome = run(pipeline(reader("a\n1\n\ud83d\n2\n".encode("utf-16", "surrogatepass"), "a")), succeeds=False)
    assert "line 3: the text" in outcome.log
    assert outcome.rows("Read") == [("1",)]


@pytest.mark.parametrize("declared", [["id"], ["id", "name"], ["id", "name", "amount"]])
@pytest.mark.parametrize(
    "content",
    [
        "id,name,amount\n1,Ann,10\n2,Smith, John,20\n3,Bo,30\n",
        'id,name,amount\r\n1,"Lee, Ann",10,\r\n2,Smith, John,,20\r\n3,Bo,30, ,""\r\n',
        "id,name,amount,\n1,Ann,10,\n2,Smith, John,20,\n3,Bo,30,a note\n",
    ],
)
def test_a_row_with_more_filled_fields_than_the_header_takes_the_error_hop(reader, content, declared):
    outcome = run(pipeline(reader(content, *declared), transform("Bad", "Dummy"), errors=[("Read", "Bad")]))
    assert outcome.batch("Read").values("id") == ["1", "3"]
    (description,) = outcome.batch("Bad").values("error_description")
    assert description.startswith("'2,Smith, John,")


def test_without_a_header_a_first_row_of_just_the_declared_fields_stands_in(reader):
    content = "1,Ann,10\n2,Smith, John,20\n"
    assert "has 4 fields, but the first row has 3" in failure(reader(content, "id", "name", "amount", header=False))
    assert read(reader(content, "id", header=False)) == [("1",), ("2",)]


def test_a_title_in_place_of_a_header_does_not_limit_the_rows(reader):
    assert read(reader("Report\n1,x,more\n", "a", "b")) == [("1", "x")]


@pytest.mark.parametrize("copies", [2, 3, 7])
@pytest.mark.parametrize(("cell", "value"), [('"x\n9,y\n"', "x\n9,y\n"), ('"\n""a"",\n"', '\n"a",\n'), ('5"', '5"')])
def test_parallel_copies_give_the_rows_of_a_single_one(reader, copies, cell, value):
    content = "a,b\n" + "".join(f"{n},{cell}\n" for n in range(12))
    outcome = run(pipeline(reader(content, "a:Integer", "b", parallel=True, copies=copies)))
    assert sorted(outcome.rows("Read")) == [(n, value) for n in range(12)]
    assert all(outcome.copy("Read", number).counters.written for number in range(copies))


def test_parallel_copies_keep_a_line_break_that_is_not_enclosed(reader):
    step = reader("a,b,c\n" + "1,x\ny,z\n" * 9, "a", "b", "c", parallel=True, copies=4, newline_possible=True)
    assert read(step) == [("1", "x\ny", "z")] * 9


def test_a_later_share_is_held_to_the_header_and_read_as_the_byte_order_mark_says(reader):
    options = {"parallel": True, "copies": 2, "encoding": "windows-1252"}
    content = "\ufeffa,b\n" + "1,é\n" * 9
    assert read(reader(content, "a", "b", **options)) == [("1", "é")] * 9
    assert "has 3 fields, but the header has 2" in failure(reader(content + "2,x,y\n", "a", "b", **options))


@pytest.mark.parametrize("distribute", [True, False])
def test_parallel_copies_read_all_of_the_files_whether_they_share_the_names_or_not(tmp_path, reader, distribute):
    make_tree(tmp_path, {f"{name}.csv": "a\n" + f"{name}\n" * 9 for name in "xy"})
    names = grid("Names", ["name"], [(tmp_path / f"{name}.csv",) for name in "xy"]) | {"distribute": distribute}
    outcome = run(pipeline(names, reader("", "a", filename_field="name", parallel=True, copies=2)))
    assert sorted(outcome.rows("Read")) == [("x",)] * 9 + [("y",)] * 9


@pytest.mark.parametrize("odd_line", ["", '5",x\n'])
def test_where_empty_text_differs_from_null_a_missing_field_is_null(reader, odd_line):
    step = reader(f'a,b\n1,\n2,""\n3\n{odd_line}', "a", "b")
    outcome = run(pipeline(step), properties={"HOP_EMPTY_STRING_DIFFERS_FROM_NULL": "Y"})
    assert outcome.rows("Read")[:3] == [("1", ""), ("2", ""), ("3", None)]


def test_rows_with_very_many_bad_cells_are_converted_a_few_at_a_time(reader, monkeypatch):
    monkeypatch.setattr(field_errors, "BATCH_ROWS", 4)
    content = "a,b\n" + "".join(f"{n},{n}\nx,y\n" for n in range(10))
    step = reader(content, "a:Integer", "b:Integer", rownum_field="row")
    outcome = run(pipeline(step, transform("Bad", "Dummy"), errors=[("Read", "Bad")]))
    assert outcome.rows("Read") == [(n, n, 2 * n + 1) for n in range(10)]
    assert outcome.batch("Bad").values("row") == list(range(2, 21, 2))
    assert max(map(len, outcome.written["Read"])) <= 3
