"""A project's schedules as a hopcontrol.yaml."""

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from jobs.access.rights import rights_of
from jobs.access.roles import InProject
from jobs.api.text import TextView
from jobs.configuration.exporting import export
from jobs.models import Project
from jobs.projects.configuration_file import NAME

_YAML = "application/yaml"


class ExportView(TextView):
    read_role = InProject.VIEWER

    @extend_schema(responses={(200, _YAML): str})
    def get(self, request: Request, project_id: int) -> HttpResponse:
        """A hopcontrol.yaml with all of its schedules, and no secret. Committing it takes them over."""
        rights = rights_of(request)
        text = export(rights.get(Project, pk=project_id), rights)
        headers = {"Content-Disposition": f'attachment; filename="{NAME}"'}
        return HttpResponse(text, content_type=f"{_YAML}; charset=utf-8", headers=headers)
