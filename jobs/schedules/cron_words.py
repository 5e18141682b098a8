"""Says a cron expression in words, from the values that it selects and not from how it is written.

cron-descriptor would call */45 "every 45 minutes", and take the two day fields to both apply.
"""

import calendar
from collections.abc import Callable, Sequence
from itertools import groupby

from jobs.schedules.cron_fields import LAST_DAY, CronFields, Field

_TIMES_TO_LIST = 6


def cron_in_words(fields: CronFields) -> str:
    months = "" if fields.month.takes_all else f"in {_listed(fields.month.values, calendar.month_name.__getitem__)}"
    days = _days(fields)
    if len(fields.minute.values) * len(fields.hour.values) <= _TIMES_TO_LIST:
        clock = _joined([f"{hour:02}:{minute:02}" for hour in fields.hour.values for minute in fields.minute.values])
        parts = [f"At {clock}", days or "every day", months]
    else:
        parts = [_times(fields.minute, fields.hour), days, months]
    return ", ".join(filter(None, parts))


def _times(minute: Field, hour: Field) -> str:
    hours = _even_step(hour, 24, "hour")
    if len(minute.values) > 1 and (minutes := _even_step(minute, 60, "minute")):
        return f"Every {minutes}" if hour.takes_all else f"Every {minutes} of {_named('hour', hour)}"
    if hours:
        return f"Every {hours}, at {_named('minute', minute)}"
    return f"At {_named('minute', minute)} of {_named('hour', hour)}"


def _even_step(field: Field, cycle: int, unit: str) -> str:
    """Empty unless its values start at 0 and are equally far apart, all the way round."""
    step, rest = divmod(cycle, len(field.values))
    if rest or step == cycle or field.values != list(range(0, cycle, step)):
        return ""
    return unit if step == 1 else f"{step} {unit}s"


def _named(unit: str, field: Field) -> str:
    return f"{unit}{'s' if len(field.values) > 1 else ''} {_listed(field.values, str)}"


def _days(fields: CronFields) -> str:
    numbered = [day for day in fields.day.values if day != LAST_DAY]
    dates = [f"day {_listed(numbered, str)}"] if numbered else []
    dates += ["the last day"] if LAST_DAY in fields.day.values else []
    of_month = f"on {' and '.join(dates)} of the month"
    of_week = _listed(sorted((day - 1) % 7 for day in fields.weekday.values), calendar.day_name.__getitem__)
    if fields.on_either_day:
        return "" if fields.day.takes_all or fields.weekday.takes_all else f"{of_month} and also on {of_week}"
    if fields.weekday.takes_all:
        return "" if fields.day.takes_all else of_month
    return f"on {of_week}" if fields.day.takes_all else f"{of_month} if that is a {of_week.replace(' and ', ' or ')}"


def _listed(values: Sequence[int], name: Callable[[int], str]) -> str:
    """Like "1, 3 to 5 and 9"."""
    items: list[str] = []
    for _, numbered in groupby(enumerate(values), key=lambda pair: pair[1] - pair[0]):
        run = [name(value) for _, value in numbered]
        items += run if len(run) < 3 else [f"{run[0]} to {run[-1]}"]
    return _joined(items)


def _joined(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
