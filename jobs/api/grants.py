"""/api/groups/ and /api/grants/: who has which role in which project."""

from django.contrib.auth.models import Group
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from jobs.access import grants, groups
from jobs.access.intents import key_of
from jobs.access.rest import signed_in
from jobs.access.rights import rights_of
from jobs.access.roles import InProject
from jobs.api.access import RoleInAllProjects
from jobs.api.fields import IDEMPOTENCY_KEY, ProjectReference, Strict, validated
from jobs.errors import Refused
from jobs.models import Grant, Role


class Members(serializers.ListField):
    child = serializers.CharField(max_length=150)

    def get_attribute(self, group: Group) -> list[str]:
        return groups.members_of(group)


class GroupSerializer(Strict):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(max_length=150)
    role = RoleInAllProjects(required=False)
    members = Members(required=False, help_text="Their user names. It replaces the whole list.")


class GrantSerializer(Strict):
    id = serializers.IntegerField(read_only=True)
    user = serializers.CharField(max_length=150, required=False, allow_null=True, help_text="A user's name.")
    group = serializers.CharField(max_length=150, required=False, allow_null=True, help_text="Or else a group's.")
    project = ProjectReference(help_text="Its id or name.")
    role = serializers.ChoiceField(Role.choices)


class GrantFilterSerializer(serializers.Serializer[None]):
    project = ProjectReference(required=False, help_text="Its id or name.")
    user = serializers.CharField(required=False, source="user__username")
    group = serializers.CharField(required=False, source="group__name")


class GroupViewSet(viewsets.ReadOnlyModelViewSet[Group]):
    """A group's members have its roles."""

    queryset = groups.all_groups()
    serializer_class = GroupSerializer
    lookup_value_regex = "[0-9]{1,9}"
    read_role = change_role = Role.ADMIN

    @extend_schema(parameters=[IDEMPOTENCY_KEY])
    def create(self, request: Request) -> Response:
        asked = validated(GroupSerializer, request.data)
        group = groups.add_group(**asked, by=signed_in(request), key=key_of(request))
        return Response(GroupSerializer(group).data, status=201)

    def partial_update(self, request: Request, pk: str) -> Response:
        group = self.get_object()
        changes = validated(GroupSerializer, request.data, instance=group, partial=True)
        return Response(GroupSerializer(groups.change_group(group, **changes, by=signed_in(request))).data)

    def destroy(self, request: Request, pk: str) -> Response:
        """With its roles. Its members stay users."""
        groups.remove_group(self.get_object(), by=signed_in(request))
        return Response(status=204)


class GrantViewSet(viewsets.ReadOnlyModelViewSet[Grant]):
    """The role of a user or a group in one project. A role in all projects is their own key `role`."""

    queryset = Grant.objects.none()
    serializer_class = GrantSerializer
    lookup_value_regex = "[0-9]{1,18}"
    read_role = change_role = InProject.ADMIN

    def get_queryset(self) -> QuerySet[Grant]:
        filters = validated(GrantFilterSerializer, self.request.query_params, self.request)
        return grants.grants_managed_by(rights_of(self.request)).filter(**filters)

    @extend_schema(parameters=[GrantFilterSerializer])
    def list(self, request: Request) -> Response:
        return super().list(request)

    @extend_schema(parameters=[IDEMPOTENCY_KEY])
    def create(self, request: Request) -> Response:
        asked = validated(GrantSerializer, request.data, request)
        grant = grants.add_grant(**asked, by=signed_in(request), key=key_of(request))
        return Response(GrantSerializer(grant).data, status=201)

    def partial_update(self, request: Request, pk: str) -> Response:
        """Changes its role."""
        grant = self.get_object()
        changes = validated(GrantSerializer, request.data, request, instance=grant, partial=True)
        role, stored = changes.pop("role", grant.role), {**GrantSerializer(grant).data, "project": grant.project}
        if other := [name for name, value in changes.items() if value != stored[name]]:
            raise Refused("Only the role can be changed. Delete this grant, and add another", field=other[0])
        return Response(GrantSerializer(grants.change_grant(grant, role, by=signed_in(request))).data)

    def destroy(self, request: Request, pk: str) -> Response:
        grants.remove_grant(self.get_object(), by=signed_in(request))
        return Response(status=204)
