import pytest

from tests.engine.transforms.grids import with_error_hop

GROUPS = {"field": [{"name": "word", "type": "String", "ifnull": "none"}, {"name": "size", "type": "Integer"}]}


def evaluate(texts, pattern, **options):
    options = {"script": pattern, "matcher": "text", "resultfieldname": "found", **options}
    return with_error_hop(["text", "word"], [[text, "old"] for text in texts], "RegexEval", options)


@pytest.mark.parametrize("count", [1, 10])
def test_groups_become_typed_fields(count):
    outcome = evaluate(
        ["AB-12", "ab-12!", None] * count,
        r"([a-z]+)-(\d+)",
        caseinsensitive=True,
        allowcapturegroups=True,
        fields=GROUPS,
    )
    assert [row[2:] for row in outcome.rows("It")] == [
        (True, "AB", 12),
        (False, "none", None),
        (False, None, None),
    ] * count


def test_a_replaced_field_keeps_its_value_where_nothing_matched():
    outcome = evaluate(["a-1", "?", None], r"(\w)-(\d)", allowcapturegroups=True, replacefields=True, fields=GROUPS)
    assert outcome.batch("It").values("word") == ["a", "old", "old"]


def test_a_group_that_does_not_fit_its_type_takes_the_error_hop():
    outcome = evaluate([None, "a-x", "a-1"], r"(\w)-(\w)", allowcapturegroups=True, fields=GROUPS)
    assert [(row[0], row[-1]) for row in outcome.rows("Bad")] == [("a-x", "REGEX001")]
    assert outcome.batch("It").values("size") == [None, 1]


def test_the_number_of_fields_must_be_that_of_the_groups():
    assert "1 groups, but 2 fields" in evaluate(["a"], "(a)", allowcapturegroups=True, fields=GROUPS).rows("Bad")[0][3]


def test_canonical_equivalence_matches_either_spelling_of_an_accent():
    assert evaluate(["e\u0301", "é", "e"], "é", canoneq=True).batch("It").values("found") == [True, True, False]
