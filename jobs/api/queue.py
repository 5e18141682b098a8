"""/api/queue/ and /api/workers/."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from jobs import limits
from jobs.access.rest import signed_in
from jobs.access.rights import rights_of
from jobs.access.roles import InProject
from jobs.api.fields import Strict, validated
from jobs.models import Project, Role, Worker
from jobs.queue.control import set_max_parallel
from jobs.queue.overview import overview, running_by_worker


class QueueSerializer(Strict):
    max_parallel = serializers.IntegerField(
        required=False, min_value=0, max_value=limits.PARALLEL_JOBS, help_text="0 holds every queued job."
    )
    running = serializers.IntegerField(read_only=True)
    queued = serializers.IntegerField(read_only=True)
    workers = serializers.IntegerField(read_only=True, help_text="Those that take jobs.")
    cores = serializers.FloatField(read_only=True)
    cpu_percent = serializers.FloatField(read_only=True)
    memory_bytes = serializers.IntegerField(read_only=True)
    memory_used_bytes = serializers.IntegerField(read_only=True)
    memory_percent = serializers.FloatField(read_only=True)


class QueueView(APIView):
    read_role, change_role = InProject.VIEWER, Role.OPERATOR

    @extend_schema(responses=QueueSerializer)
    def get(self, request: Request) -> Response:
        return Response(QueueSerializer(overview(rights_of(request))).data)

    @extend_schema(request=QueueSerializer, responses=QueueSerializer)
    def patch(self, request: Request) -> Response:
        """Takes effect at once. Running jobs go on when the limit is lowered."""
        changes = validated(QueueSerializer, request.data, instance=overview(rights_of(request)))
        if "max_parallel" in changes:
            set_max_parallel(changes["max_parallel"], by=signed_in(request))
        return self.get(request)


class WorkerSerializer(serializers.ModelSerializer):
    jobs = serializers.SerializerMethodField()

    class Meta:
        model = Worker
        exclude = ["machine", "suspected_at"]

    def get_jobs(self, worker: Worker) -> list[int]:
        return [job.pk for job in self.context["running"].get(worker.pk, ())]


class WorkerViewSet(viewsets.GenericViewSet):
    """The workers that are alive, with the jobs that they run."""

    queryset = Worker.objects.alive()
    serializer_class = WorkerSerializer
    read_role = InProject.VIEWER

    def list(self, request: Request) -> Response:
        page = self.paginate_queryset(self.get_queryset())
        rights = rights_of(request)
        projects = set(rights.rows(Project.with_branches.all()).values_list("pk", flat=True))
        for worker in page or ():
            worker.homes = [each for each in worker.homes if each in projects]
        context = {"running": running_by_worker(rights)}
        return self.get_paginated_response(WorkerSerializer(page, many=True, context=context).data)
