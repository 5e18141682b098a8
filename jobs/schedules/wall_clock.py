"""When a zone's clocks show a given time. Instants are seconds since 1970, so that a year of minutes is cheap."""

from datetime import datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from jobs.errors import Refused

zone_names = cache(available_timezones)


def find_zone(name: str) -> ZoneInfo:
    if name not in zone_names():
        raise Refused(f"'{name}' is not a time zone. Name one like Europe/Paris or UTC", field="time_zone")
    return ZoneInfo(name)


def showings(wall: datetime, zone: ZoneInfo) -> list[int]:
    """None in an hour that the clocks jump over, and two in one that they repeat."""
    first, second = (int(wall.replace(tzinfo=zone, fold=fold).timestamp()) for fold in (0, 1))
    return [] if first > second else sorted({first, second})


def placed(wall: datetime, zone: ZoneInfo) -> datetime:
    """As a schedule's start: when the clocks first show it."""
    if not showings(wall, zone):
        raise Refused(f"The clocks of {zone} jump over {wall:%H:%M} on {wall:%Y-%m-%d}", field="starts_at")
    return wall.replace(tzinfo=zone, fold=0)


def first_reached(wall: datetime, zone: ZoneInfo) -> int:
    """When the clocks first show it, or jump over it."""
    while not (instants := showings(wall, zone)):
        wall = wall.replace(second=0) + timedelta(minutes=1)
    return instants[0]
