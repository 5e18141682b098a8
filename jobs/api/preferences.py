"""/api/preferences/: what an admin sets for the whole service."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from jobs.access.rest import signed_in
from jobs.api.fields import Strict, validated
from jobs.housekeeping import preferences
from jobs.models import Preferences, Role


def _secret() -> serializers.CharField:
    return serializers.CharField(required=False, allow_blank=True, help_text="Sent back masked, it stays.")


class PreferencesSerializer(Strict, serializers.ModelSerializer):
    alert_webhook = _secret()
    monitor_url = _secret()
    openlineage_url = _secret()
    openlineage_key = _secret()

    class Meta:
        model = Preferences
        fields = preferences.FIELDS


class PreferencesView(APIView):
    read_role = change_role = Role.ADMIN

    @extend_schema(responses=PreferencesSerializer)
    def get(self, request: Request) -> Response:
        return Response(preferences.shown_preferences(Preferences.load()))

    @extend_schema(request=PreferencesSerializer, responses=PreferencesSerializer)
    def patch(self, request: Request) -> Response:
        preferences.change_preferences(by=signed_in(request), **validated(PreferencesSerializer, request.data))
        return self.get(request)
