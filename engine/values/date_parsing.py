"""The exact way from text to one instant."""

import re
from datetime import date

from engine.values.calendar import DAY_MS, civil_date, day_number, first_week_start, weekday
from engine.values.date_mask import DateMask, Part, readable_names
from engine.values.moments import NANOS_PER_MS, zone
from engine.values.text import CONTROLS_AND_SPACE
from engine.values.zone_names import offsets_by_name

_BLANKS = re.compile(r"[ \t]*")
_DIGITS = re.compile(r"\d{1,9}")
_SQL_TIMESTAMP = re.compile(r"(\d{4})-(\d\d?)-(\d\d?) (\d{1,9}):(\d{1,9}):(\d{1,9})(?:\.(\d{1,9}))?")
_ISO_OFFSETS = {
    1: re.compile(r"Z|([+-])([01]\d|2[0-3])()"),
    2: re.compile(r"Z|([+-])([01]\d|2[0-3])([0-5]\d)"),
    3: re.compile(r"Z|([+-])([01]\d|2[0-3]):([0-5]\d)"),
}
_GENERAL_OFFSETS = (
    re.compile(r"([+-])([01]\d|2[0-3])([0-5]\d)"),
    re.compile(r"GMT(?:([+-])([01]?\d|2[0-3]):([0-5]\d)|(?![+-]))", re.IGNORECASE),
)
# Java lets any one of these stand for another.
_SPACES = str.maketrans(dict.fromkeys("\xa0\u2007\u2009\u202f\u3000", " "))
_NO_SUCH_TIME = "there is no such date or time"


def parse_date(text: str, mask: DateMask) -> int:
    """Milliseconds for a Date mask, nanoseconds for a Timestamp mask. Raises ValueError."""
    if mask.precise and (sql := _SQL_TIMESTAMP.fullmatch(text.strip(CONTROLS_AND_SPACE))):
        year, month, day, hour, minute, second = map(int, sql.groups()[:6])
        if 1 <= month <= 12 and 1 <= day <= 31:
            # Hop reads this layout whatever the mask says, and in the default zone.
            days = day_number(year, month, day)
            exists = civil_date(days) == (year, month, day) and hour < 24 and minute < 60 and second < 60
            if not year or not (exists or mask.lenient):
                raise ValueError(_NO_SUCH_TIME)
            wall = days * DAY_MS + (hour * 3600 + minute * 60 + second) * 1000
            return zone().instant(wall) * NANOS_PER_MS + int((sql[7] or "").ljust(9, "0"))
    read = _read(text, mask)
    instant = _resolve(read, mask)
    if abs(instant) >= 2**63:
        raise ValueError("it is outside the range of a Date")
    return instant * NANOS_PER_MS + read.get("nanos", 0) if mask.precise else instant


def _read(text: str, mask: DateMask) -> dict[str, int]:
    """The number for each letter, in the order of the text. Whatever follows the last one is ignored."""
    read: dict[str, int] = {}
    position, parts = 0, mask.parts
    for index, part in enumerate(parts):
        letter, width, literal = part
        if not letter:
            found = text[position : position + width]
            if found != literal and found.translate(_SPACES) != literal.translate(_SPACES):
                raise ValueError
            position += width
            continue
        start = position
        if blanks := _BLANKS.match(text, position):
            position = blanks.end()
        read.pop(letter, None)
        if letter in "zZX":
            read["offset"], position = _read_offset(text, position, part, mask)
        elif not part.is_numeric:
            read[letter], position = _read_name(text, start, mask, index)
        else:
            abuts = index + 1 < len(parts) and parts[index + 1].is_numeric
            digits = _DIGITS.match(text, position, start + width if abuts else len(text))
            if not digits:
                raise ValueError
            position = digits.end()
            read[letter] = int(digits[0])
            if letter in "yY":
                read[letter] = _year(digits[0], width, mask)
                if width <= 2 and len(digits[0]) == 2:
                    read["two-digit year"] = 1
            elif letter == "S":
                read["S"], read["nanos"] = divmod(_fraction(digits[0], width, mask), NANOS_PER_MS)
            elif index and parts[index - 1].is_numeric and len(digits[0]) > max(width, 3):
                raise ValueError("the text has more digits than the mask")
    return read


def _year(digits: str, width: int, mask: DateMask) -> int:
    if width <= 2 and len(digits) == 2:
        earliest = date.today().year - 80
        return earliest + (int(digits) - earliest) % 100
    if not int(digits) or (len(digits) < (3 if width == 3 else 4) and "G" not in mask.letters):
        raise ValueError(f"'{digits}' is not a full year")
    return int(digits)


