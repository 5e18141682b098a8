"""Adds the slash that an address lacks."""

from django.http import HttpResponsePermanentRedirect
from django.middleware.common import CommonMiddleware


class _SameRequestRedirect(HttpResponsePermanentRedirect):
    status_code = 308


class SlashMiddleware(CommonMiddleware):
    """After Django's own 301 a client sends a GET, so a launch would get the list of jobs and a 200."""

    response_redirect_class = _SameRequestRedirect
