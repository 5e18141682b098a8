import gzip

import pytest

from engine.connectors.files import text
from tests.engine.connectors.files.trees import fields, make_tree, make_zip, read_tree
from tests.engine.support import grid, pipeline, run, transform


@pytest.fixture(params=[6, 1000], ids=["small blocks", "one block"])
def reader(tmp_path, monkeypatch, request):
    monkeypatch.setattr(text, "CHUNK_BYTES", request.param)

    def build(content, *declared, file=(), **options):
        file = {"name": make_tree(tmp_path, {"in.txt": content}) / "in.txt", **dict(file)}
        usual = {"header": True, "noempty": True, "escapechar": "", "fields": fields(*declared)}
        return transform("Read", "TextFileInput2", file=file, **usual | options)

    return build


def read(step):
    return run(pipeline(step)).rows("Read")


def first_column(step):
    return [row[0] for row in read(step)]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("declared", ["DOS", "Unix", "mixed"])
def test_any_line_end_gives_the_same_rows(reader, declared, line_end):
    content = line_end.join(["a;b", '1;"x;""y"""', "", "2", ""])
    assert read(reader(content, "a:Integer", "b", format=declared)) == [(1, 'x;"y"'), (2, None)]


def test_the_escape_character_protects_separators_and_enclosures(reader):
    assert read(reader('a;b\nx\\;y;"q\\"r\\\\"\n', "a", "b", escapechar="\\")) == [("x;y", 'q"r\\')]


def test_a_line_break_in_an_enclosure_needs_its_option(reader):
    content = 'a;b\n1;2\n"x\ny";3\n'
    assert read(reader(content, "a", "b", enclosure_breaks=True)) == [("1", "2"), ("x\ny", "3")]
    assert "line 3: the quote that opens" in run(pipeline(reader(content, "a", "b")), succeeds=False).log


def test_only_an_enclosed_empty_field_may_be_told_from_null(reader):
    assert read(reader('a;b\n"";\n', "a", "b", null_if_not_enclosed=True)) == [("", None)]


@pytest.mark.parametrize("tags", [("null_string", "if_null_value"), ("nullif", "ifnull")])
def test_null_markers_and_defaults_are_read_in_both_spellings(reader, tags):
    declared = {"name": "a", tags[0]: "NA"}, {"name": "b", "type": "Integer", tags[1]: "0"}
    assert read(reader("a;b\nNA;\nx;1\n", *declared)) == [(None, 0), ("x", 1)]


def test_a_repeated_field_takes_the_last_value(reader):
    assert first_column(reader("a;b\n;0\nx;1\n;2\n;3\n", {"name": "a", "repeat": True}, "b")) == [None, "x", "x", "x"]


def test_fixed_fields_count_characters_or_bytes(reader):
    declared = {"name": "a", "position": 0, "length": 2}, {"name": "b", "position": 2, "length": 9}
    assert read(reader("h\néab\nx\n", *declared, file={"type": "Fixed"})) == [("éa", "b"), ("x", None)]
    assert read(reader("h\néab\n", *declared, file={"type": "Fixed"}, length="Bytes")) == [("é", "ab")]


def test_headers_and_footers_are_skipped(reader):
    assert first_column(reader("h\nh\n1\n\n2\nf\nf\n", "a", nr_headerlines=2, footer=True, nr_footerlines=2)) == [
        "1",
        "2",
    ]


def test_each_page_has_a_header_and_footer(reader):
    paged = {"layout_paged": True, "nr_lines_per_page": 2, "nr_lines_doc_header": 1, "footer": True}
    assert first_column(reader("doc\nh\n1\n2\nf\nh\n3\n", "a", **paged)) == ["1", "2", "3"]


def test_wrapped_lines_are_joined(reader):
    assert first_column(reader("h\n1\n2\n3\n4\n5\n", "a", line_wrapped=True)) == ["12", "34", "5"]


