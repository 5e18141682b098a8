"""Vectorised reading of dates. A null in a result marks a row that is left to the exact path."""

import re
from dataclasses import replace
from datetime import date
from functools import partial

import polars as pl

from engine.values import settings
from engine.values.calendar import DAY_MS, day_number
from engine.values.date_arithmetic import day_numbers, weekdays
from engine.values.date_mask import DateMask, Part, readable_names
from engine.values.moments import NANOS_PER_MS, Zone, nanoseconds, zone
from engine.values.repeats import once_per_text
from engine.values.rowwise import map_distinct, only, undecided
from engine.values.text import joined_bytes
from engine.values.types import HopType, repeated
from engine.values.zone_names import offsets_by_name

_FIRST_FULL_GREGORIAN_YEAR = 1583
_STRPTIME = {("y", 4): "%Y", ("M", 2): "%m", ("d", 2): "%d", ("H", 2): "%H", ("m", 2): "%M", ("s", 2): "%S"}
_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
_EPOCH = {"y": 1970, "M": 1, "d": 1}
_RANGES = {"M": (1, 12), "H": (0, 23), "h": (1, 12), "m": (0, 59), "s": (0, 59)}
_OFFSETS = {
    ("X", 1): "Z|[+-][01][0-9]",
    ("X", 2): "Z|[+-][01][0-9][0-5][0-9]",
    ("X", 3): "Z|[+-][01][0-9]:[0-5][0-9]",
    ("Z", 1): "[+-][01][0-9][0-5][0-9]",
}
_SQL_LAYOUT = (
    r"^(?<y>[0-9]{4})-(?<M>[0-9]{1,2})-(?<d>[0-9]{1,2}) (?<H>[0-9]{1,2}):(?<m>[0-9]{1,2}):(?<s>[0-9]{1,2})"
    r"(?:\.(?<S>[0-9]{1,9}))?$"
)


def parse_dates(text: pl.Series, mask: DateMask) -> pl.Series:
    if not mask.precise:
        return (_parse_by_mask if set(mask.letters) & set("HhKk") else _parse_each_day_once)(text, mask)
    in_sql_layout = text.str.contains(r"^[\x00- ]*\d{4}-\d+-\d+ \d+:\d+:\d+(?:\.\d+)?[\x00- ]*$")
    if not in_sql_layout.any():
        return _parse_by_mask(text, mask)
    by_sql = _assemble(text.str.extract_groups(_SQL_LAYOUT).struct.unnest(), replace(mask, zone=zone(), parts=()))
    return by_sql if in_sql_layout.all() else by_sql.zip_with(in_sql_layout, _parse_by_mask(text, mask))


def _parse_each_day_once(text: pl.Series, mask: DateMask) -> pl.Series:
    if text.null_count() == len(text):
        return undecided(len(text), HopType.DATE)
    return once_per_text(partial(_parse_by_mask, mask=mask), text)


def _parse_by_mask(text: pl.Series, mask: DateMask) -> pl.Series:
    walls = _parse_uniform(text, mask)
    if walls is not None:
        instants = _instants(walls, mask.zone)
        return nanoseconds(instants) if mask.precise else instants
    pattern = _pattern(mask)
    if pattern is None:
        return undecided(len(text), HopType.TIMESTAMP if mask.precise else HopType.DATE)
    return _assemble(text.str.extract_groups(pattern).struct.unnest(), mask)


def _parse_uniform(text: pl.Series, mask: DateMask) -> pl.Series | None:
    """Polars' own parser is the quickest but too forgiving, so it gets only texts of exactly the mask's shape."""
    layout = _uniform_layout(mask)
    if layout is None:
        return None
    directives, shape, seconds_at = layout
    lengths = text.str.len_bytes()
    if lengths.max() != len(shape):
        return None
    if lengths.min() != len(shape):
        text = only(text, lengths == len(shape))
    joined = joined_bytes(text)
    if joined.translate(_DIGITS_TO_ZERO) != shape * (len(text) - text.null_count()):
        return None
    if seconds_at is not None and joined[seconds_at :: len(shape)].translate(None, b"012345"):
        return None
    if "H" in mask.letters:
        walls = text.str.to_datetime(directives, time_unit="ms", strict=False, cache=False).to_physical()
    else:
        walls = text.str.to_date(directives, strict=False, cache=False).to_physical().cast(pl.Int64) * DAY_MS
    return only(walls, walls >= day_number(_FIRST_FULL_GREGORIAN_YEAR, 1, 1) * DAY_MS)


@settings.cached
def _uniform_layout(mask: DateMask) -> tuple[str, bytes, int | None] | None:
    if sorted(mask.letters) not in (sorted("yMd"), sorted("yMdHm"), sorted("yMdHms")):
        return None
    directives, shape, seconds_at = "", b"", None
    for letter, width, literal in mask.parts:
        if (letter, width) not in _STRPTIME and (letter or not re.fullmatch(r"[ -$&-/:-~]+", literal)):
            return None
        seconds_at = len(shape) if letter == "s" else seconds_at
        directives += literal or _STRPTIME[letter, width]
        shape += literal.encode() or b"0" * width
    return directives, shape, seconds_at


