"""/api/troubles/: what is wrong now."""

from django.db.models import QuerySet
from rest_framework import mixins, serializers, viewsets

from jobs.access.rights import rights_of
from jobs.access.roles import InProject
from jobs.alerts.troubles import open_troubles, subject_key
from jobs.models import Trouble


class TroubleSerializer(serializers.ModelSerializer):
    headline = serializers.CharField(source="message.headline")
    reason = serializers.CharField(source="message.reason")
    since = serializers.DateTimeField(source="created_at")

    class Meta:
        model = Trouble
        fields = ["id", "topic", "project", "schedule", "headline", "reason", "since"]


class TroubleViewSet(mixins.ListModelMixin, viewsets.GenericViewSet):
    """What is wrong now, apart from jobs that failed. It is listed whether or not there is a receiver."""

    queryset = Trouble.objects.none()
    serializer_class = TroubleSerializer
    read_role = change_role = InProject.VIEWER

    def get_queryset(self) -> QuerySet[Trouble]:
        of_the_service = open_troubles().filter(subject__startswith=subject_key(None, ""))
        return rights_of(self.request).rows(open_troubles()) | of_the_service
