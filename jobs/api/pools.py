"""/api/pools/: limits on the jobs that share something, such as a database."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from jobs.access.intents import key_of
from jobs.access.rest import signed_in
from jobs.access.rights import rights_of
from jobs.access.roles import InProject
from jobs.api.fields import IDEMPOTENCY_KEY, Strict, validated
from jobs.errors import Refused
from jobs.models import Pool, Role
from jobs.models.options import validate_pool_name
from jobs.queue import pools
from jobs.queue.uses import Uses


class PoolSerializer(Strict, serializers.ModelSerializer):
    name = serializers.CharField(validators=[validate_pool_name], help_text="It cannot be changed.")
    managed = serializers.BooleanField(read_only=True, help_text="By the hopcontrol.yaml of `project`.")
    running = serializers.SerializerMethodField(help_text="The jobs that hold a slot of it.")
    queued = serializers.SerializerMethodField(help_text="The queued jobs that need one.")

    class Meta:
        model = Pool
        fields = ["id", "name", "slots", "managed", "project", "running", "queued"]
        read_only_fields = ["project"]

    def get_running(self, pool: Pool) -> int:
        return self.context["uses"].of(pool).running

    def get_queued(self, pool: Pool) -> int:
        return self.context["uses"].of(pool).queued


class PoolViewSet(viewsets.ReadOnlyModelViewSet):
    queryset = Pool.objects.none()
    serializer_class = PoolSerializer
    lookup_value_regex = "[0-9]{1,18}"
    read_role, change_role = InProject.VIEWER, Role.OPERATOR

    def get_queryset(self) -> QuerySet[Pool]:
        return pools.pools_seen(rights_of(self.request))

    def check_object_permissions(self, request: Request, pool: Pool) -> None:
        """A pool may be in no project, and to change one takes the role in all."""

    def get_serializer_context(self) -> dict[str, Any]:
        return {**super().get_serializer_context(), "uses": Uses(rights_of(self.request))}

    @extend_schema(parameters=[IDEMPOTENCY_KEY], responses={201: PoolSerializer})
    def create(self, request: Request) -> Response:
        pool = pools.create_pool(**validated(PoolSerializer, request.data), by=signed_in(request), key=key_of(request))
        return Response(self.get_serializer(pool).data, status=201)

    def partial_update(self, request: Request, pk: str) -> Response:
        """Takes effect at once. Running jobs go on when the slots are lowered."""
        pool, context = self.get_object(), self.get_serializer_context()
        changes = validated(PoolSerializer, request.data, instance=pool, partial=True, context=context)
        if changes.get("name", pool.name) != pool.name:
            raise Refused("A pool cannot be renamed, as jobs and schedules name it. Add another", field="name")
        if "slots" in changes:
            pool = pools.change_pool(pool, changes["slots"], by=signed_in(request))
        return Response(self.get_serializer(pool).data)

    def destroy(self, request: Request, pk: str) -> Response:
        """Refused while a schedule, or a job that has not ended, names it."""
        pools.delete_pool(self.get_object(), by=signed_in(request))
        return Response(status=204)
