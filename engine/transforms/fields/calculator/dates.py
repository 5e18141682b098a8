"""The date functions. They work in the default time zone and, for a Timestamp, to the millisecond."""

from collections.abc import Callable

import polars as pl

from engine.transforms.fields.calculator.call import Call, Function, giving
from engine.values import date_arithmetic as dates
from engine.values import integers
from engine.values.calendar import DAY_MS
from engine.values.convert import convert, convert_value
from engine.values.field import Field
from engine.values.locales import locale
from engine.values.moments import zone
from engine.values.rowwise import map_rows, only
from engine.values.types import HopType, repeated

_SECOND_MS, _MINUTE_MS, _HOUR_MS = 1000, 60_000, 3_600_000
_ISO_WEEKS = (0, 4)
_TIME_MASK = "HH:mm:ss"
_DATE, _INTEGER = HopType.DATE, HopType.INTEGER


def _of_day(part: Callable[[pl.Series], pl.Series]) -> Function:
    return giving(_INTEGER, lambda call: part(dates.local_days(call.a.to(_DATE))))


def _of_clock(step_ms: int) -> Function:
    return giving(_INTEGER, lambda call: zone().walls(call.a.to(_DATE)) // step_ms % 60)


def _hour(call: Call) -> pl.Series:
    """The one part that Hop takes in the field's own zone."""
    return zone(call.a.field.date_zone).walls(call.a.to(_DATE)) // _HOUR_MS % 24


def _year_of_era(days: pl.Series) -> pl.Series:
    years = dates.years(days)
    return (1 - years).zip_with(years < 1, years) if (years < 1).any() else years


def _week(days: pl.Series) -> pl.Series:
    return dates.weeks(days, locale().first_weekday, locale().days_in_first_week)[1]


def _adding(add: Callable[[pl.Series, pl.Series], pl.Series]) -> Function:
    return giving(_DATE, lambda call: add(call.a.to(_DATE), call.b.to(_INTEGER)), 2)


def _adding_steps(step_ms: int) -> Function:
    return _adding(lambda instants, counts: dates.add_steps(instants, counts, step_ms))


def _difference(step_ms: int) -> Function:
    """On the clock, so that a day on which the clocks change is still a day."""

    def compute(call: Call) -> pl.Series:
        end, start = (zone().walls(operand.to(_DATE)) for operand in call.operands)
        return integers.divide(integers.subtract(end, start), repeated(step_ms, _INTEGER, len(end)))

    return giving(_INTEGER, compute, 2)


def _within_month(months_on: int, day: int) -> Function:
    def compute(call: Call) -> pl.Series:
        instants = call.a.to(_DATE)
        days = dates.local_days(instants)
        return dates.on_days(instants, dates.day_numbers(dates.years(days), dates.months(days) + months_on, day))

    return giving(_DATE, compute)


def _add_time(call: Call) -> pl.Series:
    """B is a time of day, and C its mask."""
    instants = call.a.to(_DATE)
    times = only(call.b.to(HopType.STRING), instants.is_not_null())
    source = Field(call.b.field.name, mask=_TIME_MASK, date_zone="UTC")
    if len(call.operands) == 2:
        elapsed = convert(times, source, _DATE)
    else:
        columns = [times.to_list(), call.operands[2].to(HopType.STRING).to_list()]
        elapsed = map_rows(
            lambda time, mask: convert_value(time, source.but(mask=mask or _TIME_MASK), _DATE), columns, _DATE
        )
    return integers.add(instants, elapsed.fill_null(0))


FUNCTIONS = {
    "YEAR_OF_DATE": _of_day(_year_of_era),
    "QUARTER_OF_DATE": _of_day(lambda days: (dates.months(days) + 2) // 3),
    "MONTH_OF_DATE": _of_day(dates.months),
    "DAY_OF_YEAR": _of_day(dates.days_of_year),
    "DAY_OF_MONTH": _of_day(dates.days_of_month),
    "DAY_OF_WEEK": _of_day(lambda days: dates.weekdays(days + 1) + 1),
    "WEEK_OF_YEAR": _of_day(_week),
    "WEEK_OF_YEAR_ISO8601": _of_day(lambda days: dates.weeks(days, *_ISO_WEEKS)[1]),
    "YEAR_OF_DATE_ISO8601": _of_day(lambda days: dates.weeks(days, *_ISO_WEEKS)[0]),
    "HOUR_OF_DAY": giving(_INTEGER, _hour),
    "MINUTE_OF_HOUR": _of_clock(_MINUTE_MS),
    "SECOND_OF_MINUTE": _of_clock(_SECOND_MS),
    "ADD_MONTHS": _adding(dates.add_months),
    "ADD_DAYS": _adding(dates.add_days),
    "ADD_HOURS": _adding_steps(_HOUR_MS),
    "ADD_MINUTES": _adding_steps(_MINUTE_MS),
    "ADD_SECONDS": _adding_steps(_SECOND_MS),
    "ADD_TIME_TO_DATE": giving(_DATE, _add_time, 2, optional=1),
    "DATE_DIFF": _difference(DAY_MS),
    "DATE_DIFF_HR": _difference(_HOUR_MS),
    "DATE_DIFF_MN": _difference(_MINUTE_MS),
    "DATE_DIFF_SEC": _difference(_SECOND_MS),
    "DATE_DIFF_MSEC": _difference(1),
    "DATE_WORKING_DIFF": giving(_INTEGER, lambda call: dates.working_days(call.b.to(_DATE), call.a.to(_DATE)), 2),
    "REMOVE_TIME_FROM_DATE": giving(_DATE, lambda call: zone().instants(dates.local_days(call.a.to(_DATE)) * DAY_MS)),
    "FIRST_DAY_OF_MONTH": _within_month(0, 1),
    "LAST_DAY_OF_MONTH": _within_month(1, 0),
}
