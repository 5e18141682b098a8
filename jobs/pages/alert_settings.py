"""The forms that say who gets a project's or a schedule's alerts, and what a schedule is expected to do."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_http_methods

from jobs.access.guards import SignedInRequest, requires
from jobs.access.rights import Rights
from jobs.access.roles import InProject
from jobs.alerts.naming import choose_receivers, chosen_values, receivers_seen
from jobs.models import Project, Role, Schedule
from jobs.models.schedules import ALERT_SETTINGS
from jobs.pages.replies import go_to, validated
from jobs.pages.widgets import version_field
from jobs.schedules.editing import change_schedule, schedule_values
from jobs.schedules.upstreams import hide_unseen


class ReceiversForm(forms.Form):
    receivers = forms.MultipleChoiceField(
        required=False,
        widget=forms.CheckboxSelectMultiple,
        error_messages={"invalid_choice": "There is no receiver '%(value)s' any more. Reload the page."},
    )
    version = version_field()

    def __init__(self, rights: Rights, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        choices = [(each.name, f"{each} ({each.service})") for each in receivers_seen(rights).defer("url")]
        self.fields["receivers"].choices = choices  # type: ignore[attr-defined]


class ExpectationsForm(forms.ModelForm):
    class Meta:
        model = Schedule
        fields = ["finish_by", "min_rows", "min_rows_percent"]
        labels = {"min_rows": "Fewest rows", "min_rows_percent": "Fewest rows, in % of the usual"}
        widgets = {"finish_by": forms.TimeInput({"type": "time"}, format="%H:%M")}


@requires(InProject.OPERATOR)
@require_http_methods(["GET", "POST"])
def of_schedule(request: SignedInRequest, schedule_id: int) -> HttpResponse:
    schedule = request.rights.get(Schedule.objects.select_related("project"), pk=schedule_id)
    if request.method == "POST":
        fields = validated(ReceiversForm(request.rights, request.POST), ExpectationsForm(request.POST))
        change_schedule(schedule, now=timezone.now(), by=request.user, **fields)
        return go_to(request, reverse("schedule", args=[schedule.pk]), f"Saved the alerts of {schedule}")
    hide_unseen([schedule], request.rights)
    shown: dict[str, Any] = {name: getattr(schedule, name) for name in ALERT_SETTINGS}
    context = {
        "schedule": schedule,
        "form": ReceiversForm(request.rights, initial=shown | {"version": schedule_values(schedule).version}),
        "expectations": ExpectationsForm(initial=shown),
    }
    return render(request, "alerts/schedule_form.html", context)


@requires(Role.ADMIN)
@require_http_methods(["GET", "POST"])
def of_project(request: SignedInRequest, project_id: int) -> HttpResponse:
    project = request.rights.get(Project, pk=project_id)
    if request.method == "POST":
        choose_receivers(project, by=request.user, **validated(ReceiversForm(request.rights, request.POST)))
        return go_to(request, reverse("project", args=[project.pk]), f"Saved the receivers of {project}")
    form = ReceiversForm(
        request.rights, initial={"receivers": project.receivers, "version": chosen_values(project).version}
    )
    return render(request, "alerts/project_form.html", {"project": project, "form": form})
