import pytest

from tests.engine.transforms.grids import listing, through

TWO = [{"name": "a", "type": "String"}, {"name": "b", "type": "String"}]


def split(texts, parts=TWO, *, properties=None, succeeds=True, delimiter=",", **options):
    options = {"splitfield": "text", "delimiter": delimiter, **listing(*parts), **options}
    rows = [[text, "z"] for text in texts]
    return through(["text", "last"], rows, "FieldSplitter", options, properties=properties, succeeds=succeeds)


def test_parts_take_the_place_of_the_field():
    parts = [{"name": "a", "type": "Integer", "ifnull": "0"}, {"name": "b", "type": "String", "trimtype": "both"}]
    assert split(["1, x ,extra", ",", None], parts).rows("It") == [(1, "x", "z"), (0, None, "z"), (0, None, "z")]


def test_a_part_whose_name_is_taken_gets_the_suffix():
    outcome = split(["1,2"], [{"name": "text"}, {"name": "last"}])
    assert (outcome.names("It"), outcome.rows("It")) == (["text", "last_1", "last"], [("1", "2", "z")])


def test_without_a_delimiter_each_letter_is_a_part():
    assert split(["xyz"], delimiter="").rows("It") == [("x", "y", "z")]
    assert split(["x'y'"], delimiter="", enclosure="'").rows("It") == [("x", "'y'", "z")]


def test_the_field_can_be_kept():
    assert split(["1,2"], keep_split_field=True).rows("It") == [("1,2", "z", "1", "2")]


def test_parts_are_found_by_their_ids():
    parts = [{"name": "a", "type": "Integer", "id": "A=", "idrem": True}, {"name": "b", "type": "String", "id": "B"}]
    assert split(["B=2,A=1", "C=3", None], parts).rows("It") == [(1, "B=2", "z"), *[(None, None, "z")] * 2]


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ('"x,y",w', {"enclosure": '"'}, ('"x,y"', "w")),
        ('"x,y",w', {"enclosure": '"', "properties": {"HOP_SPLIT_FIELDS_REMOVE_ENCLOSURE": "true"}}, ("x,y", "w")),
        (r"x\,y,w", {"escape_string": "\\"}, ("x,y", "w")),
        ('w,5" disk,x', {"enclosure": '"'}, ("w", '5" disk,x')),
    ],
)
def test_enclosed_and_escaped_delimiters_do_not_split(text, options, expected):
    assert split([text], **options).rows("It") == [(*expected, "z")]


def test_a_part_that_does_not_fit_its_type_is_named():
    assert "[x] to Integer" in split(["x"], [{"name": "a", "type": "Integer"}], succeeds=False).log
