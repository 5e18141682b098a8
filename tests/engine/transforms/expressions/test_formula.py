from decimal import Decimal

import pytest

from engine.errors import UnsupportedError
from engine.transforms.expressions.formula import Formula
from engine.values.sizes import BATCH_BYTES
from tests.engine.support import grid, numbers, pipeline, prepare, run, transform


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


@pytest.mark.parametrize("kind", ["Number", "String", "Date", "Boolean", "Integer", "BigNumber", "Timestamp"])
@pytest.mark.parametrize("count", [1, 30])
def test_a_blank_result_is_null(kind, count):
    source = grid("In", [f"a:{kind}", f"b:{kind}"], [[None, None]] * count)
    step = formulas(("r", "IF(ISBLANK([a]), [b], [a])", kind), ("same", "[a]", kind))
    assert run(pipeline(source, step)).rows("Calc") == [(None,) * 4] * count


def test_null_can_be_not_available_instead_of_blank():
    step = formulas(("blank", "[n]+1", 5), ("lost", "[n]+1", 5, {"set_na": True}))
    assert run(pipeline(grid("In", ["n:Integer"], [[None]]), step)).rows("Calc") == [(None, 1, None)]


def test_an_error_value_takes_the_error_hop_or_else_fails_the_run_after_the_rows_before():
    source = grid("In", ["n:Integer"], [[2], [4], [1], [5], [3], [0], [2]])
    steps = source, formulas(("part", "1/[n]", 1), ("root", "SQRT(ABS([n]-3)-1)", 5)), transform("Bad", "Dummy")
    plain, handled = run(pipeline(*steps), succeeds=False), run(pipeline(*steps, errors=[("Calc", "Bad")]))
    assert [row[0] for row in plain.rows("Calc")] == [2, 4, 1, 5]
    assert "Row 5: Formula" in plain.log
    assert "for 'root' could not be evaluated: its result is #NUM!. Catch it with IFERROR" in plain.log
    assert [row[0] for row in handled.rows("Calc")] == [2, 4, 1, 5, 2]
    assert [(row[0], row[-1]) for row in handled.rows("Bad")] == [(3, "Formula001"), (0, "Formula001")]


@pytest.mark.parametrize(
    ("text", "kind", "cause"),
    [
        ("1/0", "Number", "#DIV/0!"),
        ('"a"+1', "Number", "#VALUE!"),
        ('REPT("ab",1E7)', "String", "#VALUE!"),
        ("1E308*10", "Number", "#NUM!"),
        ("1E10*1E10", "Integer", "outside the range of an Integer"),
        ("[day]-50000", "Date", "outside Excel's dates"),
        ("[day]*1E9", "Timestamp", "outside Excel's dates"),
        ("SQRT([id])", "Number", "SQRT works with 15 digits, and 9007199254740993 has more"),
    ],
)
def test_a_result_that_the_field_cannot_have_fails_the_run(text, kind, cause):
    source = grid("In", ["day:Date:yyyy", "id:Integer"], [["2024", 9007199254740993]])
    assert cause in run(pipeline(source, formulas(("r", text, kind))), succeeds=False).log


def test_the_ways_to_a_null_date_give_null():
    step = formulas(("a", "[day]-30", "Date"), ("b", "NA()", "Date"), ("c", 'DATEVALUE("0")', "Timestamp"))
    assert run(pipeline(grid("In", ["day:Date"], [[None]]), step)).rows("Calc") == [(None,) * 4]


@pytest.mark.parametrize(
    ("text", "kind", "results"),
    [
        ("IF([id]>0,[id],0)", "Integer", [9007199254740993, 7]),
        ('"n"&[id]', "String", ["n9007199254740993", "n7"]),
        ("MOD([id],10)-ABS(-1)", "Number", [2, 6]),
        ("[id]=9007199254740992", "Boolean", [False, False]),
        ("ISNUMBER([id])", "Boolean", [True, True]),
        ("[id]/2", "Integer", [4503599627370497, 4]),
        ("[amount]+1", "BigNumber", [Decimal("100000000000000.9999"), Decimal("3.5")]),
        ("ROUNDDOWN([amount],2)", "BigNumber", [Decimal("99999999999999.99"), Decimal("2.5")]),
        ("123456789*987654321", "Integer", [121932631112635269] * 2),
    ],
)
def test_long_numbers_keep_their_digits(text, kind, results):
    rows = [[9007199254740993, "99999999999999.9999"], [7, "2.5"]]
    source = grid("In", ["id:Integer", "amount:BigNumber"], rows * 13)
    assert run(pipeline(source, formulas(("r", text, kind)))).batch("Calc").values("r") == results * 13


def test_rows_that_grow_are_computed_a_batch_at_a_time(monkeypatch):
    built = []
    monkeypatch.setattr(Formula, "emit", lambda _, batch: built.append((len(batch), batch.size)))
    run(pipeline(*numbers(700), formulas(("text", 'REPT("x",IF([n]>100,100000,1))', 2))))
    assert sum(rows for rows, _ in built) == 700
    assert max(size for _, size in built) < 1.1 * BATCH_BYTES


def test_a_date_that_excel_cannot_hold_is_an_error():
    steps = grid("In", ["day:Date:yyyy"], [["1850"]]), formulas(("same", "[day]", 3))
    assert "'day' holds a date before 1899-12-31" in run(pipeline(*steps), succeeds=False).log


def test_an_unknown_function_is_refused_before_the_run():
    with pytest.raises(UnsupportedError, match="the formula function XIRR"):
        prepare(pipeline(grid("In", ["a"], []), formulas(("b", "XIRR(1,2)", 1))))


def test_rows_without_fields_can_take_the_error_hop():
    steps = transform("In", "RowGenerator", limit=5), formulas(("r", "1/0", 1)), transform("Bad", "Dummy")
    outcome = run(pipeline(*steps, errors=[("Calc", "Bad")]))
    assert (len(outcome.rows("Bad")), outcome.rows("Calc")) == (5, [])
