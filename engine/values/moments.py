"""Time zones, and the way between Hop's instants and the wall-clock time that people and databases use.

Wall time is held as an instant is: a count since 1970-01-01T00:00, but on the local clock.
"""

import re
import time
from bisect import bisect_right
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import polars as pl

from engine.errors import DefinitionError, RowError
from engine.values import settings
from engine.values.calendar import DAY_MS, FIRST_GREGORIAN_DAY, civil_date, day_number
from engine.values.types import HopType

NANOS_PER_MS = 1_000_000

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)
_YEAR_1900 = -2_208_988_800_000
_YEAR_2400 = 13_569_465_600_000
_FOUR_CENTURIES = 146_097 * DAY_MS
# Offsets are looked up one span at a time, as dates in it turn up.
_SPAN = 512 * DAY_MS
_OFFSET_ID = re.compile(r"(?:GMT|UTC)?([+-])(\d\d?):?(\d\d)?")
_SHORT_IDS = {
    "ACT": "Australia/Darwin",
    "AET": "Australia/Sydney",
    "AGT": "America/Argentina/Buenos_Aires",
    "ART": "Africa/Cairo",
    "AST": "America/Anchorage",
    "BET": "America/Sao_Paulo",
    "BST": "Asia/Dhaka",
    "CAT": "Africa/Harare",
    "CNT": "America/St_Johns",
    "CST": "America/Chicago",
    "CTT": "Asia/Shanghai",
    "EAT": "Africa/Addis_Ababa",
    "ECT": "Europe/Paris",
    "IET": "America/Indiana/Indianapolis",
    "IST": "Asia/Kolkata",
    "JST": "Asia/Tokyo",
    "MIT": "Pacific/Apia",
    "NET": "Asia/Yerevan",
    "NST": "Pacific/Auckland",
    "PLT": "Asia/Karachi",
    "PNT": "America/Phoenix",
    "PRT": "America/Puerto_Rico",
    "PST": "America/Los_Angeles",
    "SST": "Pacific/Guadalcanal",
    "VST": "Asia/Ho_Chi_Minh",
}


