"""The page of settings: alerts, OpenLineage, and how long history is kept."""

from django import forms
from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from jobs.access.guards import SignedInRequest, requires
from jobs.access.intents import key_of
from jobs.alerts.receivers import receiver_states
from jobs.alerts.testing import send_test
from jobs.housekeeping.preferences import change_preferences, preference_values, shown_preferences
from jobs.models import Preferences, Role, Watch
from jobs.pages.replies import done, go_to, validated
from jobs.pages.widgets import version_field


class PreferencesForm(forms.Form):
    alert_emails = forms.CharField(label="E-mail addresses", required=False, help_text="Separated by commas.")
    alert_webhook = forms.CharField(
        label="Webhook URL",
        required=False,
        help_text="Gets a JSON POST. It is stored encrypted and not shown again.",
        widget=forms.TextInput({"autocomplete": "off"}),
    )
    monitor_url = forms.CharField(
        label="Monitor URL",
        required=False,
        help_text="Gets a GET every 30 s while jobs can be scheduled and run, so that an outside monitor notices when "
        "they cannot. It is stored encrypted and not shown again.",
        widget=forms.TextInput({"autocomplete": "off"}),
    )
    openlineage_url = forms.CharField(
        label="OpenLineage URL",
        required=False,
        help_text="Such as http://marquez:5000/api/v1/lineage. It is stored encrypted and not shown again.",
        widget=forms.TextInput({"autocomplete": "off"}),
    )
    openlineage_key = forms.CharField(
        label="API key",
        required=False,
        help_text="If the receiver wants a bearer token.",
        widget=forms.TextInput({"autocomplete": "off"}),
    )
    keep_days = forms.IntegerField(
        label="Days to keep", min_value=0, help_text="How long finished jobs are kept. 0 keeps them for ever."
    )
    version = version_field()


@requires(Role.ADMIN)
def preferences(request: SignedInRequest) -> HttpResponse:
    if request.method == "POST":
        change_preferences(by=request.user, **validated(PreferencesForm(request.POST)))
        return go_to(request, reverse("preferences"), "Saved the settings")
    stored = Preferences.load()
    form = PreferencesForm(initial=shown_preferences(stored) | {"version": preference_values(stored).version})
    able = {"can_send_email": bool(settings.EMAIL_URL), "can_link": bool(settings.PUBLIC_URL)}
    return render(request, "preferences/page.html", {"form": form, **_states(), **able})


@requires(Role.ADMIN)
@require_safe
def receivers(request: SignedInRequest) -> HttpResponse:
    return render(request, "preferences/receivers.html", _states())


@requires(Role.ADMIN)
@require_POST
def test_alerts(request: SignedInRequest) -> HttpResponse:
    send_test(by=request.user, key=key_of(request))
    return done("A test is on its way to each receiver")


def _states() -> dict[str, object]:
    monitor = (Watch.objects.first() or Watch()) if Preferences.load().monitor_url else None
    return {"receivers": receiver_states(), "monitor": monitor}
