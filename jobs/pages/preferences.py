"""The page of settings: alerts, and how long history is kept."""

from typing import Any

from django import forms
from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse

from engine.masking import MASK
from jobs.access.audit import record
from jobs.access.guards import SignedInRequest, requires
from jobs.models import Preferences, Role
from jobs.pages.replies import go_to


class PreferencesForm(forms.ModelForm):
    class Meta:
        model = Preferences
        fields = ["alert_emails", "alert_webhook", "keep_days"]
        labels = {"alert_emails": "E-mail addresses", "alert_webhook": "Webhook URL", "keep_days": "Days to keep"}
        help_texts = {"alert_webhook": "Gets a JSON POST. It is stored encrypted and not shown again."}
        widgets = {"alert_emails": forms.TextInput, "alert_webhook": forms.TextInput({"autocomplete": "off"})}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["alert_webhook"] = MASK if self.instance.alert_webhook else ""

    def clean_alert_webhook(self) -> str:
        given = self.cleaned_data["alert_webhook"]
        return self.instance.alert_webhook if given == MASK else given


@requires(Role.ADMIN)
def preferences(request: SignedInRequest) -> HttpResponse:
    form = PreferencesForm(request.POST or None, instance=Preferences.load())
    if form.is_valid():
        form.save()
        record(request.user, "preferences.change", "Preferences", ", ".join(form.changed_data))
        return go_to(request, reverse("preferences"), "Saved the settings")
    return render(request, "preferences.html", {"form": form, "can_send_email": bool(settings.EMAIL_URL)})
