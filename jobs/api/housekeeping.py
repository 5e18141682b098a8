"""/api/preferences/, /api/alerts/ and /api/tasks/: what an admin looks after."""

from typing import Any

from django_celery_beat.models import PeriodicTask
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from engine.masking import MASK
from jobs.access.audit import record
from jobs.api.fields import Strict
from jobs.api.job_serializers import AlertSerializer
from jobs.api.paging import Paging
from jobs.internal_tasks import internal_tasks, run_now
from jobs.models import Alert, Preferences, Role


class PreferencesSerializer(Strict, serializers.ModelSerializer):
    class Meta:
        model = Preferences
        fields = ["keep_days", "alert_emails", "alert_webhook"]

    def to_internal_value(self, data: Any) -> Any:
        # A client that sends back what it was given means to keep the webhook.
        if isinstance(data, dict) and data.get("alert_webhook") == MASK:
            data = {name: value for name, value in data.items() if name != "alert_webhook"}
        return super().to_internal_value(data)

    def to_representation(self, preferences: Preferences) -> dict[str, Any]:
        return {**super().to_representation(preferences), "alert_webhook": preferences.alert_webhook and MASK}


class PreferencesView(APIView):
    read_role = change_role = Role.ADMIN

    @extend_schema(responses=PreferencesSerializer)
    def get(self, request: Request) -> Response:
        return Response(PreferencesSerializer(Preferences.load()).data)

    @extend_schema(request=PreferencesSerializer, responses=PreferencesSerializer)
    def patch(self, request: Request) -> Response:
        changes = PreferencesSerializer(Preferences.load(), data=request.data, partial=True)
        changes.is_valid(raise_exception=True)
        changes.save()
        record(request.user, "preferences.change", "Preferences", ", ".join(changes.validated_data))
        return Response(changes.data)


class LatestFirst(Paging):
    ordering = ("-id",)


class AlertViewSet(mixins.ListModelMixin, viewsets.GenericViewSet):
    """The alerts that were sent or are still to be, with the error of the last attempt."""

    queryset = Alert.objects.all()
    serializer_class = AlertSerializer
    pagination_class = LatestFirst
    read_role = Role.ADMIN


class TaskSerializer(serializers.ModelSerializer):
    every_seconds = serializers.FloatField(source="schedule.seconds", read_only=True)

    class Meta:
        model = PeriodicTask
        fields = ["id", "name", "every_seconds", "last_run_at", "total_run_count"]


class TaskViewSet(mixins.ListModelMixin, viewsets.GenericViewSet):
    """The service's internal tasks."""

    queryset = internal_tasks()
    serializer_class = TaskSerializer
    lookup_value_regex = "[0-9]{1,9}"
    read_role = change_role = Role.ADMIN

    @extend_schema(request=None, responses={202: None})
    @action(["post"], detail=True)
    def run(self, request: Request, pk: str) -> Response:
        task = self.get_object()
        run_now(task)
        record(request.user, "task.run", task.name)
        return Response(status=202)
