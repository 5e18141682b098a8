"""/metrics, which Prometheus scrapes with a viewer's token."""

from django.http import HttpResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from rest_framework.request import Request

from jobs.api.text import TextView
from jobs.housekeeping.metrics import ServiceCollector
from jobs.models import Role


class MetricsView(TextView):
    read_role = Role.VIEWER
    schema = None

    def get(self, request: Request) -> HttpResponse:
        return HttpResponse(generate_latest(ServiceCollector()), content_type=CONTENT_TYPE_PLAIN_0_0_4)
