"""Users, API tokens and the audit trail."""

from typing import Any

from django.contrib.auth.models import Group, User
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.authentication import BasicScheme, TokenScheme
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from jobs import limits
from jobs.access import audit, tokens, users
from jobs.access.credentials import address_of
from jobs.access.grants import role_in_all_projects
from jobs.access.rest import signed_in
from jobs.access.roles import InProject
from jobs.api.fields import ProjectReference, Strict, validated
from jobs.api.paging import NewestFirst
from jobs.errors import Refused
from jobs.models import ApiToken, AuditEntry, Role


class BasicInSchema(BasicScheme):
    target_class = "jobs.access.credentials.BasicAuthentication"


class TokenInSchema(TokenScheme):
    target_class = "jobs.access.credentials.TokenAuthentication"


class RoleInAllProjects(serializers.ChoiceField):
    def __init__(self, **options: Any) -> None:
        super().__init__(Role.choices, allow_null=True, help_text="In all projects. Null for none.", **options)

    def get_attribute(self, holder: User | Group) -> Role | None:
        return role_in_all_projects(holder)


class UserSerializer(Strict, serializers.ModelSerializer):
    role = RoleInAllProjects()
    password = serializers.CharField(write_only=True, trim_whitespace=False)

    class Meta:
        model = User
        fields = ["id", "username", "role", "is_active", "password", "last_login"]
        read_only_fields = ["last_login"]

    def create(self, values: dict[str, Any]) -> User:
        return users.add_user(**values, by=self.context["request"].user)

    def update(self, user: User, values: dict[str, Any]) -> User:
        if values.pop("username", user.username) != user.username:
            raise Refused("A user cannot be renamed, as the audit trail goes by the name.", field="username")
        request = self.context["request"]
        return users.change_user(user, **values, by=request.user, session=request.session)


class PasswordChangeSerializer(Strict):
    current_password = serializers.CharField(trim_whitespace=False)
    password = serializers.CharField(trim_whitespace=False)


class TokenSerializer(Strict, serializers.ModelSerializer):
    user = serializers.CharField(read_only=True)
    days = serializers.IntegerField(
        write_only=True, required=False, min_value=1, max_value=limits.TOKEN_DAYS, help_text="Else it never expires."
    )
    project = ProjectReference(required=False, allow_null=True, help_text="Its id or name. The token sees no other.")

    class Meta:
        model = ApiToken
        fields = ["id", "name", "user", "hint", "project", "role", "days", "created_at", "expires_at", "last_used_at"]
        read_only_fields = ["hint", "expires_at", "last_used_at"]
        extra_kwargs = {"role": {"required": False, "allow_blank": False}}


class NewTokenSerializer(TokenSerializer):
    token = serializers.CharField(read_only=True, help_text="Shown only this once.")

    class Meta(TokenSerializer.Meta):
        fields = [*TokenSerializer.Meta.fields, "token"]


class AuditEntrySerializer(serializers.ModelSerializer[AuditEntry]):
    class Meta:
        model = AuditEntry
        fields = ["id", "created_at", "username", "action", "subject", "detail"]


class AuditFilterSerializer(serializers.Serializer[None]):
    username = serializers.CharField(default="", allow_blank=True)
    action = serializers.CharField(
        default="", allow_blank=True, help_text="Such as `job.cancel`, or a part: `job`, `cancel`."
    )


class UserViewSet(viewsets.ModelViewSet[User]):
    queryset = users.all_users()
    serializer_class = UserSerializer
    http_method_names = ["get", "head", "options", "post", "patch", "delete"]
    lookup_value_regex = "[0-9]{1,9}"
    read_role = change_role = Role.ADMIN

    def perform_destroy(self, user: User) -> None:
        users.remove_user(user, by=signed_in(self.request))

    @action(detail=False, read_role=InProject.VIEWER)
    def me(self, request: Request) -> Response:
        """The user who is asking."""
        return Response(UserSerializer(signed_in(request)).data)

    @extend_schema(request=PasswordChangeSerializer, responses={204: None})
    @action(detail=False, methods=["post"], url_path="me/password", change_role=InProject.VIEWER)
    def password(self, request: Request) -> Response:
        """Changes one's own password."""
        asked = validated(PasswordChangeSerializer, request.data)
        users.change_own_password(signed_in(request), **asked, address=address_of(request), session=request.session)
        return Response(status=204)


class TokenViewSet(mixins.ListModelMixin, viewsets.GenericViewSet[ApiToken]):
    """One's own API tokens. An admin sees, and may revoke, everyone's."""

    queryset = ApiToken.objects.none()
    serializer_class = TokenSerializer
    lookup_value_regex = "[0-9]{1,18}"
    read_role = change_role = InProject.VIEWER

    def get_queryset(self) -> QuerySet[ApiToken]:
        return tokens.tokens_managed_by(signed_in(self.request))

    @extend_schema(responses={201: NewTokenSerializer})
    def create(self, request: Request) -> Response:
        """A token that is limited to a project or a role cannot make one."""
        token, secret = tokens.issue_token(signed_in(request), **validated(TokenSerializer, request.data, request))
        return Response({**TokenSerializer(token).data, "token": secret}, status=201)

    def destroy(self, request: Request, pk: str) -> Response:
        tokens.revoke_token(get_object_or_404(self.get_queryset(), pk=pk), by=signed_in(request))
        return Response(status=204)


@extend_schema(parameters=[AuditFilterSerializer])
class AuditViewSet(mixins.ListModelMixin, viewsets.GenericViewSet[AuditEntry]):
    """Who did what, newest first."""

    serializer_class = AuditEntrySerializer
    pagination_class = NewestFirst
    read_role = Role.ADMIN

    def get_queryset(self) -> QuerySet[AuditEntry]:
        return audit.find_entries(**validated(AuditFilterSerializer, self.request.query_params))
