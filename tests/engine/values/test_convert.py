"""Examples of conversions, each checked on the exact path and on the vectorised one."""

import re
from datetime import datetime
from decimal import Decimal

import polars as pl
import pytest

from engine.errors import BadRows, DefinitionError, RowError
from engine.values.convert import convert, convert_value, parse_column, parse_value, retyped
from engine.values.field import Field, Trim
from engine.values.moments import from_datetime
from engine.values.sizes import FEW_ROWS
from engine.values.types import HopType, column_of, values_of

T = HopType
EUROPEAN = {"decimal": ",", "group": "."}


def converted(value, source, target, **settings):
    field = Field("f", source, **settings)
    exact = convert_value(value, field, target)
    assert repr(values_of(convert(column_of([value] * FEW_ROWS, source), field, target), target)[0]) == repr(exact)
    return exact


def refusal(value, source, target, **settings):
    field = Field("f", source, **settings)
    with pytest.raises(RowError) as exact:
        convert_value(value, field, target)
    with pytest.raises(BadRows) as vectorised:
        convert(column_of([None] * FEW_ROWS + [value], source), field, target)
    assert {row: str(error) for row, error in vectorised.value.errors.items()} == {FEW_ROWS: str(exact.value)}
    return str(exact.value)


def utc(text):
    return from_datetime(datetime.fromisoformat(text), zone_name="UTC")


@pytest.mark.parametrize(
    ("value", "settings", "text"),
    [
        (3.0, {}, "3.0"),
        (4e-12, {}, "0.0"),
        (8.345, {"mask": "0.00"}, "8.35"),
        (0.375, {"mask": "0.00"}, "0.38"),
        (0.625, {"mask": "0.00"}, "0.62"),
        (0.625, {"mask": "0.00", "rounding": "half_up"}, "0.63"),
        (-0.001, {"mask": "0.0"}, "-0.0"),
        (0.25, {"mask": "#.00"}, ".25"),
        (9876543.21, {"mask": "#,##0.00", **EUROPEAN}, "9.876.543,21"),
        (-42.0, {"mask": "¤0;(¤0)", "currency": "R$"}, "(R$42)"),
        (0.073, {"mask": "0.0%"}, "7.3%"),
        (61500.0, {"mask": "0.00E0"}, "6.15E4"),
        (float("-inf"), {}, "-∞"),
        (7.25, {"mask": "", "length": 5, "precision": 1}, " 0007.2"),
        (-37, {"mask": "", "length": 4}, "-0037"),
        (37, {"length": 4}, "37"),
        (
            Decimal("123456789012345678901234567890123456789.995"),
            {"mask": "0.00"},
            "123456789012345678901234567890123456790.00",
        ),
    ],
)
def test_writing_numbers(value, settings, text):
    kind = {float: T.NUMBER, int: T.INTEGER, Decimal: T.BIG_NUMBER}[type(value)]
    assert converted(value, kind, T.STRING, **settings) == text


@pytest.mark.parametrize(
    ("text", "settings", "value"),
    [
        ("8.9", {}, 8),
        ("12,500", {}, 12500),
        (" 6 ", {"trim": Trim.BOTH}, 6),
        ("6 boxes", {"lenient_numbers": True}, 6),
        ("4E2", {}, 400.0),
        ("3.14159", {"mask": "0.0"}, 3.14159),
        ("7.000,25", EUROPEAN, 7000.25),
        ("(9)", {"mask": "0;(0)"}, -9.0),
        ("0042.10", {"mask": "0000.00"}, Decimal("42.10")),
        (".75", {}, Decimal("0.75")),
    ],
)
def test_reading_numbers(text, settings, value):
    kind = {float: T.NUMBER, int: T.INTEGER, Decimal: T.BIG_NUMBER}[type(value)]
    assert repr(converted(text, T.STRING, kind, **settings)) == repr(value)


