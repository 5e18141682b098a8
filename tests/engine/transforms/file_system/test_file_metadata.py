import pytest

from tests.engine.support import grid, pipeline, run, transform


def step(**options):
    delimiters, enclosures = ([{"candidate": each} for each in characters] for characters in ("\t;,", "\"'"))
    return transform(
        "Scan", "FileMetadataPlugin", delimiterCandidate=delimiters, enclosureCandidate=enclosures, **options
    )


def scan(tmp_path, content, succeeds=True, **options):
    (tmp_path / "in.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return run(pipeline(step(fileName=tmp_path / "in.csv", **options)), succeeds=succeeds)


def test_each_column_is_described_as_in_hop(tmp_path):
    rows = scan(tmp_path, 'id,name,price,day,ok\n1,ann,1.50,2024-01-31,Y\n22,"b,ob",12.125,2024-02-01,n\n').rows("Scan")
    assert {row[:7] for row in rows} == {("US-ASCII", ",", '"', 5, 0, 0, True)}
    assert [row[7:] for row in rows] == [
        ("id", "Integer", 15, 0, "#", ".", ","),
        ("name", "String", 4, None, None, ".", ","),
        ("price", "Number", 15, 1, "#.#", ".", ","),
        ("day", "Date", None, None, "yyyy-MM-dd", ".", ","),
        ("ok", "Boolean", None, None, None, ".", ","),
    ]


def test_lines_around_a_table_without_a_header_are_counted(tmp_path):
    rows = scan(tmp_path, "Report\n\n1,5;31/01/2024\r\n1.002,25;1/2/2024\r\n3;01/02/2024\r\ntotal\r\n").rows("Scan")
    assert rows[0][1:7] == (";", "", 2, 2, 1, False)
    assert [(row[7], *row[11:13]) for row in rows] == [("field_1", "#,##0.00", ","), ("field_2", "dd/MM/yyyy", ".")]


@pytest.mark.parametrize(
    ("codec", "charset"),
    [("utf-8", "UTF-8"), ("utf-8-sig", "UTF-8"), ("utf-16", "UTF-16LE"), ("cp1252", "windows-1252")],
)
def test_the_charset_is_unicode_or_the_fallback(tmp_path, codec, charset):
    first = scan(tmp_path, "preço;n\nx;1\n".encode(codec), defaultCharset="windows-1252").rows("Scan")[0]
    assert (first[0], first[7]) == (charset, "preço")


def test_only_the_first_rows_are_scanned(tmp_path):
    types = [scan(tmp_path, "a;b\n1;1\n1;x\n", limitRows=limit).batch("Scan").values("type") for limit in (1, 0)]
    assert types == [["Integer", "Integer"], ["Integer", "String"]]


def test_a_file_without_a_table_is_named(tmp_path):
    assert "equally many fields in" in scan(tmp_path, "a|b\n1|2\n", succeeds=False).log


def test_a_missing_file_gives_its_input_row_and_nulls(tmp_path):
    names = grid("Names", ["file"], [[tmp_path / "none.csv"]])
    rows = run(pipeline(names, step(filenameInField=True, fileNameField="file"))).rows("Scan")
    assert rows == [(str(tmp_path / "none.csv"), *[None] * 14)]
