"""/api/projects/: the projects, their files and their settings."""

from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from jobs.access.rest import signed_in
from jobs.access.rights import rights_of
from jobs.access.roles import InProject
from jobs.alerts.naming import choose_receivers
from jobs.api import project_serializers as shapes
from jobs.api.fields import validated
from jobs.api.paging import Paging
from jobs.housekeeping.project_deletion import delete_project
from jobs.models import Inspection, Project, ProjectSettings, Role
from jobs.process.connections import Connection
from jobs.projects import repositories, supplying, syncing
from jobs.projects.inspection import try_connection
from jobs.queue.endings import room_to_wait
from jobs.queue.pools import set_project_limit


class ByPath(Paging):
    ordering = ("path",)


class ProjectViewSet(viewsets.ReadOnlyModelViewSet):
    queryset = Project.objects.none()
    serializer_class = shapes.ProjectSerializer
    lookup_value_regex = "[0-9]{1,18}"
    read_role, change_role = InProject.VIEWER, InProject.ADMIN

    def get_queryset(self) -> QuerySet[Project]:
        return rights_of(self.request).rows(Project).select_related("repository")

    def create(self, request: Request) -> Response:
        """Adds a git repository, and answers after its first sync. `repository.sync_error` says if that failed."""
        rights_of(request).require(Role.ADMIN)
        asked = validated(shapes.ProjectSerializer, request.data)
        with room_to_wait():
            with transaction.atomic():
                project = repositories.add_project(asked.get("name", ""), by=signed_in(request), **asked["repository"])
                set_project_limit(project, asked.get("max_parallel"), by=signed_in(request))
                choose_receivers(project, asked.get("receivers", []), by=signed_in(request))
            syncing.sync(project)
        return Response(shapes.ProjectSerializer(project).data, status=201)

    def partial_update(self, request: Request, pk: str) -> Response:
        """A change to the repository is followed by a sync. A secret that is sent back masked stays as it is."""
        project = self.get_object()
        changes = shapes.ProjectSerializer(project, data=request.data, partial=True)
        changes.is_valid(raise_exception=True)
        asked = changes.validated_data
        repository = asked.pop("repository", {})
        limit, receivers = asked.pop("max_parallel", project.max_parallel), asked.pop("receivers", project.receivers)
        changes_limit, changes_receivers = limit != project.max_parallel, receivers != project.receivers
        if changes_limit or changes_receivers:
            rights_of(request).require(Role.ADMIN)
        with room_to_wait():
            with transaction.atomic():
                repositories.change_project(project, by=signed_in(request), **asked, **repository)
                if changes_limit:
                    set_project_limit(project, limit, by=signed_in(request))
                if changes_receivers:
                    choose_receivers(project, receivers, by=signed_in(request))
            if repository:
                syncing.sync(project)
        return Response(shapes.ProjectSerializer(project).data)

    def destroy(self, request: Request, pk: str) -> Response:
        """With its history and schedules. Its home stays on disk."""
        project = self.get_object()
        rights_of(request).require(Role.ADMIN)
        delete_project(project, by=signed_in(request))
        return Response(status=204)

    @extend_schema(request=None)
    @action(["post"], detail=True, change_role=InProject.OPERATOR)
    def sync(self, request: Request, pk: str) -> Response:
        """Answers when it is done: with the project and its `problems`, or with 409 and the reason if it failed."""
        project = self.get_object()
        with room_to_wait():
            syncing.sync_now(project, by=signed_in(request))
        return Response(shapes.ProjectSerializer(project).data)

    @extend_schema(request=None, responses=shapes.WebhookSecretSerializer)
    @action(["post"], detail=True, url_path="webhook-secret")
    def webhook_secret(self, request: Request, pk: str) -> Response:
        """Replaces the webhook's secret with a random one, which is shown only this once."""
        secret = repositories.renew_webhook_secret(self.get_object(), by=signed_in(request))
        return Response({"webhook_secret": secret})

    @extend_schema(request=None, responses={204: None})
    @webhook_secret.mapping.delete
    def turn_webhook_off(self, request: Request, pk: str) -> Response:
        """Turns the webhook off."""
        repositories.change_project(self.get_object(), webhook_secret="", by=signed_in(request))
        return Response(status=204)

    @extend_schema(responses=shapes.FileSerializer(many=True))
    @action(["get"], detail=True, pagination_class=ByPath)
    def files(self, request: Request, pk: str) -> Response:
        """Its pipelines and workflows, with the parameters that each declares."""
        project = self.get_object()
        page, context = self.paginate_queryset(project.files.all()), {"inspection": Inspection.of(project)}
        return self.get_paginated_response(shapes.FileSerializer(page, many=True, context=context).data)

    @extend_schema(responses=shapes.FindingsSerializer)
    @action(["get"], detail=True)
    def findings(self, request: Request, pk: str) -> Response:
        """What the latest check found, each cause once."""
        project = self.get_object()
        inspection = Inspection.of(project)
        findings = {
            "obstacles": inspection.obstacles,
            "notices": project.commits.filter(hash=project.commit).values_list("notices", flat=True).first() or [],
            "environment_files": inspection.environment_files,
        }
        return Response(shapes.FindingsSerializer(findings).data)

    @extend_schema(request=shapes.SettingsSerializer, responses=shapes.SettingsSerializer)
    @action(["get", "patch"], detail=True, url_path="settings", read_role=InProject.ADMIN)
    def project_settings(self, request: Request, pk: str) -> Response:
        """A key that is sent is replaced whole, but a masked value stays. The files are checked before the answer."""
        project = self.get_object()
        if request.method == "PATCH":
            stored = {"environment_files": ProjectSettings.of(project).environment_files}
            changes = validated(shapes.SettingsSerializer, request.data, partial=True, context=stored)
            supplying.change_settings(project, by=signed_in(request), **changes)
        return Response(shapes.SettingsSerializer(supplying.shown_settings(ProjectSettings.of(project))).data)


