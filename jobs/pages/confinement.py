"""The form of a project's confinement, and the consent to workers that cannot confine."""

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_POST

from jobs.access.guards import SignedInRequest, requires
from jobs.housekeeping.preferences import change_preferences
from jobs.models import Project, ProjectSettings, Reach, Role
from jobs.pages.replies import done, go_to, validated
from jobs.pages.widgets import version_field
from jobs.projects.granting import change_confinement, confinement_values


class LinesField(forms.CharField):
    def __init__(self, label: str, help_text: str) -> None:
        widget = forms.Textarea({"rows": 3, "spellcheck": "false"})
        super().__init__(label=label, help_text=help_text, required=False, max_length=50_000, widget=widget)

    def prepare_value(self, value: list[str]) -> str:
        return "\n".join(value)

    def clean(self, value: str) -> list[str]:
        return [line.strip() for line in super().clean(value).splitlines() if line.strip()]


class ConfinementForm(forms.Form):
    confinement = forms.ChoiceField(label="What its jobs can reach", choices=Reach.choices)
    readable_paths = LinesField(
        "Paths to read", "Files or folders, one to a line, such as ~/.ssh/id_ed25519. Its jobs cannot change them."
    )
    writable_paths = LinesField("Paths to write", "Files or folders, one to a line, such as /data/exports.")
    worker_secrets = LinesField(
        "The worker's secrets", "Names of HOP_* variables or of properties in HOP_OPTIONS, one to a line, or * for all."
    )
    version = version_field()


@requires(Role.ADMIN)
def edit_confinement(request: SignedInRequest, project_id: int) -> HttpResponse:
    project = request.rights.get(Project, pk=project_id)
    if request.method == "POST":
        change_confinement(project, by=request.user, **validated(ConfinementForm(request.POST)))
        return go_to(request, reverse("project", args=[project.pk]), "Saved the confinement, and checked the files")
    stored = ProjectSettings.of(project)
    form = ConfinementForm(initial=forms.model_to_dict(stored) | {"version": confinement_values(stored).version})
    return render(request, "projects/confinement.html", {"project": project, "form": form})


@requires(Role.ADMIN)
@require_POST
def accept_unconfined_jobs(request: SignedInRequest) -> HttpResponse:
    accepts = request.POST.get("accepts") == "yes"
    change_preferences(by=request.user, accepts_unconfined_jobs=accepts)
    return done("Such workers now run jobs" if accepts else "Such workers run jobs only while there is one user")
