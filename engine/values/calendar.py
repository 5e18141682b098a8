"""Java's calendar, over days since 1970-01-01: Julian up to 1582-10-04, and Gregorian from the next day on.

Years are astronomical (1 BC is 0), months count from 1, and weekdays from Monday as 0.
"""

from engine.values.locales import Locale

DAY_MS = 86_400_000
FIRST_GREGORIAN_DAY = -141_427


def day_number(year: int, month: int, day: int) -> int:
    """A month or a day that is out of range rolls over."""
    # In a year that starts in March, the leap day comes last.
    year, month = divmod(year * 12 + month - 3, 12)
    julian = year * 365 + year // 4 + (153 * month + 2) // 5 + day - 719_471
    gregorian = julian - year // 100 + year // 400 + 2
    return gregorian if gregorian >= FIRST_GREGORIAN_DAY else julian


def civil_date(days: int) -> tuple[int, int, int]:
    """Year, month and day."""
    shifted = days + 719_470
    if days >= FIRST_GREGORIAN_DAY:
        centuries = (4 * (shifted - 2) + 3) // 146_097
        shifted += centuries - centuries // 4 - 2
    year, quarters = divmod(4 * shifted + 3, 1461)
    month, fifths = divmod(5 * (quarters // 4) + 2, 153)
    return (year, month + 3, fifths // 5 + 1) if month < 10 else (year + 1, month - 9, fifths // 5 + 1)


def weekday(days: int) -> int:
    return (days + 3) % 7


def first_week_start(first_day: int, locale: Locale) -> int:
    """The day on which week 1 begins, of the year or month that begins on `first_day`."""
    before = (weekday(first_day) - locale.first_weekday) % 7
    return first_day - before + (7 if 7 - before < locale.days_in_first_week else 0)


def week_of_year(days: int, locale: Locale) -> tuple[int, int]:
    """The year that the week belongs to, and its number."""
    year = civil_date(days)[0] + 1
    while (start := first_week_start(day_number(year, 1, 1), locale)) > days:
        year -= 1
    return year, (days - start) // 7 + 1


def week_of_month(days: int, locale: Locale) -> int:
    year, month, _ = civil_date(days)
    return (days - first_week_start(day_number(year, month, 1), locale)) // 7 + 1
