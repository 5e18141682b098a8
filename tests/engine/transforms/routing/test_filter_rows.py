import pytest

from engine.errors import DefinitionError
from engine.values.field import Field
from engine.values.types import HopType
from tests.engine.transforms.feeding import Rows, failure_of, feed, rows_of

PEOPLE = Rows(
    "id:Integer name age:Integer score:Number",
    [(1, "Ann", 30, 1.5), (2, "bob", None, 30.0), (3, "", 5, None), (4, None, 41, 2.5e7), (5, "a;b", 30, 30.0)],
)


def check(left, function, text=None, kind="String", **tags):
    value = {} if text is None else {"value": {"type": kind, "text": text}}
    return {"leftvalue": left, "function": function, **value, **tags}


def joined(*conditions, **tags):
    return {"conditions": {"condition": list(conditions)}, **tags}


def kept(condition, rows=PEOPLE, **options):
    return [row[0] for row in rows_of("FilterRows", rows, compare={"condition": condition}, **options)]


@pytest.mark.parametrize(
    ("condition", "ids"),
    [
        (check("age", "=", "30", "Integer"), [1, 5]),
        (check("age", "<>", "30"), [2, 3, 4]),
        (check("age", "<", "30"), [3]),
        (check("age", "<=", "29.5", "Number"), [3]),
        (check("age", ">", rightvalue="score"), [1, 3]),
        (check("age", ">=", rightvalue="score"), [1, 3, 5]),
        (check("name", "IS NULL"), [3, 4]),
        (check("name", "IS NOT NULL", negated=True), [3, 4]),
        (check("name", "IN LIST", r"bob;a\;b;ann"), [2, 5]),
        (check("age", "IN LIST", "5;41"), [3, 4]),
        (check("name", "IN LIST", rightvalue="name"), [1, 2]),
        (check("score", "CONTAINS", "E7"), [4]),
        (check("name", "STARTS WITH", "A"), [1]),
        (check("name", "ENDS WITH", "b"), [2, 5]),
        (check("name", "REGEXP", r"\p{Lower}*"), [2]),
        (check("name", "REGEXP", rightvalue="name"), [1, 2, 5]),
        (check("name", "LIKE", "?o%"), [2]),
        (check("", "TRUE"), [1, 2, 3, 4, 5]),
        (check("", "=", negated=True), []),
    ],
)
@pytest.mark.parametrize("times", [1, 10])
def test_each_function_keeps_the_rows_that_hop_keeps(condition, ids, times):
    assert kept(condition, Rows(PEOPLE.fields, PEOPLE.rows * times)) == ids * times


@pytest.mark.parametrize(
    ("operator", "ids"),
    [("AND", [1]), ("OR", [1, 2, 5]), ("AND NOT", [5]), ("OR NOT", [1, 3, 4, 5]), ("XOR", [2, 5])],
)
def test_operators_join_two_conditions(operator, ids):
    assert kept(joined(check("age", "=", "30"), check("id", "<", "3", operator=operator))) == ids


def test_and_binds_no_tighter_than_or():
    conditions = [check("id", "=", "1"), check("id", "=", "2", operator="OR"), check("age", "IS NULL", operator="AND")]
    assert kept(joined(*conditions)) == [2]
    assert kept(joined(conditions[0], joined(*conditions[1:], operator="OR"), negated=True)) == [3, 4, 5]


def test_a_row_that_an_earlier_condition_decided_is_not_tested_further():
    rows = Rows("n:Integer text", [(1, "1"), (2, "x"), (3, "4")])
    comparison = check("n", "=", rightvalue="text", operator="AND")
    assert kept(joined(check("text", "REGEXP", r"\d"), comparison), rows) == [1]
    assert "[x]" in failure_of("FilterRows", rows, compare={"condition": comparison})


def test_constants_take_variables():
    assert kept(check("age", ">", "${AGE}", "Integer"), variables={"AGE": "30"}) == [4]


def test_greater_stays_greater_after_a_descending_sort():
    rows = Rows([Field("n", HopType.INTEGER, descending=True)], [(3,), (2,), (1,)])
    assert kept(check("n", ">", "2"), rows) == [3]


def test_rows_go_to_the_true_and_the_false_target():
    condition = {"condition": check("age", "=", "30")}
    outcome = feed("FilterRows", PEOPLE, targets="YN", compare=condition, send_true_to="Y", send_false_to="N")
    assert [[row[0] for row in outcome.rows(name)] for name in "YN"] == [[1, 5], [2, 3, 4]]


def test_with_only_a_false_target_the_true_rows_are_dropped():
    condition = {"condition": check("age", "=", "30")}
    outcome = feed("FilterRows", PEOPLE, targets=["No", "Other"], compare=condition, send_false_to="No")
    assert (len(outcome.rows("No")), outcome.rows("Other")) == (3, [])


def test_a_missing_field_is_named():
    assert "'height' is not in" in failure_of("FilterRows", PEOPLE, compare={"condition": check("height", "IS NULL")})


def test_an_unknown_function_is_refused_only_where_it_would_be_applied():
    assert kept(joined(check("age", "=", "30"), function="-")) == [1, 5]
    with pytest.raises(DefinitionError, match="the condition on 'age' has the unknown function '!='"):
        kept(check("age", "!=", "30"))
