"""/api/homes/."""

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from jobs.access.rest import signed_in
from jobs.access.rights import rights_of
from jobs.access.roles import InProject
from jobs.api.paging import Paging
from jobs.models import Role, WrittenHome
from jobs.projects.whereabouts import start_afresh


class HomeSerializer(serializers.ModelSerializer):
    project = serializers.IntegerField(source="project.main.pk")
    branch = serializers.SerializerMethodField()

    class Meta:
        model = WrittenHome
        fields = ["identity", "project", "branch", "host", "since"]

    def get_branch(self, home: WrittenHome) -> str | None:
        return home.project.name if home.project.trunk_id else None


class ByProject(Paging):
    ordering = ("project_id",)


class HomeViewSet(mixins.ListModelMixin, viewsets.GenericViewSet):
    """The homes that jobs have written to. Their projects' jobs run only on the workers that have them."""

    queryset = WrittenHome.objects.none()
    pagination_class = ByProject
    serializer_class = HomeSerializer
    lookup_field = "identity"
    read_role, change_role = InProject.VIEWER, Role.ADMIN

    def get_queryset(self) -> QuerySet[WrittenHome]:
        return rights_of(self.request).rows(WrittenHome)

    @extend_schema(responses={204: None})
    def destroy(self, request: Request, identity: str) -> Response:
        """Starts afresh without a home that no live worker has."""
        start_afresh(identity, by=signed_in(request))
        return Response(status=204)
