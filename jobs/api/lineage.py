"""/api/lineage/, and /api/jobs/ID/datasets/."""

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import mixins, serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from jobs.access.rights import rights_of
from jobs.access.roles import InProject
from jobs.api import lineage_serializers as shapes
from jobs.api.executions import ByNumber
from jobs.api.fields import ProjectReference, validated
from jobs.api.paging import Paging
from jobs.lineage.datasets import lineage_of_dataset
from jobs.lineage.scope import Scope
from jobs.lineage.search import search
from jobs.models import Flow, Job, JobDataset


class ProjectQuery(serializers.Serializer):
    project = ProjectReference(required=False, help_text="Its id or its name. Without it, all projects.")


class SearchQuery(ProjectQuery):
    text = serializers.CharField(max_length=1000, help_text="A part of a name or a setting, in any letter case.")


class DatasetQuery(serializers.Serializer):
    project = ProjectReference(help_text="Its id or its name.")
    dataset = serializers.CharField(trim_whitespace=False, help_text="As a search gives it.")
    column = serializers.CharField(default="", allow_blank=True, trim_whitespace=False)


class SearchView(APIView):
    read_role = InProject.VIEWER

    @extend_schema(parameters=[SearchQuery], responses=shapes.MatchesSerializer)
    def get(self, request: Request) -> Response:
        """The tables, files, URLs, columns and settings that have the text."""
        asked = validated(SearchQuery, request.query_params, request)
        scope = Scope.of(rights_of(request)).only(asked.get("project"))
        return Response(shapes.MatchesSerializer(vars(search(scope, asked["text"])) | {"states": scope.states()}).data)


class DatasetView(APIView):
    read_role = InProject.VIEWER

    @extend_schema(parameters=[DatasetQuery], responses=shapes.DatasetLineageSerializer)
    def get(self, request: Request) -> Response:
        """What feeds a dataset or one of its columns, what depends on it, and which job last wrote it."""
        asked = validated(DatasetQuery, request.query_params, request)
        scope = Scope.of(rights_of(request)).only(asked["project"])
        found = vars(lineage_of_dataset(scope, **asked)) | {"state": scope.states()[0]}
        return Response(shapes.DatasetLineageSerializer(found).data)


@extend_schema_view(list=extend_schema(parameters=[ProjectQuery]))
class FlowViewSet(mixins.ListModelMixin, viewsets.GenericViewSet):
    """Every edge of the lineage, as `hopcontrol lineage` finds them."""

    queryset = Flow.objects.none()
    serializer_class = shapes.FlowSerializer
    pagination_class = Paging
    read_role = InProject.VIEWER

    def get_queryset(self) -> QuerySet[Flow]:
        project = validated(ProjectQuery, self.request.query_params, self.request).get("project")
        return Scope.of(rights_of(self.request)).only(project).rows(Flow)


class JobDatasetViewSet(mixins.ListModelMixin, viewsets.GenericViewSet):
    """What each step of the job, or of a run nested in it, really read and wrote."""

    queryset = JobDataset.objects.none()
    serializer_class = shapes.JobDatasetSerializer
    pagination_class = ByNumber
    read_role = InProject.VIEWER

    def get_queryset(self) -> QuerySet[JobDataset]:
        return rights_of(self.request).get(Job, pk=self.kwargs["job_id"]).datasets.all()
