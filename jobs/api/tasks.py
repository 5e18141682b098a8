"""/api/tasks/: the service's internal tasks."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from jobs.access.rest import signed_in
from jobs.housekeeping.internal_tasks import internal_tasks, run_now, states_of
from jobs.models import Role


class TaskSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    every_seconds = serializers.FloatField()
    last_run_at = serializers.DateTimeField(allow_null=True, help_text="When a worker began the last run that ended.")
    total_run_count = serializers.IntegerField()
    error = serializers.CharField(help_text="Why that run failed. Empty if it did not.")
    overdue = serializers.BooleanField()


class TaskViewSet(viewsets.GenericViewSet):
    """The service's internal tasks."""

    queryset = internal_tasks()
    serializer_class = TaskSerializer
    lookup_value_regex = "[0-9]{1,9}"
    read_role = change_role = Role.ADMIN

    def list(self, request: Request) -> Response:
        page = self.paginate_queryset(self.get_queryset()) or []
        return self.get_paginated_response(TaskSerializer(states_of(page), many=True).data)

    @extend_schema(request=None, responses={202: None})
    @action(["post"], detail=True)
    def run(self, request: Request, pk: str) -> Response:
        """Asks a worker to run it now. 409 if none is running."""
        run_now(self.get_object(), by=signed_in(request))
        return Response(status=202)