def test_filters_drop_keep_and_stop(reader):
    filters = [
        {"filter_string": "Base64: Qg==", "filter_position": 1},
        {"filter_string": "x", "filter_position": -1, "filter_is_positive": True},
        {"filter_string": "END", "filter_position": 0, "filter_is_last_line": True},
    ]
    assert first_column(reader("h\nx1\nxb\ny\n2x\nend\nx3\n", "a", filters={"filter": filters})) == ["x1", "2x"]


def test_the_header_counts_towards_the_limit(reader):
    assert first_column(reader("a\n1\n2\n3\n4\n", "a", limit=3)) == ["1", "2"]


def test_a_bad_value_names_its_file_and_line(reader):
    assert "in.txt, line 4: Field 'a'" in run(pipeline(reader("a\n1\n\nx\n", "a:Integer")), succeeds=False).log


def test_ignored_errors_are_counted_and_listed_or_their_lines_skipped(tmp_path, reader):
    arguments = "a;b\n1;2\nx;y\n3;4\n", "a:Integer", "b:Integer"
    listed = reader(*arguments, error_ignored=True, error_count_field="count", error_fields_field="fields")
    assert read(listed) == [(1, 2, 0, ""), (None, None, 2, "a\tb"), (3, 4, 0, "")]
    reports = make_tree(tmp_path, {"reports/": ""}) / "reports"
    skipping = {"error_line_skipped": True, "line_number_files_destination_directory": reports}
    assert read(reader(*arguments, error_ignored=True, rownum=True, rownum_field="n", **skipping)) == [
        (1, 2, 1),
        (3, 4, 2),
    ]
    assert list(read_tree(reports).values()) == ["2\n2\n"]


def test_a_required_file_must_be_there(tmp_path, reader):
    step = reader("", "a", file={"name": tmp_path, "filemask": "no.*", "file_required": True})
    assert "(no file matches)" in run(pipeline(step), succeeds=False).log


def test_named_files_keep_their_row_and_bad_ones_may_be_skipped(tmp_path, reader):
    names = grid("Names", ["name", "n"], [(tmp_path / "gone", "1"), (tmp_path / "in.txt", "2")])
    accepting = {"accept_filenames": True, "accept_field": "name", "passing_through_fields": True}
    skipping = {"error_ignored": True, "skip_bad_files": True, "file_error_field": "file"}
    step = reader("a\nx\n", "a", shortFileFieldName="short", sizeFieldName="size", **accepting, **skipping)
    outcome = run(pipeline(names, step, transform("Bad", "Dummy"), errors=[("Read", "Bad")]))
    assert [row[1:] for row in outcome.rows("Read")] == [("2", "x", "in.txt", "4")]
    assert outcome.batch("Bad").values("file") == [str(tmp_path / "gone")]


def test_names_come_only_from_the_transform_that_is_named(tmp_path, reader):
    step = reader("a\nx\n", "a", accept_filenames=True, accept_field="name", accept_transform_name="Names")
    sources = grid("Names", ["name"], [(tmp_path / "in.txt",)]), grid("Other", ["name"], [("no file",)])
    assert run(pipeline(*sources, step, hops=[("Names", "Read"), ("Other", "Read")])).rows("Read") == [("x",)]


def test_compressed_files_are_read_and_damaged_ones_named(tmp_path, reader):
    archive = make_zip(tmp_path / "in.zip", {"first": "a\nz\n"})
    assert first_column(reader("", "a", file={"name": archive, "compression": "Zip"})) == ["z"]
    assert first_column(reader(gzip.compress(b"a\ng\n"), "a", file={"compression": "GZip"})) == ["g"]
    damaged = reader(gzip.compress(b"a\ng\n")[:-9], "a", file={"compression": "GZip"})
    assert "in.txt cannot be decompressed" in run(pipeline(damaged), succeeds=False).log


def test_the_deprecated_id_and_a_prefix_from_the_file_name(reader):
    assert run(pipeline(reader("a\n", "a", prependFileName=True) | {"type": "TextFileInput"})).names("Read") == ["in_a"]


