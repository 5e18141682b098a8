"""Any mask and any text give a value or a HopError, soon, and the same on both paths."""

from contextlib import suppress

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from engine.errors import HopError
from engine.values.convert import convert, convert_value
from engine.values.field import Field
from engine.values.sizes import FEW_ROWS
from engine.values.types import HopType, column_of

T = HopType
examples = settings(max_examples=150, deadline=5000, database=None, suppress_health_check=list(HealthCheck))


def joined(*pieces):
    return st.lists(st.sampled_from(pieces), max_size=8).map("".join)


number_masks = joined(*"##00,.;E%‰¤-'$ (x1", "#,##0", "0.00", "E0")
date_masks = joined(*"GyYMLwWDdFEuaHkKhmsSzZX'/-:. T1é", "yyyy", "MM", "MMM", "dd", "HH", "mm", "ss", "SSSSSS")
texts = joined(*"0123456789.,-+E%:/ ٣∞", "2024", "99999999999", "Mar", "PM", "UTC", "NaN")
symbols = st.sampled_from(["", "", ",", ".", " ", "-", "0", "E", "\\", "]", "😀"])
NUMBERS = {T.INTEGER: st.integers(-(2**63), 2**63 - 1), T.NUMBER: st.floats()}
NUMBERS[T.BIG_NUMBER] = st.decimals(allow_nan=False, allow_infinity=False).filter(bool)
INSTANTS = {T.DATE: st.integers(-(2**62), 2**62) | st.integers(0, 2**41), T.TIMESTAMP: st.integers(0, 2**63)}


def on_both_paths(value, source, target):
    exact = vectorised = None
    with suppress(HopError):
        exact = column_of([convert_value(value, source, target)], target)[0]
    with suppress(HopError):
        vectorised = convert(column_of([value] * FEW_ROWS, source.type), source, target)[0]
    assert repr(vectorised) == repr(exact)
    return exact


def write_and_read(value, field, text):
    written = on_both_paths(value, field, T.STRING)
    for each in (written, text):
        on_both_paths(each, field.but(type=T.STRING), field.type)


@examples
@given(st.data(), st.sampled_from(list(NUMBERS)), number_masks, symbols, symbols, texts)
def test_number_masks(data, kind, mask, decimal, group, text):
    write_and_read(data.draw(NUMBERS[kind]), Field("f", kind, mask=mask, decimal=decimal, group=group), text)


@examples
@given(
    st.data(), st.sampled_from(list(INSTANTS)), date_masks, st.booleans(), st.sampled_from(["", "Asia/Tehran"]), texts
)
def test_date_masks(data, kind, mask, lenient, zone, text):
    write_and_read(data.draw(INSTANTS[kind]), Field("f", kind, mask=mask, lenient_dates=lenient, date_zone=zone), text)
