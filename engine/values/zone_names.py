"""The names that the date mask letter `z` writes and reads."""

import re
from datetime import datetime
from functools import cache

from engine.values.locales import Locale
from engine.values.moments import Zone, zone

# Where two zones share an abbreviation, the first one has it, unless the field's own zone uses it.
_WELL_KNOWN = (
    "UTC GMT America/Los_Angeles America/Denver America/Chicago America/New_York America/Anchorage America/Halifax "
    "America/St_Johns Pacific/Honolulu Europe/London Europe/Lisbon Europe/Paris Europe/Athens Europe/Moscow "
    "Africa/Lagos Africa/Maputo Africa/Nairobi Africa/Johannesburg Asia/Kolkata Asia/Karachi Asia/Jakarta "
    "Asia/Hong_Kong Asia/Shanghai Asia/Tokyo Asia/Seoul Australia/Perth Australia/Adelaide Australia/Sydney "
    "Pacific/Auckland "
)


def zone_name(where: Zone, instant: int, locale: Locale, *, long: bool) -> str:
    return _name(where, where.local(instant), locale.name, long)


@cache
def offsets_by_name(own: Zone, locale_name: str, long: bool) -> dict[str, int]:
    """Lower-case names, the longest first, with their offsets in milliseconds."""
    offsets: dict[str, int] = {}
    for where in (own, *map(zone, _WELL_KNOWN.split())):
        for month in (1, 7):
            moment = datetime(2018, month, 15, tzinfo=where.rules)
            name = _name(where, moment, locale_name, long).lower()
            offsets.setdefault(name, where.offset(int(moment.timestamp()) * 1000))
    return dict(sorted(offsets.items(), key=lambda item: -len(item[0])))


def _name(where: Zone, moment: datetime, locale_name: str, long: bool) -> str:
    short = moment.tzname() or ""
    if numeric := re.fullmatch(r"([+-]\d\d)(\d\d)?", short):
        short = f"GMT{numeric[1]}:{numeric[2] or '00'}"
    if not long or (where.fixed_offset and short.startswith("GMT")):
        return short
    from babel import localedata
    from babel.dates import get_timezone_name

    known = locale_name if localedata.exists(locale_name) else "en"
    key = getattr(where.rules, "key", f"Etc/{short}")
    return get_timezone_name(key, locale=known, zone_variant="daylight" if moment.dst() else "standard")
