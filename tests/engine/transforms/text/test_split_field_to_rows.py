from tests.engine.transforms.grids import through


def split(texts, **options):
    options = {"splitfield": "text", "newfield": "piece", "rownum_field": "n", **options}
    return [row[1:] for row in through(["text"], [[text] for text in texts], "SplitFieldToRows3", options).rows("It")]


def test_empty_pieces_and_null_give_rows_too():
    assert split(["a..b.", None], delimiter=".", rownum=True) == [("a", 1), ("", 2), ("b", 3), ("", 4), ("", 5)]


def test_numbers_can_restart_for_each_row():
    rows = split(["a1b", "c22d"], delimiter=r"\d+", delimiter_is_regex=True, rownum=True, resetrownumber=True)
    assert rows == [("a", 1), ("b", 2), ("c", 1), ("d", 2)]


def test_no_rows_give_no_rows():
    assert split([], delimiter=",") == []
