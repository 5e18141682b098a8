"""/api/schedules/: recurring jobs."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from jobs.access.intents import key_of
from jobs.access.rest import signed_in
from jobs.access.rights import rights_of
from jobs.access.roles import InProject
from jobs.api.awaited import AwaitedSerializer
from jobs.api.fields import IDEMPOTENCY_KEY, ProjectReference, Strict, validated
from jobs.api.job_answers import answer_after_waiting
from jobs.api.job_serializers import AwaitSerializer, JobSerializer
from jobs.api.paging import NewestFirst
from jobs.fields import Parameters
from jobs.models import Job, Schedule, Skip, Trigger
from jobs.projects.broken_schedules import why_schedules_cannot_run
from jobs.schedules import editing
from jobs.schedules.awaited import awaited_dates, awaited_files
from jobs.schedules.keys import KEYS, ScheduleKeys
from jobs.schedules.outcomes import latest_jobs
from jobs.schedules.timing import TIMING_FIELDS, in_words, preview
from jobs.schedules.upstreams import hide_unseen


class LastJobSerializer(serializers.ModelSerializer):
    class Meta:
        model = Job
        fields = ["id", "status", "reason", "created_at"]


class ScheduleSerializer(Strict, ScheduleKeys):
    project = ProjectReference(required=False, help_text="Its id or name. Needed when there are several.")
    managed = serializers.BooleanField(
        read_only=True, help_text="By hopcontrol.yaml. Only `enabled` can be changed here."
    )
    description = serializers.SerializerMethodField(help_text="Its timing in words.")
    problem = serializers.SerializerMethodField(help_text="Why its file cannot run. Empty if it can.")
    last_job = serializers.SerializerMethodField()

    class Meta:
        model = Schedule
        fields = [
            "id",
            "project",
            *KEYS,
            "managed",
            "description",
            "problem",
            "next_run_at",
            "last_job",
            "created_at",
            "changed_at",
        ]
        read_only_fields = ["next_run_at", "created_at"]

    def must_match(self, data: Mapping[str, Any], current: Mapping[str, Any]) -> Iterable[str]:
        # Until the schedule is edited, its next run moves on only by coming due.
        unedited = self.instance and data.get("changed_at") == current["changed_at"]
        next_run = data.get("next_run_at")
        ahead = unedited and next_run and serializers.DateTimeField().run_validation(next_run) > timezone.now()
        return (*self.fixed, "next_run_at") if ahead else self.fixed

    def get_problem(self, schedule: Schedule) -> str:
        return self.context["problems"].get(schedule.pk, "")

    def get_description(self, schedule: Schedule) -> str:
        return in_words(schedule)

    @extend_schema_field(LastJobSerializer(allow_null=True))
    def get_last_job(self, schedule: Schedule) -> dict[str, Any] | None:
        jobs = self.context["latest_jobs"][schedule.pk]
        return LastJobSerializer(jobs[-1]).data if jobs else None


class ScheduleFilterSerializer(serializers.Serializer):
    project = ProjectReference(required=False, help_text="Its id or name.")


class RunSerializer(Strict):
    parameters = Parameters(required=False, help_text="For this job only. The schedule's others stay.")
    due_at = serializers.CharField(required=False, help_text="Its date: a day or a time, in the schedule's zone.")


class TimingSerializer(serializers.ModelSerializer):
    class Meta:
        model = Schedule
        fields = TIMING_FIELDS


class PreviewSerializer(serializers.Serializer):
    description = serializers.CharField()
    next_runs = serializers.ListField(child=serializers.DateTimeField())


class SkipSerializer(serializers.ModelSerializer):
    class Meta:
        model = Skip
        fields = ["id", "first_due_at", "last_due_at", "count", "reason", "created_at"]


class ScheduleViewSet(viewsets.GenericViewSet):
    queryset = Schedule.objects.none()
    serializer_class = ScheduleSerializer
    lookup_value_regex = "[0-9]{1,18}"
    read_role, change_role = InProject.VIEWER, InProject.OPERATOR

    def get_queryset(self) -> QuerySet[Schedule]:
        schedules = rights_of(self.request).rows(Schedule)
        return schedules.select_related("project").prefetch_related("dependencies__upstream__project")

    @extend_schema(parameters=[ScheduleFilterSerializer])
    def list(self, request: Request) -> Response:
        filters = validated(ScheduleFilterSerializer, request.query_params, request)
        page = self.paginate_queryset(self.get_queryset().filter(**filters)) or []
        return self.get_paginated_response(ScheduleSerializer(page, many=True, context=_context(request, page)).data)

    @extend_schema(parameters=[IDEMPOTENCY_KEY], responses={201: ScheduleSerializer})
    def create(self, request: Request) -> Response:
        """Takes one of `cron`, `every` with `unit`, `after` and `on_file`."""
        fields = validated(ScheduleSerializer, request.data, request)
        schedule = editing.create_schedule(now=timezone.now(), by=signed_in(request), key=key_of(request), **fields)
        return _response(request, schedule, 201)

    def retrieve(self, request: Request, pk: str) -> Response:
        return _response(request, self.get_object())

    def partial_update(self, request: Request, pk: str) -> Response:
        """Also enables and disables it. A masked parameter keeps its value."""
        schedule = self.get_object()
        changes = validated(
            ScheduleSerializer,
            request.data,
            request,
            instance=schedule,
            partial=True,
            context=_context(request, [schedule]),
        )
        changed = editing.change_schedule(schedule, now=timezone.now(), by=signed_in(request), **changes)
        return _response(request, changed)

    def destroy(self, request: Request, pk: str) -> Response:
        """Its jobs stay in the history."""
        editing.delete_schedule(self.get_object(), by=signed_in(request))
        return Response(status=204)

    @extend_schema(request=RunSerializer, parameters=[AwaitSerializer, IDEMPOTENCY_KEY], responses={201: JobSerializer})
    @action(["post"], detail=True)
    def run(self, request: Request, pk: str) -> Response:
        """Launches an extra job now, even while the schedule is disabled."""
        schedule, asked = self.get_object(), validated(RunSerializer, request.data)
        run = partial(
            editing.run_now, schedule, trigger=Trigger.API, by=signed_in(request), key=key_of(request), **asked
        )
        return answer_after_waiting(request, run, 201)

    @extend_schema(responses=SkipSerializer(many=True))
    @action(["get"], detail=True, pagination_class=NewestFirst)
    def skips(self, request: Request, pk: str) -> Response:
        """The occurrences that made no job, newest first."""
        page = self.paginate_queryset(self.get_object().skips.all())
        return self.get_paginated_response(SkipSerializer(page, many=True).data)

    @extend_schema(responses=AwaitedSerializer)
    @action(["get"], detail=True)
    def waiting(self, request: Request, pk: str) -> Response:
        """What a schedule with `after` or `on_file` still waits for."""
        schedule = self.get_object()
        dates = awaited_dates(schedule, timezone.now(), rights_of(request))
        return Response(AwaitedSerializer({"dates": dates, "files": awaited_files(schedule)}).data)

    @extend_schema(parameters=[TimingSerializer], responses=PreviewSerializer)
    @action(["get"], detail=False)
    def preview(self, request: Request) -> Response:
        """Says a timing in words, and gives its next five runs."""
        timing = validated(TimingSerializer, request.query_params)
        return Response(PreviewSerializer(preview(timezone.now(), **timing)).data)


def _context(request: Request, schedules: Sequence[Schedule]) -> dict[str, Any]:
    hide_unseen(schedules, rights_of(request))
    return {"latest_jobs": latest_jobs(schedules, 1), "problems": why_schedules_cannot_run(schedules)}


def _response(request: Request, schedule: Schedule, status: int = 200) -> Response:
    return Response(ScheduleSerializer(schedule, context=_context(request, [schedule])).data, status=status)