@settings.cached
def _pattern(mask: DateMask) -> str | None:
    """A regular expression with a group for each letter, if the mask is one whose letters simply add up."""
    letters = set(mask.letters)
    repeats = len(letters) < len(mask.letters)
    if repeats or not letters <= set("yMdEHhamsSXZz") or not letters & set("yMdHhms"):
        return None
    depends_on_absent = ("a" in letters and "h" not in letters) or ("E" in letters and "d" not in letters)
    if depends_on_absent or {"H", "h"} <= letters or len(letters & set("XZz")) > 1:
        return None
    pattern = "^"
    for part, following in zip(mask.parts, (*mask.parts[1:], None), strict=True):
        letter, width, literal = part
        if not letter:
            if any(map(str.isdigit, literal)):
                return None
            pattern += pl.escape_regex(literal)
            continue
        if letter in "XZ":
            body = _OFFSETS.get((letter, width), _OFFSETS["Z", 1])
        elif letter == "z":
            # As in Java's own `Wed Mar 06 10:00:00 CET 2024`, where the name's end is certain.
            if not mask.pattern.endswith("z yyyy"):
                return None
            body = "|".join(_named_offsets(mask))
        elif not part.is_numeric:
            if following and (following.literal[0].isalpha() if following.literal else not following.is_numeric):
                return None
            body = "|".join(map(pl.escape_regex, _spellings(mask, part)))
        elif letter == "y" and width not in (2, 4) or letter == "S" and width != 3 and not (mask.precise and width > 3):
            return None
        elif following and following.letter and following.is_numeric:
            body = f"[0-9]{{{width}}}"
        else:
            body = {"y": f"[0-9]{{{width}}}", "S": f"[0-9]{{1,{min(width, 9)}}}"}.get(letter, "[0-9]{1,2}")
        pattern += f"(?<{letter}>{body})"
    # Java ignores what follows, provided that it does not continue the last part.
    return pattern + r"(?:$|[ T,:/+-]|\.[0-9])"


def _spellings(mask: DateMask, part: Part) -> dict[str, int]:
    """The usual spellings of each name, the longest first, with its number."""
    return {
        spelling: number
        for name, number in readable_names(mask.languages, part.letter).items()
        for spelling in (name, name.upper(), name.lower())
        if spelling.lower() == name.lower()
    }


def _named_offsets(mask: DateMask) -> dict[str, int]:
    offsets = offsets_by_name(mask.zone, mask.locale.name, False)
    return {name.upper(): offset for name, offset in offsets.items() if name.isalpha()}


def _assemble(groups: pl.DataFrame, mask: DateMask) -> pl.Series:
    """From a column of text for each letter."""
    parts = {part.letter: part for part in mask.parts}
    numbers = {}
    for text in groups:
        letter = text.name
        if letter in "XZ":
            numbers["offset"] = map_distinct(_offset_ms, text, HopType.STRING, HopType.INTEGER)
        elif letter == "z":
            numbers["offset"] = text.replace_strict(_named_offsets(mask), return_dtype=pl.Int64)
        elif letter == "S":
            numbers["S"] = text.fill_null("").str.pad_end(9, "0").cast(pl.Int64)
        elif letter in parts and not parts[letter].is_numeric:
            numbers[letter] = text.replace_strict(_spellings(mask, parts[letter]), return_dtype=pl.Int64)
        else:
            numbers[letter] = text.cast(pl.Int64)
    year, month, day = (
        numbers[letter] if letter in numbers else repeated(default, HopType.INTEGER, groups.height)
        for letter, default in _EPOCH.items()
    )
    if "y" in parts and parts["y"].width == 2:
        earliest = date.today().year - 80
        year = (year - earliest) % 100 + earliest
        year = only(year, year != earliest)
    days = day_numbers(year, month, day)
    valid = (year >= _FIRST_FULL_GREGORIAN_YEAR) & (day >= 1) & (days < day_numbers(year, month + 1, 1))
    if "E" in numbers:
        valid &= numbers["E"] == weekdays(days)
    for letter in _RANGES.keys() & numbers.keys():
        valid &= (numbers[letter] >= _RANGES[letter][0]) & (numbers[letter] <= _RANGES[letter][1])
    hour = numbers["h"] % 12 + 12 * numbers.get("a", 0) if "h" in numbers else numbers.get("H", 0)
    seconds = hour * 3600 + numbers.get("m", 0) * 60 + numbers.get("s", 0)
    walls = only(days * DAY_MS + seconds * 1000 + numbers.get("S", 0) // NANOS_PER_MS, valid)
    instants = walls - numbers["offset"] if "offset" in numbers else _instants(walls, mask.zone)
    if not mask.precise:
        return instants
    return (
        nanoseconds(instants) + (numbers["S"] % NANOS_PER_MS).cast(pl.Int128)
        if "S" in numbers
        else nanoseconds(instants)
    )


def _offset_ms(text: str | None) -> int | None:
    if text is None or text == "Z":
        return None if text is None else 0
    minutes = int(text[1:3]) * 60 + int(text[3:].lstrip(":") or 0)
    return minutes * (-60_000 if text[0] == "-" else 60_000)


def _instants(walls: pl.Series, where: Zone) -> pl.Series:
    instants = where.instants(walls)
    # Whether a time that the clocks skip is an error depends on the mask.
    return instants if where.fixed_offset is not None else only(instants, where.walls(instants) == walls)
