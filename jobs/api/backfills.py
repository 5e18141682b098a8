"""/api/backfills/, and a schedule's /backfill/, which counts and starts one."""

from django.db.models import QuerySet
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from jobs import limits
from jobs.access.intents import key_of
from jobs.access.rest import signed_in
from jobs.access.rights import rights_of
from jobs.access.roles import InProject
from jobs.api.fields import IDEMPOTENCY_KEY, Id, Strict, validated
from jobs.api.paging import NewestFirst, Paging
from jobs.models import Backfill, BackfillDate, Progress, Schedule, Status, Which
from jobs.schedules import backfilling


class RangeSerializer(serializers.Serializer):
    which = serializers.ChoiceField(Which.choices, default=Which.MISSING)

    def get_fields(self) -> dict[str, serializers.Field]:
        # `from` cannot be the name of an attribute.
        return {
            "from": serializers.CharField(source="start", max_length=50, help_text="A day or a time, in its zone."),
            "to": serializers.CharField(source="end", max_length=50, help_text="The last day or time."),
            **super().get_fields(),
        }


class NewBackfillSerializer(Strict, RangeSerializer):
    max_parallel = serializers.IntegerField(
        default=1, min_value=1, max_value=limits.PARALLEL_JOBS, help_text="How many of its jobs may run at once."
    )


class BackfillSerializer(RangeSerializer):
    id = serializers.IntegerField()
    schedule = serializers.IntegerField(source="schedule_id")
    max_parallel = serializers.IntegerField()
    status = serializers.ChoiceField(Status.choices)
    reason = serializers.CharField(source="cancel_reason", help_text="Why it was cancelled.")
    count = serializers.IntegerField(help_text="Of its dates.")
    counts = serializers.DictField(child=serializers.IntegerField(), help_text="Of its dates, by their status.")
    started_by = serializers.CharField()
    created_at = serializers.DateTimeField()
    ended_at = serializers.DateTimeField(allow_null=True)


class BackfillPlanSerializer(serializers.Serializer):
    count = serializers.IntegerField(help_text="How many jobs it would run.")
    first_due_at = serializers.DateTimeField(allow_null=True)
    last_due_at = serializers.DateTimeField(allow_null=True)
    left_out = serializers.IntegerField(help_text="Dates that have completed, or are under way.")


class BackfillDateSerializer(serializers.ModelSerializer):
    class Meta:
        model = BackfillDate
        fields = ["due_at", "status", "job"]


class BackfillFilterSerializer(serializers.Serializer):
    schedule = Id(required=False)


class DateFilterSerializer(serializers.Serializer):
    status = serializers.ChoiceField(Progress.choices, required=False)


class ByDate(Paging):
    ordering = ("due_at",)


class ScheduleBackfillView(APIView):
    read_role, change_role = InProject.VIEWER, InProject.OPERATOR

    @extend_schema(parameters=[RangeSerializer], responses=BackfillPlanSerializer)
    def get(self, request: Request, schedule_id: int) -> Response:
        """Counts what a backfill of this range would run."""
        schedule = rights_of(request).get(Schedule, pk=schedule_id)
        plan = backfilling.plan_backfill(schedule, timezone.now(), **validated(RangeSerializer, request.query_params))
        ends = {"first_due_at": min(plan.dates, default=None), "last_due_at": max(plan.dates, default=None)}
        return Response(BackfillPlanSerializer({"count": len(plan.dates), "left_out": plan.left_out, **ends}).data)

    @extend_schema(request=NewBackfillSerializer, parameters=[IDEMPOTENCY_KEY], responses={201: BackfillSerializer})
    def post(self, request: Request, schedule_id: int) -> Response:
        """Runs the schedule for its past times in a range, oldest first."""
        schedule = rights_of(request).get(Schedule, pk=schedule_id)
        asked = validated(NewBackfillSerializer, request.data)
        backfill = backfilling.start_backfill(
            schedule, now=timezone.now(), by=signed_in(request), key=key_of(request), **asked
        )
        return Response(BackfillSerializer(backfill).data, status=201)


class BackfillViewSet(mixins.RetrieveModelMixin, viewsets.GenericViewSet):
    queryset = Backfill.objects.none()
    serializer_class = BackfillSerializer
    pagination_class = NewestFirst
    lookup_value_regex = "[0-9]{1,18}"
    read_role, change_role = InProject.VIEWER, InProject.OPERATOR

    def get_queryset(self) -> QuerySet[Backfill]:
        return rights_of(self.request).rows(Backfill)

    @extend_schema(parameters=[BackfillFilterSerializer])
    def list(self, request: Request) -> Response:
        """Newest first."""
        filters = validated(BackfillFilterSerializer, request.query_params)
        page = self.paginate_queryset(self.get_queryset().filter(**filters))
        return self.get_paginated_response(BackfillSerializer(page, many=True).data)

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def cancel(self, request: Request, pk: str) -> Response:
        """Launches nothing more, and cancels its jobs."""
        backfilling.cancel_backfill(self.get_object(), by=signed_in(request))
        return Response(BackfillSerializer(self.get_object()).data)

    @extend_schema(parameters=[DateFilterSerializer], responses=BackfillDateSerializer(many=True))
    @action(["get"], detail=True, pagination_class=ByDate)
    def dates(self, request: Request, pk: str) -> Response:
        """Oldest first, each with its job."""
        filters = validated(DateFilterSerializer, request.query_params)
        page = self.paginate_queryset(self.get_object().dates.filter(**filters))
        return self.get_paginated_response(BackfillDateSerializer(page, many=True).data)
