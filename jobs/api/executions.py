"""/api/jobs/ID/executions/: the pipelines and workflows that a job ran."""

from django.db.models import QuerySet
from rest_framework import serializers, viewsets

from jobs.access.rights import rights_of
from jobs.access.roles import InProject
from jobs.api.job_serializers import ExecutionDetailSerializer, ExecutionSerializer
from jobs.api.paging import Paging
from jobs.models import Execution, Job


class ByNumber(Paging):
    ordering = ("number",)


class ExecutionViewSet(viewsets.ReadOnlyModelViewSet):
    """Number 0 is the job's own pipeline or workflow; the others are nested in it."""

    queryset = Execution.objects.none()
    pagination_class = ByNumber
    lookup_field = "number"
    lookup_value_regex = "[0-9]{1,9}"
    read_role = InProject.VIEWER

    def get_queryset(self) -> QuerySet[Execution]:
        executions = rights_of(self.request).get(Job, pk=self.kwargs["job_id"]).executions.all()
        return executions.defer("snapshot") if self.action == "list" else executions

    def get_serializer_class(self) -> type[serializers.BaseSerializer]:
        return ExecutionSerializer if self.action == "list" else ExecutionDetailSerializer