@extend_schema(parameters=[OpenApiParameter("project_id", int, "path")])
class ConnectionViewSet(viewsets.ViewSet):
    """The database connections that a project's settings supply."""

    serializer_class = shapes.ConnectionSerializer
    lookup_field, lookup_value_regex = "name", "[^/]+"
    read_role = change_role = InProject.ADMIN

    @extend_schema(
        parameters=[OpenApiParameter("limit", int, description="As for other lists, but all come on one page.")],
        responses=shapes.ConnectionListSerializer,
    )
    def list(self, request: Request, project_id: str) -> Response:
        project = rights_of(request).get(Project, pk=project_id)
        return Response({"results": list(_shown_connections(project).values()), "next": None})

    def create(self, request: Request, project_id: str) -> Response:
        """Replaces one of the same name. A password that is masked or left out stays as it is."""
        project = rights_of(request).get(Project, pk=project_id)
        fields = validated(shapes.ConnectionSerializer, request.data)
        name = fields.pop("name")
        supplying.save_connection(project, name, Connection(**fields), by=signed_in(request))
        return Response(_shown_connections(project)[name], status=201)

    @extend_schema(parameters=[OpenApiParameter("name", str, "path")])
    def destroy(self, request: Request, project_id: str, name: str) -> Response:
        project = rights_of(request).get(Project, pk=project_id)
        if name not in ProjectSettings.of(project).connections:
            raise Http404
        supplying.delete_connection(project, name, by=signed_in(request))
        return Response(status=204)

    @extend_schema(parameters=[OpenApiParameter("name", str, "path")], request=None, responses=shapes.VersionSerializer)
    @action(["post"], detail=True)
    def test(self, request: Request, project_id: str, name: str) -> Response:
        """Connects, also with one that the project's own metadata defines. A failure is a 400 with the cause."""
        project = rights_of(request).get(Project, pk=project_id)
        with room_to_wait():
            return Response({"version": try_connection(project, name)})


def _shown_connections(project: Project) -> dict[str, dict[str, str]]:
    stored = sorted(ProjectSettings.of(project).connections.items())
    return {name: {"name": name, **Connection(**fields).shown()} for name, fields in stored}
