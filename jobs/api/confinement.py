"""/api/projects/ID/confinement/."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from jobs.access.rest import signed_in
from jobs.access.rights import rights_of
from jobs.api.fields import Strict, validated
from jobs.models import Project, ProjectSettings, Reach, Role
from jobs.projects.granting import change_confinement


def _texts(help_text: str) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(max_length=1000), required=False, help_text=help_text)


class ConfinementSerializer(Strict):
    confinement = serializers.ChoiceField(Reach.choices, required=False)
    readable_paths = _texts("Files and folders that its jobs may read, and not change. Each starts with / or ~/.")
    writable_paths = _texts("Those that they may also change.")
    worker_secrets = _texts("The names of the worker's HOP_* secrets that its jobs get. A * stands for any text.")


class ConfinementView(APIView):
    read_role = change_role = Role.ADMIN

    @extend_schema(responses=ConfinementSerializer)
    def get(self, request: Request, project_id: int) -> Response:
        return Response(ConfinementSerializer(ProjectSettings.of(rights_of(request).get(Project, pk=project_id))).data)

    @extend_schema(request=ConfinementSerializer, responses=ConfinementSerializer)
    def patch(self, request: Request, project_id: int) -> Response:
        """A key that is sent is replaced whole. It holds for the jobs that start from now on."""
        project = rights_of(request).get(Project, pk=project_id)
        change_confinement(project, by=signed_in(request), **validated(ConfinementSerializer, request.data))
        return self.get(request, project_id)
