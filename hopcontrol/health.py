"""Tells a load balancer, and any client, whether the service can work."""

import logging
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.deprecation import MiddlewareMixin

from jobs.database.outages import OUTAGE, drop_connections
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
    response = JsonResponse({"detail": detail}, status=503, headers={"Retry-After": "5"})
    response._has_been_logged = True  # type: ignore[attr-defined]
    return response
