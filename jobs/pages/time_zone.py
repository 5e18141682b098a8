"""Pages show times in the browser's zone, which their script leaves in a cookie."""

import zoneinfo
from collections.abc import Callable
from functools import cache

from django.http import HttpRequest, HttpResponse
from django.utils import timezone

_known_zones = cache(zoneinfo.available_timezones)


def use_browsers_zone(respond: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    def middleware(request: HttpRequest) -> HttpResponse:
        zone = request.COOKIES.get("zone")
        with timezone.override(zone if zone and zone in _known_zones() else None):
            return respond(request)

    return middleware
