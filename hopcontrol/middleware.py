"""What the service does around every request, for load balancers, proxies and careless clients."""

import logging
from collections.abc import Callable
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponsePermanentRedirect, JsonResponse
from django.middleware.common import CommonMiddleware
from django.utils.deprecation import MiddlewareMixin

from jobs.database import OUTAGE, drop_connections
from jobs.models import Worker

logger = logging.getLogger(__name__)

Handler = Callable[[HttpRequest], HttpResponse]


def answer_health_checks(get_response: Handler) -> Handler:
    """A middleware, since probes come without TLS and under any host name."""

    def answer(request: HttpRequest) -> HttpResponse:
        if request.path_info.rstrip("/") != "/healthz":
            return get_response(request)
        try:
            ready = Worker.objects.taking_jobs().exists()
        except OUTAGE as error:
            return _outage(error)
        return JsonResponse({"detail": "Ready"}) if ready else _unavailable("No worker is taking jobs")

    return answer


class DatabaseOutageMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return _outage(error) if isinstance(error, OUTAGE) else None


def _outage(error: Exception) -> HttpResponse:
    logger.warning("The database failed a request: %s", error)
    drop_connections()
    return _unavailable("The database cannot be used at the moment. Try again shortly")


def _unavailable(detail: str) -> HttpResponse:
    return JsonResponse({"detail": detail}, status=503, headers={"Retry-After": "5"})


def restore_public_port(get_response: Handler) -> Handler:
    """Gives a request back the port that a proxy has left out of its Host, as nginx's `$host` does."""
    public = urlsplit(settings.PUBLIC_URL)

    def middleware(request: HttpRequest) -> HttpResponse:
        if public.hostname and request.META.get("HTTP_HOST") == public.hostname:
            request.META["HTTP_HOST"] = public.netloc
        return get_response(request)

    return middleware


class _SameRequestRedirect(HttpResponsePermanentRedirect):
    status_code = 308


class SlashMiddleware(CommonMiddleware):
    """Adds a missing slash. After Django's own 301 a client sends a GET, so a launch would get the list of jobs."""

    response_redirect_class = _SameRequestRedirect