@pytest.mark.parametrize(
    ("mask", "settings", "text"),
    [
        (None, {}, "2025/12/29 17:04:09.080"),
        ("EEEE d MMMM yyyy", {"date_locale": "pt_BR"}, "segunda-feira 29 dezembro 2025"),
        ("h 'o''clock' a", {}, "5 o'clock PM"),
        ("YYYY-ww", {}, "2026-01"),
        ("yyyy-mm-dd", {}, "2025-04-29"),
        ("dd HH:mmXXX", {"date_zone": "Pacific/Auckland"}, "30 06:04+13:00"),
    ],
)
def test_writing_dates(mask, settings, text):
    assert converted(utc("2025-12-29 17:04:09.080"), T.DATE, T.STRING, mask=mask, **settings) == text


@pytest.mark.parametrize(
    ("text", "mask", "settings", "moment"),
    [
        ("2022-7-4 and more", "yyyy-MM-dd", {}, "2022-07-04"),
        ("31/04/2022", "dd/MM/yyyy", {"lenient_dates": True}, "2022-05-01"),
        ("04/07/99", "dd/MM/yy", {}, "1999-07-04"),
        ("4 JULY 2022", "d MMM yyyy", {}, "2022-07-04"),
        ("12:30 AM", "hh:mm a", {}, "1970-01-01 00:30"),
        ("2022-07-04 12:00", "yyyy-MM-dd HH:mm", {"date_zone": "America/New_York"}, "2022-07-04 16:00"),
        ("2022-07-04T12:00-03:00", "yyyy-MM-dd'T'HH:mmXXX", {}, "2022-07-04 15:00"),
        ("99991231", "yyyyMMdd", {}, "9999-12-31"),
    ],
)
def test_reading_dates(text, mask, settings, moment):
    assert converted(text, T.STRING, T.DATE, mask=mask, **settings) == utc(moment)


def test_a_timestamp_keeps_nanoseconds_in_any_year():
    nanos = converted("9999-12-31 23:59:59.123456789", T.STRING, T.TIMESTAMP)
    assert converted(nanos, T.TIMESTAMP, T.STRING) == "9999/12/31 23:59:59.123456789"


@pytest.mark.parametrize(
    ("value", "source", "target", "expected"),
    [
        (-3.5, T.NUMBER, T.INTEGER, -3),
        (Decimal("-3.9"), T.BIG_NUMBER, T.INTEGER, -3),
        (0.1, T.NUMBER, T.BIG_NUMBER, Decimal("0.1")),
        (0.9, T.NUMBER, T.BOOLEAN, False),
        ("yEs", T.STRING, T.BOOLEAN, True),
        ("", T.STRING, T.BOOLEAN, None),
        (True, T.BOOLEAN, T.STRING, "Y"),
        (1500, T.DATE, T.TIMESTAMP, 1_500_000_000),
        ("{a: [1, 2]}", T.STRING, T.JSON, '{"a":[1,2]}'),
        ('"\\ud800"', T.STRING, T.JSON, '"\\ud800"'),
        ("[99999999999999.9999]", T.STRING, T.JSON, "[99999999999999.9999]"),
        ("[99999999999999.9999]", T.JSON, T.STRING, "[ 99999999999999.9999 ]"),
        (1_500_000_001, T.INTEGER, T.TIMESTAMP, 1_500_000_001),
        ("10.0.0.1", T.INTERNET_ADDRESS, T.INTEGER, 167_772_161),
    ],
)
def test_between_types(value, source, target, expected):
    assert repr(converted(value, source, target)) == repr(expected)


