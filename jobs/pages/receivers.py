"""The form of a named receiver, and its Test button."""

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST

from engine.masking import MASK
from jobs.access.guards import SignedInRequest, requires
from jobs.access.intents import key_of
from jobs.alerts import defining
from jobs.alerts.testing import send_test
from jobs.models import NamedReceiver, Role
from jobs.pages.replies import done, go_to, validated
from jobs.pages.widgets import version_field
from jobs.queue.endings import room_to_wait


class UrlForm(forms.Form):
    url = forms.CharField(
        label="Apprise URL",
        help_text="Such as slack://TOKEN/CHANNEL, or a Slack or Teams webhook's URL. It is stored encrypted.",
        widget=forms.TextInput({"autocomplete": "off", "spellcheck": "false"}),
    )
    version = version_field()


class NewReceiverForm(UrlForm):
    name = forms.CharField(help_text="What projects and schedules call it, such as data-team.")
    field_order = ["name"]


@requires(Role.ADMIN)
@require_http_methods(["GET", "POST"])
def add(request: SignedInRequest) -> HttpResponse:
    if request.method == "GET":
        return render(request, "preferences/receiver.html", {"form": NewReceiverForm()})
    asked = validated(NewReceiverForm(request.POST))
    with room_to_wait():
        receiver = defining.add_receiver(asked["name"], asked["url"], by=request.user, key=key_of(request))
    return go_to(request, reverse("preferences"), f"Added {receiver}. Choose it for a project or a schedule")


@requires(Role.ADMIN)
@require_http_methods(["GET", "POST"])
def edit(request: SignedInRequest, receiver_id: int) -> HttpResponse:
    receiver = get_object_or_404(NamedReceiver, pk=receiver_id)
    if request.method == "GET":
        form = UrlForm(initial={"url": MASK, "version": defining.receiver_values(receiver).version})
        context = {"form": form, "receiver": receiver, "named_by": defining.named_by()[receiver.name]}
        return render(request, "preferences/receiver.html", context)
    with room_to_wait():
        defining.change_receiver(receiver, **validated(UrlForm(request.POST)), by=request.user)
    return go_to(request, reverse("preferences"), f"Saved {receiver}")


@requires(Role.ADMIN)
@require_POST
def test(request: SignedInRequest, receiver_id: int) -> HttpResponse:
    receiver = get_object_or_404(NamedReceiver, pk=receiver_id)
    send_test(receiver, by=request.user, key=key_of(request))
    return done(f"A test is on its way to {receiver}")


@requires(Role.ADMIN)
@require_POST
def delete(request: SignedInRequest, receiver_id: int) -> HttpResponse:
    receiver = get_object_or_404(NamedReceiver, pk=receiver_id)
    defining.delete_receiver(receiver, by=request.user)
    return go_to(request, reverse("preferences"), f"Deleted {receiver}")
