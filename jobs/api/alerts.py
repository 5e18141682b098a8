"""/api/alerts/: what was sent, how each receiver is doing, and a test."""

from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from jobs.access.intents import key_of
from jobs.access.rest import signed_in
from jobs.alerts.receivers import receiver_states
from jobs.alerts.testing import send_test
from jobs.api.fields import IDEMPOTENCY_KEY
from jobs.api.paging import Paging
from jobs.models import Alert, Role, Watch


class AlertSerializer(serializers.ModelSerializer):
    job = serializers.IntegerField(source="message.job.id", allow_null=True, help_text="It may have been deleted.")
    topic = serializers.CharField(source="message.topic", default="", help_text="The kind of trouble.")
    headline = serializers.CharField(source="message.headline")
    address = serializers.CharField(help_text="Of an e-mail, or a named receiver's name.")

    class Meta:
        model = Alert
        fields = [
            *("id", "job", "event", "topic", "headline", "created_at", "channel", "address"),
            *("attempts", "next_attempt_at", "sent_at", "error"),
        ]


class ReceiverSerializer(serializers.Serializer):
    channel = serializers.ChoiceField(Alert.Channel.choices)
    name = serializers.CharField()
    tried_at = serializers.DateTimeField(allow_null=True)
    error = serializers.CharField(help_text="Of that attempt.")
    waiting = serializers.IntegerField()
    next_alert = AlertSerializer(allow_null=True)
    given_up = serializers.IntegerField(help_text="In the last week.")


class MonitorSerializer(serializers.ModelSerializer):
    class Meta:
        model = Watch
        fields = ["pinged_at", "ping_problem"]


class LatestFirst(Paging):
    ordering = ("-id",)


class AlertViewSet(mixins.ListModelMixin, viewsets.GenericViewSet):
    """The alerts that were sent or are still to be, with the error of the last attempt."""

    queryset = Alert.objects.exclude(channel=Alert.Channel.LINEAGE)
    serializer_class = AlertSerializer
    pagination_class = LatestFirst
    read_role = change_role = Role.ADMIN

    @extend_schema(responses=ReceiverSerializer(many=True))
    @action(["get"], detail=False, pagination_class=None)
    def receivers(self, request: Request) -> Response:
        """How each receiver of alerts, and that of OpenLineage events, is doing."""
        return Response(ReceiverSerializer(receiver_states(), many=True).data)

    @extend_schema(responses=MonitorSerializer)
    @action(["get"], detail=False)
    def monitor(self, request: Request) -> Response:
        """How the pings of the outside monitor are going."""
        return Response(MonitorSerializer(Watch.objects.first() or Watch()).data)

    @extend_schema(request=None, responses={202: None}, parameters=[IDEMPOTENCY_KEY])
    @action(["post"], detail=False)
    def test(self, request: Request) -> Response:
        """Queues a test for each receiver."""
        send_test(by=signed_in(request), key=key_of(request))
        return Response(status=202)