@pytest.mark.parametrize(
    ("value", "source", "target", "settings", "cause"),
    [
        ("2,75", T.STRING, T.NUMBER, {}, "',' is the grouping symbol and is misplaced"),
        ("Łódź", T.STRING, T.BINARY, {"encoding": "ISO-8859-1"}, "ISO-8859-1 has no 'Ł'"),
        (b"caf\xe9", T.BINARY, T.STRING, {}, "The byte 0xE9"),
        ("+4", T.STRING, T.INTEGER, {}, "Field 'f': couldn't convert String [+4] to Integer"),
        (" 4", T.STRING, T.INTEGER, {}, "Set the field's trim type"),
        ("1" + "0" * 19, T.STRING, T.INTEGER, {}, "outside the range"),
        (1e19, T.NUMBER, T.INTEGER, {}, "outside the range"),
        ("01/01/999999999", T.STRING, T.DATE, {"mask": "dd/MM/yyyy"}, "outside the range of a Date"),
        ("04/07/22", T.STRING, T.DATE, {"mask": "dd/MM/yyyy"}, "'22' is not a full year"),
        ("31/04/2022", T.STRING, T.DATE, {"mask": "dd/MM/yyyy"}, "no such date"),
        ("Fri 2022-07-04", T.STRING, T.DATE, {"mask": "EEE yyyy-MM-dd"}, "no such date"),
        pytest.param("[" * 100_000, T.STRING, T.JSON, {}, "nests too deeply", id="deep JSON"),
        (0, T.DATE, T.BOOLEAN, {}, "no conversion"),
    ],
)
def test_what_does_not_fit_is_an_error_for_its_row(value, source, target, settings, cause):
    assert cause in refusal(value, source, target, **settings)


@pytest.mark.parametrize(("kind", "mask"), [(T.INTEGER, "0.0.0"), (T.DATE, "yyyy-MM-ddTHH")])
def test_a_mask_that_java_refuses_is_named(kind, mask):
    with pytest.raises(DefinitionError, match=f"'{mask}' is not a valid"):
        convert_value(1, Field("f", kind, mask=mask), T.STRING)


@pytest.mark.parametrize("mask", [None, "#.##"])
def test_a_decimal_comma_is_met_with_advice_that_keeps_the_value(configure, mask):
    advice = refusal("1499,00", T.STRING, T.NUMBER, mask=mask)
    assert "LENIENT" not in advice
    configure(**dict(re.findall(r"(user\.\w+)=(\w+)", advice)))
    assert converted("1499,00", T.STRING, T.NUMBER, mask=mask) == 1499


def test_the_locale_is_not_offered_where_the_field_has_symbols_of_its_own():
    advice = refusal("1499,00", T.STRING, T.NUMBER, decimal=".", group=",")
    assert advice.endswith("set the field's decimal and grouping symbols")


def test_system_properties_change_the_defaults(configure):
    configure(HOP_LENIENT_STRING_TO_NUMBER_CONVERSION="Y", HOP_DEFAULT_NUMBER_FORMAT="0.000")
    assert converted("2,75", T.STRING, T.NUMBER) == 275
    assert converted(1.5, T.NUMBER, T.STRING) == "1.500"


def test_null_markers_and_defaults_apply_to_text_from_files():
    field, texts = Field("f", T.INTEGER), ["n/a ", "", "5"] * FEW_ROWS
    assert parse_column(column_of(texts, T.STRING), field, null_if="N/A").to_list()[:3] == [None, None, 5]
    assert [parse_value(text, field, null_if="N/A", if_null="0") for text in texts[:3]] == [0, 0, 5]


def test_a_retyped_field_keeps_the_default_mask_of_its_old_type():
    assert convert_value(2.6, retyped(Field("f", T.INTEGER), T.NUMBER), T.STRING) == "3"


@pytest.mark.parametrize("rows", [1, FEW_ROWS])
def test_json_becomes_indented_text(rows):
    column = pl.Series(['{"a":[1,2.5e10],"b":{"c":"é"},"d":{}}'] * rows)
    expected = '{\n  "a" : [ 1, 2.5E10 ],\n  "b" : {\n    "c" : "é"\n  },\n  "d" : { }\n}'
    assert convert(column, Field("j", T.JSON), T.STRING).to_list() == [expected] * rows
