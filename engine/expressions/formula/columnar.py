"""Evaluates the common formulas on whole columns. Null marks a row that is left to the exact evaluator."""

import operator
from collections.abc import Callable, Mapping
from functools import partial, reduce

import polars as pl

from engine.expressions.formula.cells import Error
from engine.expressions.formula.exact import COMPARISONS, arguments_of, constant, field_name
from engine.expressions.formula.serials import walls_of
from engine.expressions.grammar import Syntax, branches, word
from engine.values.rowwise import only
from engine.values.substrings import substring
from engine.values.text import fold_case, lower, upper, utf16_length

# Below this, a whole number is exact both as a double and in Excel's 15 digits.
_EXACT = 1e15
_KINDS = {pl.Float64: "n", pl.String: "t", pl.Boolean: "b"}


def evaluate_columns(node: Syntax, columns: Mapping[str, pl.Series], count: int, *, blanks: bool) -> pl.Series | None:
    """None if the formula has no columnar form. `blanks` says that a null field is a blank cell."""
    if node.data == "field":
        return columns[field_name(node)]
    if not branches(node):
        value = constant(node)
        return None if value is None or isinstance(value, Error) else pl.repeat(value, count, eager=True)
    name, nodes = word(node).upper(), arguments_of(node)
    if name == "ISBLANK" and nodes[0].data == "field" and blanks:
        return columns[field_name(nodes[0])].is_null()
    arguments = []
    for argument in nodes:
        if (column := evaluate_columns(argument, columns, count, blanks=blanks)) is None:
            return None
        arguments.append(column)
    kinds = "".join(_KINDS[type(argument.dtype)] for argument in arguments)
    function = _FUNCTIONS.get((name, kinds)) or _ANY_COUNT.get((name, "".join(sorted(set(kinds)))))
    if not function:
        return None
    result = function(*arguments)
    if result.dtype != pl.Float64:
        return result
    # Excel has no negative zero.
    return only(result.zip_with((result != 0).fill_null(True), result.abs()), result.is_finite())


def _filled(value: float, like: pl.Series) -> pl.Series:
    """Polars' division by a single number is inexact."""
    return pl.repeat(value, len(like), dtype=pl.Float64, eager=True)


def _as_fraction(numbers: pl.Series) -> tuple[pl.Series, float]:
    """Whole numbers, and the power of ten that they are divided by. Null for numbers with more than 6 decimals."""
    for scale in (1.0, 1e2, 1e4, 1e6):
        wholes = (numbers * scale).round()
        fits = wholes / _filled(scale, numbers) == numbers
        if fits.all():
            break
    return only(wholes, fits & (wholes.abs() < _EXACT)), scale


def _multiply(left: pl.Series, right: pl.Series) -> pl.Series:
    (a, a_scale), (b, b_scale) = _as_fraction(left), _as_fraction(right)
    product = a * b
    return only(product, product.abs() < _EXACT) / _filled(a_scale * b_scale, left)


def _divide(left: pl.Series, right: pl.Series) -> pl.Series:
    (a, a_scale), (b, b_scale) = _as_fraction(left), _as_fraction(right)
    a, b = a * max(b_scale / a_scale, 1), b * max(a_scale / b_scale, 1)
    return only(a / b, (a.abs() < _EXACT) & (b.abs() < _EXACT))


def _round(numbers: pl.Series, places: pl.Series) -> pl.Series:
    """Leaves out what is so near a half that only decimal arithmetic can tell."""
    scales = 10.0 ** only(places, places.is_in([float(count) for count in range(10)]))
    scaled = numbers * scales
    return only(scaled, (scaled.abs() < 1e10) & ((scaled % 1 - 0.5).abs() > 1e-3)).round() / scales


def _compare_numbers(test: Callable[[pl.Series, pl.Series], pl.Series], left: pl.Series, right: pl.Series) -> pl.Series:
    return only(test(left, right), (left == right) | ((left - right).abs() > left.abs() * 1e-12))


def _choose(test: pl.Series, then: pl.Series, otherwise: pl.Series) -> pl.Series:
    return only(then.zip_with(test.fill_null(False), otherwise), test.is_not_null())


def _connect(combine: Callable[[pl.Series, pl.Series], pl.Series], *truths: pl.Series) -> pl.Series:
    """An undecided operand may be an error, which wins over any other."""
    return only(reduce(combine, truths), reduce(operator.and_, (truth.is_not_null() for truth in truths)))


def _whole(numbers: pl.Series, least: float = -_EXACT) -> pl.Series:
    return only(numbers, (numbers % 1 == 0) & numbers.is_between(least, _EXACT)).cast(pl.Int64)


def _join(*parts: pl.Series) -> pl.Series:
    return reduce(operator.add, (part if part.dtype == pl.String else _whole(part).cast(pl.String) for part in parts))


def _middle(texts: pl.Series, starts: pl.Series, counts: pl.Series) -> pl.Series:
    first = _whole(starts, 1) - 1
    return substring(texts, first, first + _whole(counts, 0))


def _right(texts: pl.Series, counts: pl.Series) -> pl.Series:
    lengths = utf16_length(texts)
    return substring(texts, (lengths - _whole(counts, 0)).clip(lower_bound=0), lengths)


def _date_part(name: str, serials: pl.Series) -> pl.Series:
    moments = (walls_of(only(serials, serials.is_between(1, 2_900_000))) + 499).cast(pl.Datetime("ms"))
    return getattr(moments.dt, name)().cast(pl.Float64)


_FUNCTIONS: dict[tuple[str, str], Callable[..., pl.Series]] = {
    **{(sign, "nn"): partial(_compare_numbers, test) for sign, test in COMPARISONS.items()},
    **{(name.upper(), "n"): partial(_date_part, name) for name in ("year", "month", "day", "hour", "minute")},
    **{("IF", f"b{kind}{kind}"): _choose for kind in "ntb"},
    ("=", "tt"): lambda left, right: fold_case(left) == fold_case(right),
    ("<>", "tt"): lambda left, right: fold_case(left) != fold_case(right),
    ("+", "nn"): operator.add,
    ("-", "nn"): operator.sub,
    ("-", "n"): operator.neg,
    ("*", "nn"): _multiply,
    ("/", "nn"): _divide,
    ("ABS", "n"): pl.Series.abs,
    ("INT", "n"): pl.Series.floor,
    ("LEFT", "tn"): lambda texts, counts: _middle(texts, _filled(1, texts), counts),
    ("LEN", "t"): lambda texts: utf16_length(texts).cast(pl.Float64),
    ("LOWER", "t"): lower,
    ("MID", "tnn"): _middle,
    ("NOT", "b"): operator.invert,
    ("RIGHT", "tn"): _right,
    ("ROUND", "nn"): _round,
    ("UPPER", "t"): upper,
}
_ANY_COUNT: dict[tuple[str, str], Callable[..., pl.Series]] = {
    **{(name, kinds): _join for name in ("&", "CONCAT", "CONCATENATE") for kinds in ("t", "n", "nt")},
    ("AND", "b"): partial(_connect, operator.and_),
    ("OR", "b"): partial(_connect, operator.or_),
    ("SUM", "n"): lambda *numbers: reduce(operator.add, numbers),
}
