"""The page of settings: alerts, and how long history is kept."""

from django import forms
from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse

from jobs.access.guards import SignedInRequest, requires
from jobs.models import Preferences, Role
from jobs.pages.replies import go_to, validated
from jobs.pages.widgets import version_field
from jobs.preferences import change_preferences, preference_values, shown_preferences


class PreferencesForm(forms.Form):
    alert_emails = forms.CharField(label="E-mail addresses", required=False, help_text="Separated by commas.")
    alert_webhook = forms.CharField(
        label="Webhook URL",
        required=False,
        help_text="Gets a JSON POST. It is stored encrypted and not shown again.",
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
    return render(request, "preferences.html", {"form": form, "can_send_email": bool(settings.EMAIL_URL)})
