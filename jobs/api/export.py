"""A project's schedules as a hopcontrol.yaml."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from jobs.api.text import TextView
from jobs.configuration.exporting import export
from jobs.models import Project, Role
from jobs.projects.configuration_file import NAME

_YAML = "application/yaml"


class ExportView(TextView):
    read_role = Role.VIEWER

    @extend_schema(responses={(200, _YAML): str})
    def get(self, request: Request, project_id: int) -> HttpResponse:
        """A hopcontrol.yaml with all of its schedules, and no secret. Committing it takes them over."""
        text = export(get_object_or_404(Project, pk=project_id))
        headers = {"Content-Disposition": f'attachment; filename="{NAME}"'}
        return HttpResponse(text, content_type=f"{_YAML}; charset=utf-8", headers=headers)
