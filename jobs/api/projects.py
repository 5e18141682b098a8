"""/api/projects/: the projects, and the files that can be launched."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from jobs.api.paging import Paging
from jobs.models import DefinitionFile, Project, Role


class ProjectSerializer(serializers.ModelSerializer):
    class Meta:
        model = Project
        fields = ["id", "name", "folder", "commit", "run_configurations", "created_at"]


class FileSerializer(serializers.ModelSerializer):
    class Meta:
        model = DefinitionFile
        fields = ["path", "kind", "name", "description", "parameters", "problems"]


class ByPath(Paging):
    ordering = ("path",)


class ProjectViewSet(viewsets.ReadOnlyModelViewSet):
    queryset = Project.objects.all()
    serializer_class = ProjectSerializer
    lookup_value_regex = "[0-9]{1,18}"
    read_role = Role.VIEWER

    @extend_schema(responses=FileSerializer(many=True))
    @action(["get"], detail=True, pagination_class=ByPath)
    def files(self, request: Request, pk: str) -> Response:
        """Its pipelines and workflows, with the parameters that each declares."""
        page = self.paginate_queryset(self.get_object().files.all())
        return self.get_paginated_response(FileSerializer(page, many=True).data)
