"""Whatever a vectorised path answers, the exact path answers too."""

from decimal import Decimal
from functools import reduce

import polars as pl
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from engine.errors import BadRows, RowError
from engine.values import big_number, calendar, date_arithmetic, integers
from engine.values.compare import compare, compare_values, equality_key, sort_key
from engine.values.convert import convert, convert_value, parse_column, parse_value, printable
from engine.values.field import Field, Trim
from engine.values.java_text import java_text
from engine.values.locales import locale
from engine.values.number_mask import java_double_text
from engine.values.rounding import Rounding, round_column, round_value
from engine.values.sizes import FEW_ROWS
from engine.values.text import capitalize_words
from engine.values.types import HopType, column_of, values_of

T = HopType
examples = settings(max_examples=60, deadline=None, database=None, suppress_health_check=list(HealthCheck))

NUMBER_MASKS = [None, "", "#", "0", "#.#", "#.##", "0.00", "#.00", ".#", "0.", "000", " #", "#,##0.00", "#,##0.###"]
NUMBER_MASKS += [
    "#,###",
    "0,000.0",
    "$#,##0.00;($#,##0.00)",
    "0.0%",
    "0000.00",
    "0.00 €",
    "0;0-",
    "0.0E0",
    "0." + "#" * 18,
]
DATE_MASKS = [None, "yyyy-MM-dd", "dd/MM/yyyy", "yyyyMMdd", "M/d/yyyy", "dd/MM/yy", "yyyyMMddHHmmss", "yyyy-mm-dd"]
DATE_MASKS += ["yyyy-MM-dd HH:mm:ss", "dd.MM.yyyy HH:mm", "yyyy-MM-dd'T'HH:mm:ss.SSSXXX", "dd MMM yyyy hh:mm a"]
DATE_MASKS += ["yyyy-MM-dd HH:mm:ss.SSSSSS", "ddMMMyyyy", "MMMM d, yyyy", "EEE, d MMM yyyy HH:mm:ss Z", "YYYY-ww-u G"]
DATE_MASKS += ["HH:mm:ss z", "yyyy-dd-MM HH:mm:ss", "'at' k 'on' D"]
DATE_MASKS += ["HH:mm:ss", "hh:mm a", "yyyy-MM", "dd/MM", "EEEE d MMMM yyyy", "yyyy", "EEE MMM dd HH:mm:ss zzz yyyy"]
ZONES = ["", "UTC", "America/Sao_Paulo", "Europe/Amsterdam", "Australia/Lord_Howe", "GMT+5:30"]

decimals = st.builds(
    lambda digits, scale: Decimal(f"{digits}E{-scale}"),
    st.integers(-9999, 9999) | st.integers(-(10**30), 10**30),
    st.integers(0, 4) | st.integers(-2, 25),
)
near_ties = st.builds(lambda n, places: (n + 0.5) / 10**places, st.integers(-(10**7), 10**7), st.integers(0, 10))
clock_changes = st.builds(
    lambda change, minutes: change + minutes * 60_000,
    st.sampled_from([1_711_846_800_000, 1_729_990_800_000, 1_541_300_400_000, -12_219_292_800_000]),
    st.integers(-200, 200),
)
instants = st.integers(16 * 10**11, 17 * 10**11) | st.integers(-7 * 10**13, 26 * 10**13) | clock_changes
VALUES = {
    T.INTEGER: st.integers(-2000, 2000) | st.integers(-(2**63), 2**63 - 1),
    T.NUMBER: st.floats() | st.floats(-1e7, 1e7) | near_ties | decimals.map(float),
    T.BIG_NUMBER: decimals,
    T.DATE: instants,
    T.TIMESTAMP: st.builds(lambda ms, nanos: ms * 10**6 + nanos, instants, st.integers(0, 999_999)),
    T.BOOLEAN: st.booleans(),
    T.STRING: st.text("aAbZ_ \tıİßΣσς\ue000\uffff😀\U0010ffff", max_size=3),
    T.BINARY: st.binary(max_size=3),
}
number_fields = st.builds(
    lambda symbols, **options: Field("n", decimal=symbols[0], group=symbols[1], **options),
    st.sampled_from([("", ""), ("", ""), (",", "."), (",", "\xa0"), (",", "")]),
    type=st.sampled_from([T.INTEGER, T.NUMBER, T.BIG_NUMBER]),
    mask=st.sampled_from(NUMBER_MASKS),
    length=st.sampled_from([-1, 6]),
    precision=st.sampled_from([-1, 0, 2]),
    rounding=st.sampled_from(["half_even", "half_even", "half_up", "half_down", "up"]),
    trim=st.sampled_from(Trim),
    csv_mask=st.sampled_from([None, None, "#.#"]),
)
date_fields = st.builds(
    Field,
    st.just("d"),
    type=st.sampled_from([T.DATE, T.TIMESTAMP]),
    mask=st.sampled_from(DATE_MASKS),
    date_zone=st.sampled_from(ZONES),
    date_locale=st.sampled_from(["", "", "pt_BR"]),
    lenient_dates=st.booleans(),
)


