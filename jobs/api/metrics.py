"""/metrics, which Prometheus scrapes with a viewer's token."""

from django.http import HttpResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from rest_framework.request import Request

from jobs.access.rights import rights_of
from jobs.access.roles import InProject
from jobs.api.text import TextView
from jobs.housekeeping.metrics import ServiceCollector


class MetricsView(TextView):
    read_role = InProject.VIEWER
    schema = None

    def get(self, request: Request) -> HttpResponse:
        return HttpResponse(
            generate_latest(ServiceCollector(rights_of(request))), content_type=CONTENT_TYPE_PLAIN_0_0_4
        )