def _fraction(digits: str, width: int, mask: DateMask) -> int:
    """In nanoseconds. Java counts milliseconds, which is kept wherever it could have written the text itself."""
    if (mask.precise and width > 3) or len(digits) < min(width, 3) or (int(digits) > 999 and mask.lenient):
        return int(digits.ljust(9, "0"))
    return int(digits) * NANOS_PER_MS


def _read_name(text: str, position: int, mask: DateMask, index: int) -> tuple[int, int]:
    matches = [
        (number, position + len(name))
        for name, number in readable_names(mask.languages, mask.parts[index].letter).items()
        if text[position : position + len(name)].lower() == name.lower()
    ]
    if not matches:
        raise ValueError
    # In `5.Jan.2024` the dot is the mask's, though German also has the name `Jan.`.
    literal = mask.parts[index + 1].literal if index + 1 < len(mask.parts) else ""
    return next((match for match in matches if text.startswith(literal, match[1])), matches[0])


def _read_offset(text: str, position: int, part: Part, mask: DateMask) -> tuple[int, int]:
    for pattern in (_ISO_OFFSETS[part.width],) if part.letter == "X" else _GENERAL_OFFSETS:
        if found := pattern.match(text, position):
            minutes = int(found[2] or 0) * 60 + int(found[3] or 0)
            return minutes * (-60_000 if found[1] == "-" else 60_000), found.end()
    if part.letter != "X":
        rest = text[position:].lower()
        for long in (True, False) if re.match(r"[^\W\d]+ [^\W\d]", rest) else (False,):
            for name, offset in offsets_by_name(mask.zone, mask.locale.name, long).items():
                if rest.startswith(name):
                    return offset, position + len(name)
    raise ValueError


def _resolve(read: dict[str, int], mask: DateMask) -> int:
    hour_letter = next((letter for letter in reversed(read) if letter in ("H", "k", "K", "h")), "K")
    hour = read.get(hour_letter, 0)
    if (hour_letter, hour) in (("h", 12), ("k", 24)):
        hour = 0
    if hour_letter in "Kh":
        hour += 12 * read.get("a", 0)
    time = (hour * 3600 + read.get("m", 0) * 60 + read.get("s", 0)) * 1000 + read.get("S", 0)
    days = _day(read, mask)
    if "two-digit year" in read and "y" in read:
        today = date.today()
        if days < day_number(today.year - 80, today.month, today.day):
            read["y"] += 100
            days = _day(read, mask)
    wall = days * DAY_MS + time
    instant = wall - read["offset"] if "offset" in read else mask.zone.instant(wall)
    if not mask.lenient:
        shown = mask.numbers(*divmod(wall if "offset" in read else mask.zone.wall(instant), DAY_MS))
        ignored = "yMLdDFW" if "Y" in read else ""
        if any(shown.get(letter, number) != number and letter not in ignored for letter, number in read.items()):
            raise ValueError(_NO_SUCH_TIME)
    return instant


def _day(read: dict[str, int], mask: DateMask) -> int:
    locale = mask.locale
    day_of_week = read["u"] - 1 if "u" in read else read.get("E")
    into_week = 0 if day_of_week is None else (day_of_week - locale.first_weekday) % 7
    if "Y" in read:
        return first_week_start(day_number(read["Y"], 1, 1), locale) + 7 * (read.get("w", 1) - 1) + into_week
    year = read.get("y", 1970) if read.get("G", 1) else 1 - read.get("y", 1970)
    month = read.get("M", read.get("L", 1))
    # Of the letters that can fix the day, the last one wins; a week needs a weekday to compete with a day.
    deciding = [letter for letter in read if letter in ("d", "D", "w", "W", "F")]
    if day_of_week is None:
        deciding = [letter for letter in deciding if letter in "dD"] or deciding
    letter = deciding[-1] if deciding else "d" if day_of_week is None else "F"
    count = read.get(letter, 1)
    first = day_number(year, 1 if letter in "Dw" else month, 1)
    if letter == "d":
        return day_number(year, month, count)
    if letter == "D":
        return first + count - 1
    if letter == "F":
        return first + (locale.first_weekday + into_week - weekday(first)) % 7 + 7 * (count - 1)
    return first_week_start(first, locale) + 7 * (count - 1) + into_week
