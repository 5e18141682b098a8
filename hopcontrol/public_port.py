"""Gives a request back the port that a proxy has left out of its Host, as nginx's `$host` does."""

from collections.abc import Callable
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest, HttpResponse

Handler = Callable[[HttpRequest], HttpResponse]


def restore_public_port(get_response: Handler) -> Handler:
    public = urlsplit(settings.PUBLIC_URL)

    def middleware(request: HttpRequest) -> HttpResponse:
        if public.hostname and request.META.get("HTTP_HOST") == public.hostname:
            request.META["HTTP_HOST"] = public.netloc
        return get_response(request)

    return middleware
