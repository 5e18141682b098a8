"""/api/troubles/: what is wrong now."""

from rest_framework import mixins, serializers, viewsets

from jobs.alerts.troubles import open_troubles
from jobs.models import Role, Trouble


class TroubleSerializer(serializers.ModelSerializer):
    headline = serializers.CharField(source="message.headline")
    reason = serializers.CharField(source="message.reason")
    since = serializers.DateTimeField(source="created_at")

    class Meta:
        model = Trouble
        fields = ["id", "topic", "project", "schedule", "headline", "reason", "since"]


class TroubleViewSet(mixins.ListModelMixin, viewsets.GenericViewSet):
    """What is wrong now, apart from jobs that failed. It is listed whether or not there is a receiver."""

    queryset = open_troubles()
    serializer_class = TroubleSerializer
    read_role = change_role = Role.VIEWER
