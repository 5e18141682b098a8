"""/api/timeline/."""

from typing import Any

from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from jobs.access.rights import rights_of
from jobs.access.roles import InProject
from jobs.api.fields import ProjectReference, validated
from jobs.timeline import Row, Timeline


class TimelineQuery(serializers.Serializer):
    text = serializers.CharField(default="", max_length=1000, help_text="A part of a schedule's name or of a file's.")
    project = ProjectReference(required=False, help_text="Its id or name.")
    failed = serializers.BooleanField(default=False, help_text="Only the rows in which a job has failed.")
    page = serializers.IntegerField(default=1, min_value=1, max_value=2**30)


class TimelineJobSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    status = serializers.CharField()
    started_at = serializers.DateTimeField(allow_null=True)
    ended_at = serializers.DateTimeField(allow_null=True)


class TimelineRowSerializer(serializers.Serializer):
    schedule = serializers.IntegerField(allow_null=True)
    name = serializers.CharField(allow_null=True, help_text="The schedule's.")
    project = serializers.IntegerField(allow_null=True)
    file = serializers.CharField()
    jobs = TimelineJobSerializer(many=True, help_text="Those that have ended in the last 24 hours, or run.")
    jobs_omitted = serializers.BooleanField(help_text="There were too many, so the earliest are left out.")
    queued = serializers.IntegerField()
    planned = serializers.ListField(child=serializers.DateTimeField())
    usual_seconds = serializers.FloatField(allow_null=True, help_text="Of a planned job.")


class TimelineSerializer(serializers.Serializer):
    now = serializers.DateTimeField()
    results = TimelineRowSerializer(many=True)
    next = serializers.URLField(allow_null=True)


class TimelineView(APIView):
    read_role = InProject.VIEWER

    @extend_schema(parameters=[TimelineQuery], responses=TimelineSerializer)
    def get(self, request: Request) -> Response:
        """The last day's jobs and the next day's plan, for each schedule and for each file launched without one."""
        asked = validated(TimelineQuery, request.query_params, request)
        number, project = asked.pop("page"), asked.pop("project", None)
        timeline = Timeline(rights_of(request), timezone.now(), project=project and project.pk, **asked)
        rows, has_more = timeline.page(number)
        onward = replace_query_param(request.build_absolute_uri(), "page", number + 1) if has_more else None
        return Response({"now": timeline.now, "results": list(map(_described, rows)), "next": onward})


def _described(row: Row) -> dict[str, Any]:
    """Not through its serializer, which would take longer over a busy row's times than all else does."""
    return vars(row) | {
        "schedule": row.schedule and row.schedule.pk,
        "name": row.schedule and row.schedule.name,
        "project": row.project and row.project.pk,
        "jobs": [run._asdict() for run in row.jobs],
    }