@pytest.mark.parametrize(("locale", "written"), [("de", "März"), ("de_DE", "March")])
@pytest.mark.parametrize("month", ["März", "March"])
def test_a_locale_s_month_names_are_read_as_well_as_english_ones(reader, locale, month, written):
    step = reader(f"a\n{month} 2024\n", "a:Date:MMMM yyyy", date_format_locale=locale)
    assert run(pipeline(step)).text("Read") == [(f"{written} 2024",)]


@pytest.mark.parametrize(
    ("bad_line", "cause"),
    [
        (b"x;y", "Field 'a'"),
        (b"3;Smith; John", "'3;Smith; John' has 3 fields, but the header has 2"),
        (b'3;"y', "the quote that opens"),
        (b"3;\xe9", "the text"),
    ],
)
@pytest.mark.parametrize("breaks", [False, True])
def test_the_rows_before_a_bad_line_come_before_its_error(reader, bad_line, cause, breaks):
    content = b"a;b\n" + b"1;x\n" * 7 + bad_line + b"\n4;z\n"
    outcome = run(pipeline(reader(content, "a:Integer", "b", enclosure_breaks=breaks)), succeeds=False)
    assert f"in.txt, line 9: {cause}" in outcome.log
    assert outcome.rows("Read") == [(1, "x")] * 7


def test_a_row_with_too_many_fields_is_an_error_that_may_be_counted_or_skipped(reader):
    arguments = "a;b\n1;x\n2;Smith; John\n3;y;;\n", "a", "b"
    counted = read(reader(*arguments, error_ignored=True, error_count_field="count", error_text_field="text"))
    assert [row[2] for row in counted] == [0, 1, 0]
    assert "'2;Smith; John' has 3 fields" in counted[1][3]
    assert read(reader(*arguments, error_ignored=True, error_line_skipped=True)) == [("1", "x"), ("3", "y")]


def test_the_widest_header_line_counts_and_a_footer_is_not_held_to_it(reader):
    options = {"nr_headerlines": 2, "footer": True}
    assert first_column(reader("Report\na;b;c\n1;2;3\nsum;1;2;3\n", "a", **options)) == ["1"]
    too_long = reader("Report\na;b;c\n1;2;3;4\nsum\n", "a", **options)
    assert "has 4 fields, but the header has 3" in run(pipeline(too_long), succeeds=False).log


def test_an_escaped_separator_makes_no_extra_field(reader):
    assert read(reader("a;b\n1;x\\;y\n", "a", "b", escapechar="\\")) == [("1", "x;y")]


def test_a_fixed_field_may_not_cut_a_character_in_two(reader):
    step = reader("h\nab\né\n", {"name": "a", "position": 0, "length": 1}, file={"type": "Fixed"}, length="Bytes")
    assert "line 3: Field 'a' starts or ends in the middle of a character" in run(pipeline(step), succeeds=False).log


@pytest.mark.parametrize(("enclosed_only", "bare"), [(False, ""), (True, None)])
def test_where_empty_text_differs_from_null_a_missing_field_and_the_marker_are_null(reader, enclosed_only, bare):
    content = 'a;b\n1;\n2;""\n3\n4;NA\n5;na \n6;x\n'
    step = reader(content, "a", {"name": "b", "null_string": "NA"}, null_if_not_enclosed=enclosed_only)
    outcome = run(pipeline(step), properties={"HOP_EMPTY_STRING_DIFFERS_FROM_NULL": "Y"})
    assert outcome.batch("Read").values("b") == [bare, "", None, None, None, "x"]


def test_after_a_separator_of_several_signs_an_extra_field_is_taken_to_be_meant(reader):
    assert read(reader("a|#|b\n1|#|x|#|extra\n", "a", "b", separator="|#|")) == [("1", "x")]
    comma_and_space = reader("a, b\n1, Smith, John\n", "a", "b", separator=", ")
    assert "has 3 fields" in run(pipeline(comma_and_space), succeeds=False).log