class Zone:
    """All times are in milliseconds. As in Java, a wall time that occurs twice is the later instant, one that
    the clocks skip moves forward, and before 1900 today's standard offset applies.
    """

    def __init__(self, name: str, rules: tzinfo) -> None:
        self.name = name
        self.rules = rules
        fixed = rules.utcoffset(None)
        self.fixed_offset = None if fixed is None else fixed // _MILLISECOND
        self._spans: dict[int, list[tuple[int, int]]] = {}

    def offset(self, instant: int) -> int:
        if self.fixed_offset is not None:
            return self.fixed_offset
        changes = self._changes(instant // _SPAN)
        return changes[bisect_right(changes, instant, key=lambda change: change[0]) - 1][1]

    def wall(self, instant: int) -> int:
        return instant + self.offset(instant)

    def instant(self, wall: int) -> int:
        if self.fixed_offset is not None:
            return wall - self.fixed_offset
        changes = self._changes(wall // _SPAN)
        return wall - changes[bisect_right(changes, wall, key=sum) - 1][1]

    def walls(self, instants: pl.Series) -> pl.Series:
        return instants if self.fixed_offset == 0 else instants + self.offsets(instants)

    def instants(self, walls: pl.Series) -> pl.Series:
        return walls if self.fixed_offset == 0 else walls - self.offsets(walls, on_wall=True)

    def offsets(self, times: pl.Series, *, on_wall: bool = False) -> pl.Series:
        if self.fixed_offset is not None or times.null_count() == len(times):
            return pl.Series([self.fixed_offset or 0], dtype=pl.Int64).new_from_index(0, len(times))
        table = [
            (max(start + offset * on_wall, span * _SPAN), offset)
            for span in sorted((times // _SPAN).unique().drop_nulls().to_list())
            for start, offset in self._changes(span)
            if start + offset * on_wall < (span + 1) * _SPAN
        ]
        starts, offsets = (pl.Series(column, dtype=pl.Int64) for column in zip(*table, strict=True))
        return offsets.gather(starts.search_sorted(times.fill_null(table[0][0]), side="right") - 1)

    def local(self, instant: int) -> datetime:
        """A time to which the same rules apply, within the years that Python can hold."""
        if instant < _YEAR_1900:
            winter, summer = (datetime(2037, month, 1, tzinfo=self.rules) for month in (1, 7))
            return min(winter, summer, key=lambda moment: moment.utcoffset() or timedelta())
        if instant > _YEAR_2400:
            instant = _YEAR_2400 + (instant - _YEAR_2400) % _FOUR_CENTURIES
        return (_EPOCH + instant * _MILLISECOND).astimezone(self.rules)

    def _look_up(self, instant: int) -> int:
        return (self.local(instant).utcoffset() or timedelta()) // _MILLISECOND

    def _changes(self, span: int) -> list[tuple[int, int]]:
        """Each offset in force in the span, or within two days of it, with the instant at which it starts."""
        if span not in self._spans:
            step = 2 * DAY_MS
            first = span * _SPAN - step
            changes = [(first, self._look_up(first))]
            for start in range(first, first + _SPAN + 2 * step, step):
                if (offset := self._look_up(start + step)) != changes[-1][1]:
                    seconds = range(start, start + step + 1, 1000)
                    unchanged = bisect_right(seconds, False, key=lambda time: self._look_up(time) == offset)
                    changes.append((seconds[unchanged], offset))
            self._spans[span] = changes
        return self._spans[span]


def zone(name: str = "") -> Zone:
    """By its Java id; blank is the default zone."""
    return _load(name or settings.current().zone)


@cache
def _load(name: str) -> Zone:
    if name in ("UTC", "Etc/UTC", "GMT", "Z"):
        return Zone(name, timezone(timedelta(), "GMT" if name == "GMT" else "UTC"))
    try:
        if custom := _OFFSET_ID.fullmatch(name):
            sign, hours, minutes = custom[1], int(custom[2]), int(custom[3] or 0)
            offset = timedelta(hours=hours, minutes=minutes) * (-1 if sign == "-" else 1)
            return Zone(name, timezone(offset, f"GMT{sign}{hours:02}:{minutes:02}"))
        return Zone(name, ZoneInfo(_SHORT_IDS.get(name, name)))
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise DefinitionError(f"The time zone '{name}' is not known. Use a name such as Europe/Paris") from None


def now_ms() -> int:
    return time.time_ns() // NANOS_PER_MS


def to_datetime(value: int, kind: HopType = HopType.DATE, zone_name: str = "") -> datetime:
    """The naive wall time that Hop would print, cut to microseconds."""
    instant, nanos = divmod(value, NANOS_PER_MS) if kind is HopType.TIMESTAMP else (value, 0)
    days, rest = divmod(zone(zone_name).wall(instant), DAY_MS)
    year, month, day = civil_date(days)
    try:
        return datetime(year, month, day) + timedelta(milliseconds=rest, microseconds=nanos // 1000)
    except ValueError:
        raise RowError(f"The date {year:04}-{month:02}-{day:02} is outside the calendar of years 1 to 9999") from None


def from_datetime(moment: date, kind: HopType = HopType.DATE, zone_name: str = "") -> int:
    """A date, or a naive datetime, is wall time in the zone."""
    wall, micros, offset = day_number(moment.year, moment.month, moment.day) * DAY_MS, 0, None
    if isinstance(moment, datetime):
        wall += (moment.hour * 3600 + moment.minute * 60 + moment.second) * 1000 + moment.microsecond // 1000
        micros, offset = moment.microsecond % 1000, moment.utcoffset()
    instant = zone(zone_name).instant(wall) if offset is None else wall - offset // _MILLISECOND
    return instant * NANOS_PER_MS + micros * 1000 if kind is HopType.TIMESTAMP else instant


def wide(number: int) -> pl.Series:
    """An operand for a Timestamp column: Polars does no arithmetic between an Int128 column and a Python int."""
    return pl.Series([number], dtype=pl.Int128)


def nanos_within_ms(timestamps: pl.Series) -> pl.Series:
    return (timestamps % wide(NANOS_PER_MS)).cast(pl.Int64)


def milliseconds(column: pl.Series, kind: HopType) -> pl.Series:
    """A Date or Timestamp column as a Date column."""
    return (column // wide(NANOS_PER_MS)).cast(pl.Int64) if kind is HopType.TIMESTAMP else column


def nanoseconds(dates: pl.Series) -> pl.Series:
    """A Date column as a Timestamp column."""
    return dates.cast(pl.Int128) * wide(NANOS_PER_MS)


def to_wall(column: pl.Series, kind: HopType = HopType.DATE, zone_name: str = "") -> pl.Series:
    """`to_datetime` for a column: a naive `Datetime("ms")` for a Date, and `Datetime("us")` for a Timestamp."""
    walls = zone(zone_name).walls(milliseconds(column, kind))
    walls = _mend_julian(walls, lambda days: _proleptic_day(*civil_date(days)))
    if kind is HopType.TIMESTAMP:
        return (walls * 1000 + nanos_within_ms(column) // 1000).cast(pl.Datetime("us"))
    return walls.cast(pl.Datetime("ms"))


def from_wall(column: pl.Series, kind: HopType = HopType.DATE, zone_name: str = "") -> pl.Series:
    """`from_datetime` for a Polars Date or Datetime column."""
    dtype = column.dtype if isinstance(column.dtype, pl.Datetime) else pl.Datetime("ms")
    per_ms = {"ms": 1, "us": 1000, "ns": NANOS_PER_MS}[dtype.time_unit]
    ticks = column.cast(dtype).to_physical()
    instants = _mend_julian(ticks // per_ms, lambda days: day_number(*_proleptic_date(days)))
    if not dtype.time_zone:
        instants = zone(zone_name).instants(instants)
    if kind is HopType.TIMESTAMP:
        return nanoseconds(instants) + (ticks % per_ms * (NANOS_PER_MS // per_ms)).cast(pl.Int128)
    return instants


def _mend_julian(times: pl.Series, move: Callable[[int], int]) -> pl.Series:
    """Polars is Gregorian throughout, so early days move in order to keep their year, month and day."""
    early = times < FIRST_GREGORIAN_DAY * DAY_MS
    if not early.any():
        return times
    days = times // DAY_MS
    moved = {day: move(day) for day in days.filter(early).unique()}
    return days.replace(moved) * DAY_MS + times % DAY_MS


def _proleptic_day(year: int, month: int, day: int) -> int:
    cycles, year = divmod(year, 400)
    return day_number(year + 2000, month, day) + (cycles - 5) * 146_097


def _proleptic_date(days: int) -> tuple[int, int, int]:
    cycles, days = divmod(days, 146_097)
    year, month, day = civil_date(days)
    return year + 400 * cycles, month, day