def some(values):
    """Enough rows to be vectorised."""
    return st.lists(st.one_of(values, values, st.none()), min_size=1, max_size=8).map(lambda rows: rows * FEW_ROWS)


def damaged(texts):
    def damage(text, at, removed, inserted):
        at %= len(text) + 1
        return text[:at] + inserted + text[at + removed :]

    typos = st.sampled_from(["", *"0123456789 .,-+eE:x"])
    return texts | st.builds(damage, texts, st.integers(0, 40), st.integers(0, 1), typos)


def assert_same(on_column, on_value, values, source, target):
    expected, failing = [], set()
    for position, value in enumerate(values):
        try:
            expected.append(on_value(value))
        except RowError:
            failing.add(position)
    if failing:
        with pytest.raises(BadRows) as raised:
            on_column(column_of(values, source))
        assert set(raised.value.errors) == failing
    result = on_column(column_of([value for n, value in enumerate(values) if n not in failing], source))
    assert result.dtype == target.dtype
    assert list(map(repr, result)) == list(map(repr, column_of(expected, target)))


def assert_converts_alike(values, field, target):
    assert_same(
        lambda column: convert(column, field, target),
        lambda value: convert_value(value, field, target),
        values,
        field.type,
        target,
    )


def assert_parses_alike(texts, field, **markers):
    assert_same(
        lambda column: parse_column(column, field, **markers),
        lambda text: parse_value(text, field, **markers),
        texts,
        T.STRING,
        field.type,
    )


@pytest.mark.parametrize("fields", [number_fields, date_fields], ids=["numbers", "dates"])
@examples
@given(data=st.data())
def test_writing(fields, data):
    field = data.draw(fields)
    assert_converts_alike(data.draw(some(VALUES[field.type])), field, T.STRING)


@examples
@given(data=st.data(), kind=st.sampled_from([T.INTEGER, T.NUMBER]), mask=st.sampled_from(["0", "#", "0.00", "0.0##"]))
def test_printable_numbers_are_written_by_polars_as_by_their_mask(data, kind, mask):
    field = Field("n", kind, mask=mask, rounding=data.draw(st.sampled_from(["half_even", "half_up", "half_down"])))
    field = field.but(csv_mask=data.draw(st.sampled_from([None, "#.#"])))
    tenths = st.integers(-(10**14), 10**14).map(lambda count: count / 10)
    numbers = data.draw(st.sampled_from([tenths, st.floats(-1e7, 1e7) | near_ties]))
    values = data.draw(some(VALUES[kind] if kind is T.INTEGER else numbers))
    written = printable(column_of(values, kind), field).to_frame().write_csv(include_header=False)
    assert written.splitlines() == [convert_value(value, field, T.STRING) or "" for value in values]


@pytest.mark.parametrize("fields", [number_fields, date_fields], ids=["numbers", "dates"])
@examples
@given(data=st.data())
def test_reading(fields, data):
    field = data.draw(fields)
    writer = field.but(type=T.NUMBER) if field.type is T.INTEGER and data.draw(st.booleans()) else field
    texts = VALUES[writer.type].map(lambda value: convert_value(value, writer, T.STRING))
    assert_parses_alike(data.draw(some(damaged(texts))), field)


