"""/api/jobs/ID/log/: a job's log, whole, in part or searched."""

from django.http import HttpResponse, HttpResponseBase, StreamingHttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from jobs.access.rights import rights_of
from jobs.access.roles import InProject
from jobs.api import job_serializers as shapes
from jobs.api.fields import validated
from jobs.api.text import TextView
from jobs.models import Job
from jobs.records import logs

_TEXT = "text/plain; charset=utf-8"


class LogView(TextView):
    read_role = InProject.VIEWER

    @extend_schema(parameters=[shapes.LogWindowSerializer], responses={(200, "text/plain"): str})
    def get(self, request: Request, job_id: int) -> HttpResponseBase:
        """The log so far. To follow it, add the lines that came to `start` and ask again."""
        job = rights_of(request).get(Job, pk=job_id)
        window = validated(shapes.LogWindowSerializer, request.query_params)
        if "lines" in window:
            lines = logs.read_lines(job, window["start"], window["lines"])
            return HttpResponse("".join(f"{line}\n" for line in lines), content_type=_TEXT)
        return StreamingHttpResponse(logs.stream_text(job, window["start"]), content_type=_TEXT)


class LogSearchView(APIView):
    read_role = InProject.VIEWER

    @extend_schema(parameters=[shapes.LogSearchSerializer], responses=shapes.LogMatchesSerializer)
    def get(self, request: Request, job_id: int) -> Response:
        """The lines that hold the text, in any letter case."""
        job = rights_of(request).get(Job, pk=job_id)
        asked = validated(shapes.LogSearchSerializer, request.query_params)
        matches = logs.search(job, **asked)
        more = len(matches) == asked["limit"]
        onward = replace_query_param(request.build_absolute_uri(), "start", matches[-1].line + 1) if more else None
        return Response(shapes.LogMatchesSerializer({"results": matches, "next": onward}).data)
