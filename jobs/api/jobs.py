"""/api/jobs/: launching jobs, finding them, and acting on them."""

from functools import partial
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from jobs.access.intents import key_of
from jobs.access.rest import signed_in
from jobs.access.rights import rights_of
from jobs.access.roles import InProject
from jobs.api import job_serializers as shapes
from jobs.api.fields import IDEMPOTENCY_KEY, validated
from jobs.api.job_answers import answer_after_waiting, described, job_response
from jobs.api.paging import Paging
from jobs.models import Job, Trigger
from jobs.process.messages import SniffRequest
from jobs.queue import continuing, control, launching, sniffing
from jobs.records.history import jobs_seen_by
from jobs.records.merging import PLACE


class NewestJobsFirst(Paging):
    ordering = tuple(f"-{name}" for name in PLACE)


class JobViewSet(viewsets.GenericViewSet):
    queryset = Job.objects.none()
    serializer_class = shapes.JobSerializer
    pagination_class = NewestJobsFirst
    # Its number, or the id that /hop/execPipeline answers with.
    lookup_value_regex = "[0-9]{1,18}|[0-9a-f]{8}-[0-9a-f-]{27}"
    read_role, change_role = InProject.VIEWER, InProject.OPERATOR

    def get_queryset(self) -> QuerySet[Job]:
        return rights_of(self.request).rows(Job).select_related("project")

    def get_object(self) -> Job:
        if not self.kwargs["pk"].isdecimal():
            self.lookup_field, self.lookup_url_kwarg = "uuid", "pk"
        return super().get_object()

    @extend_schema(parameters=[shapes.JobFilterSerializer])
    def list(self, request: Request) -> Response:
        """Newest first."""
        filters = validated(shapes.JobFilterSerializer, request.query_params, request)
        project = filters.pop("project", None)
        jobs = jobs_seen_by(rights_of(request), project=project and project.pk, **filters)
        page = self.paginate_queryset(jobs) or []  # type: ignore[arg-type]
        return self.get_paginated_response(described(page))

    @extend_schema(
        request=shapes.LaunchSerializer,
        parameters=[shapes.AwaitSerializer, IDEMPOTENCY_KEY],
        responses={201: shapes.JobSerializer},
    )
    def create(self, request: Request) -> Response:
        """Launches a pipeline or workflow."""
        options = validated(shapes.LaunchSerializer, request.data, request)
        launch = partial(launching.launch, **options, trigger=Trigger.API, by=signed_in(request), key=key_of(request))
        return answer_after_waiting(request, launch, 201)

    @extend_schema(parameters=[shapes.AwaitSerializer])
    def retrieve(self, request: Request, pk: str) -> Response:
        return answer_after_waiting(request, self.get_object)

    def destroy(self, request: Request, pk: str) -> Response:
        """Deletes a job that has ended, with its log."""
        control.delete(self.get_object(), by=signed_in(request))
        return Response(status=204)

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def cancel(self, request: Request, pk: str) -> Response:
        """A queued job is cancelled at once, and a running one within 5 seconds."""
        job = self.get_object()
        control.cancel(job, by=signed_in(request))
        return job_response(job)

    @extend_schema(
        request=shapes.RelaunchSerializer,
        parameters=[shapes.AwaitSerializer, IDEMPOTENCY_KEY],
        responses={201: shapes.JobSerializer},
    )
    @action(["post"], detail=True)
    def relaunch(self, request: Request, pk: str) -> Response:
        """Launches a new job with the same file, date and options, and the same parameters unless others are given."""
        job, asked = self.get_object(), validated(shapes.RelaunchSerializer, request.data)
        relaunch = partial(
            launching.relaunch, job, **asked, trigger=Trigger.API, by=signed_in(request), key=key_of(request)
        )
        return answer_after_waiting(request, relaunch, 201)

    @extend_schema(
        request=shapes.ContinueSerializer,
        parameters=[shapes.AwaitSerializer, IDEMPOTENCY_KEY],
        responses={201: shapes.JobSerializer},
    )
    @action(["post"], detail=True, url_path="continue", url_name="continue")
    def continue_job(self, request: Request, pk: str) -> Response:
        """Launches a new job that goes on from where this workflow failed or was cancelled. A 409 says why not."""
        job, asked = self.get_object(), validated(shapes.ContinueSerializer, request.data)
        go_on = partial(
            continuing.continue_job, job, **asked, trigger=Trigger.API, by=signed_in(request), key=key_of(request)
        )
        return answer_after_waiting(request, go_on, 201)

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def pause(self, request: Request, pk: str) -> Response:
        """Holds the job: no further action starts, and no row moves. It keeps its slot."""
        return self._set_paused(True)

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def resume(self, request: Request, pk: str) -> Response:
        return self._set_paused(False)

    @extend_schema(request=shapes.SniffSerializer, responses=dict[str, Any])
    @action(["post"], detail=True)
    def sniff(self, request: Request, pk: str) -> Response:
        """Waits for rows to pass a transform, and gives its `fields` and those `rows` as text.

        `state` says why there are none.
        """
        job, wanted = self.get_object(), SniffRequest(**validated(shapes.SniffSerializer, request.data))
        return Response(sniffing.sniff(job, wanted, by=signed_in(request)))

    @extend_schema(request=shapes.BulkSerializer, parameters=[IDEMPOTENCY_KEY], responses=shapes.BulkOutcomeSerializer)
    @action(["post"], detail=False)
    def bulk(self, request: Request) -> Response:
        """Relaunches, cancels or deletes each of the jobs that allows it."""
        asked = validated(shapes.BulkSerializer, request.data)
        outcome = control.act_on_many(**asked, trigger=Trigger.API, by=signed_in(request), key=key_of(request))
        return Response(shapes.BulkOutcomeSerializer(outcome).data)

    def _set_paused(self, paused: bool) -> Response:
        job = self.get_object()
        control.set_paused(job, paused, by=signed_in(self.request))
        return job_response(job)
