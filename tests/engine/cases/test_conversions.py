"""Holds both paths of each conversion to Hop's recorded answers. The first line of the file describes the others."""

import json
from decimal import Decimal
from itertools import groupby
from pathlib import Path

import polars as pl
import pytest

from engine.errors import HopError
from engine.values import settings
from engine.values.convert import convert, convert_value
from engine.values.field import Field
from engine.values.sizes import FEW_ROWS
from engine.values.types import HopType, column_of, values_of

_, *LINES = map(json.loads, Path(__file__).with_name("conversions.jsonl").read_text("utf-8").splitlines())


def types_of(line):
    return f"{line['from']} to {line['to']}"


BY_TYPES = {types: list(lines) for types, lines in groupby(sorted(LINES, key=types_of), types_of)}


def nanoseconds(instant):
    seconds, _, fraction = instant.removesuffix("Z").partition(".")
    since_1970 = pl.Series([seconds]).str.to_datetime("%Y-%m-%dT%H:%M:%S", time_unit="ms").dt.epoch("s").item()
    return since_1970 * 10**9 + int(fraction.ljust(9, "0"))


READERS = {
    "String": str,
    "Integer": int,
    "Number": float,
    "BigNumber": Decimal,
    "Boolean": json.loads,
    "Date": lambda instant: nanoseconds(instant) // 10**6,
    "Timestamp": nanoseconds,
}


def value_of(text, kind):
    return None if text is None else READERS[kind](text)


def answers(line):
    """That of the exact path, and that of the vectorised one."""
    source, target = HopType(line["from"]), HopType(line["to"])
    symbols = {name: line[name] or "" for name in ("decimal", "group")}
    dates = {"date_locale": line["locale"] or "", "lenient_dates": line.get("lenient", False)}
    field = Field("f", source, line["length"], line["precision"], mask=line["mask"], **symbols, **dates)
    value = value_of(line["input"], line["from"])
    for path in (
        lambda: convert_value(value, field, target),
        lambda: values_of(convert(column_of([value] * FEW_ROWS, source), field, target), target)[0],
    ):
        try:
            yield path()
        except HopError:
            yield "error"


def wanted(line):
    text = line.get("ours", "error" if line.get("error") else line.get("output"))
    return text if text == "error" else value_of(text, line["to"])


def shown(value):
    """Tells -0.0 from 0.0 and 1.0 from 1.00, and takes NaN for itself."""
    return f"{value:f}" if isinstance(value, Decimal) else repr(value)


@pytest.mark.parametrize("types", BY_TYPES)
def test_conversions_give_the_recorded_answers(types):
    with settings.RunSettings({"user.timezone": "UTC", "user.language": "en", "user.country": "US"}).applied():
        found = [(line, [*map(shown, answers(line))]) for line in BY_TYPES[types]]
    assert [(line, both) for line, both in found if both != [shown(wanted(line))] * 2] == []
