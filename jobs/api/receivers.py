"""/api/receivers/: the places that projects and schedules name for their alerts."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from engine.masking import MASK
from jobs.access.intents import key_of
from jobs.access.rest import signed_in
from jobs.access.rights import rights_of
from jobs.access.roles import InProject
from jobs.alerts import defining
from jobs.alerts.naming import receivers_seen
from jobs.alerts.testing import send_test
from jobs.api.fields import IDEMPOTENCY_KEY, Strict, validated
from jobs.errors import Refused
from jobs.models import NamedReceiver, Role
from jobs.queue.endings import room_to_wait


class NamedReceiverSerializer(Strict, serializers.ModelSerializer):
    name = serializers.CharField(help_text="It cannot be changed.")
    url = serializers.CharField(help_text="An Apprise URL. Sent back masked, it stays.")

    class Meta:
        model = NamedReceiver
        fields = ["id", "name", "url", "service"]
        read_only_fields = ["service"]

    def to_representation(self, receiver: NamedReceiver) -> dict[str, Any]:
        return super().to_representation(receiver) | {"url": MASK}


class ReceiverViewSet(viewsets.ReadOnlyModelViewSet):
    queryset = NamedReceiver.objects.none()
    serializer_class = NamedReceiverSerializer
    lookup_value_regex = "[0-9]{1,18}"
    read_role, change_role = InProject.VIEWER, Role.ADMIN

    def get_queryset(self) -> QuerySet[NamedReceiver]:
        return receivers_seen(rights_of(self.request))

    def check_object_permissions(self, request: Request, receiver: NamedReceiver) -> None:
        """A receiver is in no one project, and only an admin of the service changes it."""

    @extend_schema(parameters=[IDEMPOTENCY_KEY], responses={201: NamedReceiverSerializer})
    def create(self, request: Request) -> Response:
        asked = validated(NamedReceiverSerializer, request.data)
        with room_to_wait():
            receiver = defining.add_receiver(**asked, by=signed_in(request), key=key_of(request))
        return Response(NamedReceiverSerializer(receiver).data, status=201)

    def partial_update(self, request: Request, pk: str) -> Response:
        """What waits for it goes to the new URL."""
        receiver = self.get_object()
        changes = validated(NamedReceiverSerializer, request.data, instance=receiver, partial=True)
        if changes.pop("name", receiver.name) != receiver.name:
            raise Refused("A receiver cannot be renamed, as projects and schedules name it. Add another", field="name")
        with room_to_wait():
            receiver = defining.change_receiver(receiver, **changes, by=signed_in(request))
        return Response(NamedReceiverSerializer(receiver).data)

    def destroy(self, request: Request, pk: str) -> Response:
        """Refused while a project or a schedule names it."""
        defining.delete_receiver(self.get_object(), by=signed_in(request))
        return Response(status=204)

    @extend_schema(request=None, responses={202: None}, parameters=[IDEMPOTENCY_KEY])
    @action(["post"], detail=True)
    def test(self, request: Request, pk: str) -> Response:
        """Queues a test for it. /api/alerts/receivers/ tells how that went."""
        send_test(self.get_object(), by=signed_in(request), key=key_of(request))
        return Response(status=202)