@pytest.mark.parametrize(
    "odd", ["+5", "-0", "007", " 5", "5 ", "5.0", "1e3", "1_0", "0x1", "-", "--1", "-+1", "٣", "9" * 19, "", None]
)
@pytest.mark.parametrize("mask", ["#", "#,##0", "0.00", "0;0-"])
def test_reading_whole_numbers_with_an_odd_one_among_them(mask, odd):
    assert_parses_alike(["12", "-7"] * FEW_ROWS + [odd], Field("n", T.INTEGER, mask=mask))


@examples
@given(data=st.data(), source=st.sampled_from(list(VALUES)), target=st.sampled_from(list(VALUES)))
def test_conversions_between_all_types(data, source, target):
    field = Field("f", source, length=4, padded=data.draw(st.booleans()), trim=data.draw(st.sampled_from(Trim)))
    assert_converts_alike(data.draw(some(VALUES[source])), field, target)


@examples
@example(texts=[" "] * FEW_ROWS, kind=T.STRING, trim=Trim.NONE, null_if="", if_null="7")
@given(
    texts=some(st.sampled_from(["", " ", "\t", "\u3000", "na", "NA  ", " NA", "1", " 1 ", "0", "y", "N"])),
    kind=st.sampled_from([T.STRING, T.INTEGER, T.BOOLEAN, T.NONE]),
    trim=st.sampled_from(Trim),
    null_if=st.sampled_from(["", "NA", "0", "NA "]),
    if_null=st.sampled_from(["", "7", "NA"]),
)
def test_null_markers(texts, kind, trim, null_if, if_null):
    assert_parses_alike(texts, Field("f", kind, trim=trim), null_if=null_if, if_null=if_null)


@examples
@given(data=st.data(), kind=st.sampled_from(list(VALUES)), ignore_case=st.booleans(), trim=st.sampled_from(Trim))
def test_comparison_and_keys(data, kind, ignore_case, trim):
    field = Field("f", kind, case_insensitive=ignore_case, trim=trim)
    left = data.draw(some(VALUES[kind]))
    right = data.draw(st.permutations(left[:8]))[:1] * len(left)
    expected = [compare_values(a, field, b, field) for a, b in zip(left, right, strict=True)]
    many, one = column_of(left, kind), column_of(right[:1], kind)
    assert compare(many, field, one, field).to_list() == expected
    for key in (equality_key, sort_key):
        assert key(many, field).eq_missing(key(one, field)).to_list() == [order == 0 for order in expected]


@examples
@given(some(st.tuples(decimals, decimals)), st.sampled_from(["add", "subtract", "multiply"]))
def test_big_number_arithmetic(pairs, name):
    columns = [column_of([pair and pair[side] for pair in pairs], T.BIG_NUMBER) for side in (0, 1)]
    expected = [pair and big_number.EXACT.plus(getattr(big_number.EXACT, name)(*pair)) for pair in pairs]
    result = values_of(getattr(big_number, name)(*columns), T.BIG_NUMBER)
    assert list(map(str, result)) == list(map(str, expected))


@examples
@given(some(st.lists(decimals, max_size=4)))
def test_big_number_totals(groups):
    lists = pl.Series([column_of(group or [], T.BIG_NUMBER) for group in groups], dtype=pl.List(pl.String))
    expected = [reduce(big_number.EXACT.add, group) if group else None for group in groups]
    assert big_number.totals(lists).to_list() == column_of(expected, T.BIG_NUMBER).to_list()


@examples
@given(some(st.tuples(decimals, decimals | st.integers(-9, 9).map(Decimal))))
def test_big_number_division(pairs):
    def on_columns(rows):
        operands = ([pairs[row] and pairs[row][side] for row in rows] for side in (0, 1))
        return big_number.divide(*(column_of(values, T.BIG_NUMBER) for values in operands))

    rows = list(range(len(pairs)))
    assert_same(on_columns, lambda row: pairs[row] and big_number.quotient(*pairs[row]), rows, T.INTEGER, T.BIG_NUMBER)


