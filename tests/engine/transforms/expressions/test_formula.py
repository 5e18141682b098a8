import pytest

from engine.errors import UnsupportedError
from tests.engine.support import grid, pipeline, prepare, run, transform


def formulas(*listed):
    """Each is (name, text, type), and optionally further tags."""
    fields = [
        {"field_name": name, "formula": text, "value_type": kind, **dict(*rest)} for name, text, kind, *rest in listed
    ]
    return transform("Calc", "Formula", formulas={"formula": fields})


@pytest.mark.parametrize("count", [1, 20])
def test_results_take_their_declared_types_and_feed_later_formulas(count):
    source = grid(
        "In", ["n:Number:0.0", "day:Date:yyyy-MM-dd HH:mm"], [["2.5", "2024-03-30 12:00"], [None, None]] * count
    )
    step = formulas(
        ("whole", "[n]*3", 5),
        ("next", "IF(ISBLANK([day]),NA(),[day]+1)", 3),
        ("text", '[whole]&""', 2),
        ("big", "[n]>1", 4),
    )
    outcome = run(pipeline(source, step), properties={"user.timezone": "Europe/Berlin"})
    assert [row[2:] for row in outcome.text("Calc")[:2]] == [
        ("8", "2024/03/31 12:00:00.000", "8", "Y"),
        ("0", None, "0", "N"),
    ]


def test_a_replaced_field_keeps_its_type_and_answers_to_the_formulas_name():
    step = formulas(("twice", "[n]*2", 1, {"replace_field": "n"}), ("more", "[twice]+${STEP}", 5))
    assert run(pipeline(grid("In", ["n:Integer"], [[2]]), step, parameters={"STEP": 1})).rows("Calc") == [(4, 5)]


def test_a_number_for_a_string_field_is_not_lost():
    assert run(pipeline(grid("In", ["a"], [["x"]]), formulas(("b", "1+1", 2)))).rows("Calc") == [("x", "2.0")]


def test_a_blank_result_is_zero_but_no_text():
    step = formulas(("number", "[a]", 5), ("text", "[a]", 2))
    assert run(pipeline(grid("In", ["a"], [[None]]), step)).rows("Calc") == [(None, 0, None)]


def test_null_can_be_not_available_instead_of_blank():
    step = formulas(("blank", "[n]+1", 5), ("lost", "[n]+1", 5, {"set_na": True}))
    assert run(pipeline(grid("In", ["n:Integer"], [[None]]), step)).rows("Calc") == [(None, 1, None)]


def test_an_error_value_takes_the_error_hop_or_else_is_null_and_logged():
    steps = grid("In", ["n:Integer"], [[2], [0]]), formulas(("part", "1/[n]", 1)), transform("Bad", "Dummy")
    plain, handled = run(pipeline(*steps)), run(pipeline(*steps, errors=[("Calc", "Bad")]))
    assert plain.rows("Calc") == [(2, 0.5), (0, None)]
    assert "'part' is null where its formula gives #DIV/0!" in plain.log
    assert [(row[0], row[-1]) for row in handled.rows("Bad")] == [(0, "Formula001")]


def test_a_date_that_excel_cannot_hold_is_an_error():
    steps = grid("In", ["day:Date:yyyy"], [["1850"]]), formulas(("same", "[day]", 3))
    assert "'day' holds a date before 1899-12-31" in run(pipeline(*steps), succeeds=False).log


def test_an_unknown_function_is_refused_before_the_run():
    with pytest.raises(UnsupportedError, match="the formula function XIRR"):
        prepare(pipeline(grid("In", ["a"], []), formulas(("b", "XIRR(1,2)", 1))))
