import calendar
import math
from datetime import datetime, timedelta
from functools import partial

from engine.expressions.formula.cells import Error, Failure, Function, require
from engine.expressions.formula.serials import day_in_text, moment_of, now, serial_of

# WEEKDAY's and WEEKNUM's numbering schemes, and the weekday that each starts on, from Monday as 0.
_WEEK_STARTS = {1: 6, 2: 0, **{11 + day: day for day in range(7)}}
_LAST_DAY = 2_958_465
# What a blank cell is taken for.
_DAY_ZERO = {"year": 1900, "month": 1, "day": 0}


def _moment(serial: float) -> datetime:
    require(serial >= 0, Error.VALUE)
    return moment_of(serial)


def _part(name: str, serial: float) -> int:
    if 0 <= serial < 1 and name in _DAY_ZERO:
        return _DAY_ZERO[name]
    # Apache POI rounds to the nearest second first.
    return getattr(_moment(serial) + timedelta(milliseconds=499), name)


def _first_of(year: int, month: int) -> datetime:
    years, months = divmod(month - 1, 12)
    return datetime(year + years, months + 1, 1)


def _date(year: float, month: float, day: float) -> float:
    require(year >= 0, Error.VALUE)
    return serial_of(_first_of(int(year) + 1900 * (year < 1900), int(month - 1) + 1) + timedelta(int(day) - 1))


def _time(hours: int, minutes: int, seconds: int) -> float:
    total = hours * 3600 + minutes * 60 + seconds
    require(total >= 0 and max(hours, minutes, seconds) <= 32767, Error.VALUE)
    return total % 86400 / 86400


def _date_value(text: str) -> float:
    # Hop's manual gives this as the way to make a null.
    require(text != "0", Error.NOT_AVAILABLE)
    found = day_in_text(text)
    if not found or found[1][:1] not in ("", " "):
        raise Failure(Error.VALUE)
    return found[0]


def _month_length(moment: datetime) -> int:
    return calendar.monthrange(moment.year, moment.month)[1]


def _add_months(serial: float, months: float) -> float:
    start = _moment(serial)
    month = _first_of(start.year, start.month + int(months))
    return serial_of(datetime.combine(month.replace(day=min(start.day, _month_length(month))), start.time()))


def _end_of_month(serial: float, months: float) -> float:
    start = _moment(1 if 0 <= serial < 1 else serial)
    return serial_of(_first_of(start.year, start.month + int(months) + 1) - timedelta(1))


def _weekday(serial: float, scheme: int = 1) -> int:
    require(serial >= 0 and (scheme == 3 or scheme in _WEEK_STARTS))
    day = moment_of(serial).weekday()
    return day if scheme == 3 else (day - _WEEK_STARTS[scheme]) % 7 + 1


def _week_number(serial: float, scheme: int = 1) -> int:
    require(serial >= 0 and (scheme == 21 or scheme in _WEEK_STARTS))
    day = moment_of(serial)
    if scheme == 21:
        return day.isocalendar().week
    new_year = datetime(day.year, 1, 1)
    return ((day - new_year).days + (new_year.weekday() - _WEEK_STARTS[scheme]) % 7) // 7 + 1


def _is_workday(day: float) -> bool:
    return math.floor(day) % 7 > 1


def _workdays_between(start: float, end: float, holiday: float = -1) -> int:
    """As in Apache POI, the last day counts only if its time of day is not before that of the first."""
    require(start <= end, Error.NAME)
    require(start >= 0 and end <= _LAST_DAY, Error.VALUE)
    weeks, rest = divmod(int(end) - int(start) + 1, 7)
    days_off = 2 * weeks + sum(not _is_workday(start + day) for day in range(rest))
    return int(end - start + 1) - days_off - (start <= holiday <= end and _is_workday(holiday))


def _add_workdays(start: float, count: int, holiday: float = -1) -> float:
    require(start >= 0 and abs(count) <= _LAST_DAY, Error.VALUE)
    step = 1 if count > 0 else -1
    while count:
        start += step
        count -= step * (_is_workday(start) and int(start) != int(holiday))
    return start


def _days_360(start: datetime, start_day: int, end: datetime, end_day: int) -> int:
    return (end.year - start.year) * 360 + (end.month - start.month) * 30 + end_day - start_day


def _days_of_360(first: float, last: float, european: bool = False) -> int:
    start, end = _moment(first), _moment(last)
    start_day = 30 if not european and start.day == _month_length(start) else min(start.day, 30)
    return _days_360(start, start_day, end, min(end.day, 30) if european or start_day == 30 else end.day)


def _year_fraction(first: float, last: float, scheme: float = 0) -> float:
    basis = int(scheme)
    require(0 <= basis <= 4 and min(first, last) >= 0)
    start, end = sorted((moment_of(int(first)), moment_of(int(last))))
    days = (end - start).days
    if basis in (2, 3) or not days:
        return days / (360 if basis == 2 else 365)
    if basis == 1:
        return days / _year_length(start, end)
    start_day, end_day = min(start.day, 30), min(end.day, 30) if basis == 4 or start.day >= 30 else end.day
    if basis == 0 and start.month == 2 and start.day == _month_length(start):
        start_day, end_day = 30, 30 if end.month == 2 and end.day == _month_length(end) else end_day
    return _days_360(start, start_day, end, end_day) / 360


def _year_length(start: datetime, end: datetime) -> float:
    years = range(start.year, end.year + 1)
    if len(years) == 1 or (end.year - 1, end.month, end.day) > (start.year, start.month, start.day):
        return 365 + sum(map(calendar.isleap, years)) / len(years)
    return 365 + any(calendar.isleap(year) and start <= datetime(year, 2, 29) <= end for year in years)


DATE_FUNCTIONS = {
    **{
        name.upper(): Function("n", partial(_part, name))
        for name in ("year", "month", "day", "hour", "minute", "second")
    },
    "DATE": Function("nnn", _date),
    "DATEVALUE": Function("t", _date_value),
    "DAYS": Function("dd", lambda end, start: (_moment(end).date() - _moment(start).date()).days),
    "DAYS360": Function("nn|b", _days_of_360),
    "EDATE": Function("nn", _add_months),
    "EOMONTH": Function("nn", _end_of_month),
    "NETWORKDAYS": Function("dd|d", _workdays_between),
    "NOW": Function("", now),
    "TIME": Function("iii", _time),
    "TIMEVALUE": Function("d", lambda serial: serial % 1),
    "TODAY": Function("", lambda: math.floor(now())),
    "WEEKDAY": Function("n|i", _weekday),
    "WEEKNUM": Function("n|i", _week_number),
    "WORKDAY": Function("di|d", _add_workdays),
    "YEARFRAC": Function("dd|n", _year_fraction),
}