@examples
@given(data=st.data(), kind=st.sampled_from([T.NUMBER, T.BIG_NUMBER]), mode=st.sampled_from(Rounding))
def test_rounding(data, kind, mode):
    values, places = data.draw(some(VALUES[kind])), data.draw(st.integers(-1, 10))
    assert_same(
        lambda column: round_column(column, kind, places, mode),
        lambda value: round_value(value, places, mode),
        values,
        kind,
        kind,
    )


@examples
@given(st.lists(VALUES[T.NUMBER]))
def test_numbers_as_java_prints_them(numbers):
    assert java_text(column_of(numbers, T.NUMBER), T.NUMBER).to_list() == list(map(java_double_text, numbers))


@examples
@given(st.text("aBéÞ _,:;-.'1"))
def test_capitalized_words(text):
    letters = zip(f" {text}", text.lower(), strict=False)
    expected = "".join(letter.upper() if before in " _,:;-" else letter for before, letter in letters)
    assert capitalize_words(column_of([text, None], T.STRING)).to_list() == [expected, None]


def truncated(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


@examples
@given(VALUES[T.INTEGER], VALUES[T.INTEGER].filter(bool))
@example(-(2**63), -1)
def test_integer_arithmetic_is_exact_or_refused(a, b):
    exact = {"add": a + b, "subtract": a - b, "multiply": a * b, "divide": truncated(a, b)}
    for name, expected in {**exact, "remainder": a - b * truncated(a, b)}.items():
        operands = (column_of([value, None], T.INTEGER) for value in (a, b))
        if -(2**63) <= expected < 2**63:
            assert getattr(integers, name)(*operands).to_list() == [expected, None]
        else:
            with pytest.raises(BadRows, match="outside the range"):
                getattr(integers, name)(*operands)


@examples
@given(
    st.lists(st.integers(-800_000, 3_000_000) | st.integers(18_000, 21_000), min_size=1),
    st.sampled_from(["en_US", "de_DE"]),
)
def test_calendar_parts(days, locale_name):
    column, where = column_of(days, T.INTEGER), locale(locale_name)
    parts = [part(column) for part in (date_arithmetic.years, date_arithmetic.months, date_arithmetic.days_of_month)]
    assert list(zip(*parts, strict=True)) == list(map(calendar.civil_date, days))
    assert date_arithmetic.day_numbers(*parts).to_list() == days
    weeks = date_arithmetic.weeks(column, where.first_weekday, where.days_in_first_week)
    assert list(zip(*weeks, strict=True)) == [calendar.week_of_year(day, where) for day in days]


@pytest.mark.parametrize(
    ("kind", "mask", "symbols", "text"),
    [
        (T.INTEGER, " #", "", " 42"),
        (T.INTEGER, "#,##0.###", "", "2,015"),
        (T.NUMBER, "#.#", ",.", "1234,5"),
        (T.NUMBER, "#,##0.00", ",\xa0", "1\xa0234,50"),
        (T.BIG_NUMBER, "$#,##0.00", "", "$1,234.50"),
        (T.BIG_NUMBER, "00000000.00", "", "00001234.50"),
        (T.DATE, "d/M/yyyy", "", "5/3/2024"),
        (T.DATE, "HH:mm:ss", "", "10:15:00"),
        (T.DATE, "EEE, dd MMM yyyy HH:mm:ss Z", "", "Tue, 05 Mar 2024 10:15:00 +0000"),
        (T.TIMESTAMP, None, "", "2024/03/05 10:15:00.123456789"),
    ],
)
def test_usual_masks_never_need_the_exact_path(kind, mask, symbols, text, monkeypatch):
    field = Field("f", kind, mask=mask, decimal=symbols[:1], group=symbols[1:], lenient_dates=True, date_zone="UTC")
    monkeypatch.delattr("engine.values.convert.converter")
    texts = column_of([text, None] * FEW_ROWS, T.STRING)
    assert convert(parse_column(texts, field), field, T.STRING).equals(texts)
