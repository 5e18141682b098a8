import contextlib
import json
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import HopError, UnsupportedError
from engine.expressions.formula.cells import Error
from engine.expressions.formula.exact import FUNCTIONS
from engine.expressions.formula.formula import ExcelFormula
from engine.values.sizes import FEW_ROWS

LINES = Path(__file__).with_name("formulas.txt").read_text().splitlines()
CELLS = {"s": "Ab c", "n": 2.5, "z": None, "t": "12", "d": 45351.55156}


def evaluate_rows(text, rows):
    columns = {name: pl.Series([row[name] for row in rows], dtype=str if name in "st" else float) for name in rows[0]}
    parts, results = ExcelFormula(text).results(columns, len(rows), blanks=True)
    for positions, values, _ in parts:
        results.update(zip(positions, values, strict=True))
    return [results.get(position) for position in range(len(rows))]


def evaluate(text, count=1):
    return evaluate_rows(text, [CELLS] * count)[0]


@pytest.mark.parametrize(("text", "expected"), [line.split(" -> ") for line in LINES if not line.startswith("#")])
def test_formulas_give_what_apache_poi_gives(text, expected):
    result = evaluate(text)
    assert result == (Error(expected) if expected.startswith("#") else json.loads(expected))
    assert isinstance(result, bool) == (expected in ("true", "false"))


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("VLOOKUP(1,2,3)", "function VLOOKUP"),
        ("LEFT()", "LEFT with 0 arguments"),
        ("price*2", r"written as \[price\]"),
        ("IF(1;2;3)", "at ';2;3"),
        ("1+", "at its end"),
        ("-" * 5000 + "1", "nests more than 200"),
    ],
    ids=range(6),
)
def test_what_cannot_be_evaluated_is_named(text, named):
    with pytest.raises(UnsupportedError, match=named):
        ExcelFormula(text)


def test_the_deepest_formula_allowed_runs():
    assert evaluate("ABS(" * 199 + "[n]" + ")" * 199, count=FEW_ROWS) == evaluate("+".join(["[n]"] * 200)) / 200


NUMBERS = (
    st.none() | st.decimals(-1000, 1000, places=2).map(float) | st.floats(-1e17, 1e17) | st.integers(-2, 9).map(float)
)
ROWS = st.fixed_dictionaries({"n": NUMBERS, "d": NUMBERS, "s": st.none() | st.text("aÉé😀", max_size=3)})
COMMON = [
    *(f"[n]{sign}[d]" for sign in ("+", "-", "*", "/", "=", "<", ">=", "&")),
    'IF(AND([n]>0,NOT([s]="é")),[n]*1.19,-[d])',
    "OR([n]/[d]>1,ISBLANK([s]))",
    "ROUND([n]/3,[d])",
    "ROUND([n],1)+INT([d])+SUM([n],ABS([d]))",
    "UPPER(LEFT([s],[n]))&RIGHT([s],[d])&LEN([s])",
    "MID([s],[n],[d])",
    "YEAR([n])&MONTH([n])&DAY([n])&HOUR([n])&MINUTE([n])",
]


@pytest.mark.parametrize("text", COMMON)
@settings(max_examples=10, deadline=None)
@given(st.lists(ROWS, min_size=1, max_size=8))
def test_columns_give_what_single_rows_give(text, rows):
    assert repr(evaluate_rows(text, rows * FEW_ROWS)[: len(rows)]) == repr(evaluate_rows(text, rows))


ARGUMENTS = st.sampled_from(["[s]", "[z]", "[d]", "-1", "0", "2", "1E300", "-1E18", '""', '"0.0;"', "TRUE", "#N/A", ""])
CALLS = st.builds(
    lambda name, given: f"{name}({','.join(given)})",
    st.sampled_from(sorted(FUNCTIONS)),
    st.lists(ARGUMENTS, max_size=4),
)


@settings(max_examples=400, deadline=5000)
@given(CALLS | st.text('1.E"(),+-*/^%&<>=#IF ', max_size=10))
def test_any_text_gives_a_value_or_a_hop_error(text):
    with contextlib.suppress(HopError):
        assert type(evaluate(text)) in (float, str, bool, Error, type(None))
