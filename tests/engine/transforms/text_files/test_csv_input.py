import json

import pytest

from engine.files import text
from engine.transforms.text_files import blocks
from tests.engine.files.trees import fields, make_tree, result_names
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
