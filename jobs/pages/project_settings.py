"""The forms that supply what a project's files lack. A link from an obstacle starts them off in its query."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_POST

from engine.masking import MASK, names_a_secret
from jobs.access.guards import SignedInRequest, requires
from jobs.access.roles import InProject
from jobs.errors import Refused
from jobs.models import Inspection, Project, ProjectSettings
from jobs.pages.replies import confirm, go_to, validated
from jobs.pages.widgets import PairsField, version_field
from jobs.process.connections import Connection, database_types
from jobs.projects import supplying
from jobs.projects.inspection import stored_connection, try_connection
from jobs.queue.endings import room_to_wait


class SettingsForm(forms.Form):
    environment_files = forms.CharField(
        required=False,
        max_length=20_000,
        widget=forms.Textarea({"rows": 3, "spellcheck": "false"}),
        help_text="JSON files with variables, one to a line. The last wins. "
        "Give the path from the project's home, or an absolute path on the service's machines.",
    )
    variables = PairsField(required=False)
    secrets = PairsField(required=False)
    path_prefixes = PairsField(required=False)
    version = version_field()

    def clean_environment_files(self) -> list[str]:
        return [line.strip() for line in self.cleaned_data["environment_files"].splitlines() if line.strip()]

    def rows(self) -> dict[str, list[tuple[str, str, str]]]:
        kinds = ("variables", "secrets", "path_prefixes")
        return {kind: [(name, text, "") for name, text in self[kind].value()] for kind in kinds}


def _text(**options: Any) -> forms.CharField:
    options.setdefault("widget", forms.TextInput({"autocomplete": "off", "spellcheck": "false"}))
    return forms.CharField(required=False, max_length=2000, **options)


class ConnectionForm(forms.Form):
    name = forms.CharField(max_length=200, help_text="As the pipelines and workflows spell it.")
    type = forms.ChoiceField(choices=database_types)
    host = _text()
    port = _text(help_text="Empty for the usual one.")
    database = _text(help_text="For SQLite and DuckDB a file, such as ${PROJECT_HOME}/data.db.")
    username = _text(label="User name")
    password = _text(strip=False, widget=forms.PasswordInput({"autocomplete": "new-password"}, render_value=True))
    url = _text(label="JDBC URL", help_text="Optional, in place of the host, port and database.")
    version = version_field()

    def connection(self, opened_as: str) -> Connection:
        """A form that was opened under another name showed no password, so leaving it empty removes none."""
        fields = {name: text for name, text in self.cleaned_data.items() if name not in ("name", "version")}
        if self.cleaned_data["name"] != opened_as:
            fields["password"] = fields["password"] or MASK
        return Connection(**fields)


@requires(InProject.ADMIN)
def edit_settings(request: SignedInRequest, project_id: int) -> HttpResponse:
    project = request.rights.get(Project, pk=project_id)
    stored = ProjectSettings.of(project)
    initial = supplying.shown_settings(stored)
    initial["version"] = supplying.settings_values(stored).version
    if name := request.GET.get("variable"):
        initial["secrets" if names_a_secret(name) else "variables"].setdefault(name, "")
    if prefix := request.GET.get("prefix"):
        initial["path_prefixes"].setdefault(prefix, "${PROJECT_HOME}/")
    initial["environment_files"] = "\n".join(stored.environment_files)
    form = SettingsForm(request.POST or None, initial=initial)
    if request.method == "POST":
        supplying.change_settings(project, by=request.user, **validated(form))
        return go_to(request, reverse("project", args=[project.pk]), "Saved the settings, and checked the files")
    context = {"project": project, "form": form, "environment_files": Inspection.of(project).environment_files}
    return render(request, "projects/settings.html", context)


@requires(InProject.ADMIN)
def edit_connection(request: SignedInRequest, project_id: int) -> HttpResponse:
    project, name = request.rights.get(Project, pk=project_id), request.GET.get("name", "")
    stored = ProjectSettings.of(project)
    supplied, own = stored.connections, Inspection.of(project).connections
    if request.method == "POST":
        form = ConnectionForm(request.POST)
        given, version = validated(form)["name"], form.cleaned_data["version"]
        connection = form.connection(opened_as=name)
        if given != name and given in own | supplied:
            password = "Its password stays." if connection.password == MASK else "Its password is replaced too."
            confirm(request, f"There is a connection {given} already. Replace it? {password}")
            version = ""
        supplying.save_connection(project, given, connection, by=request.user, version=version)
        return go_to(request, reverse("project", args=[project.pk]), f"Saved {given}, and checked the files")
    shown = stored_connection(project, name).shown()
    form = ConnectionForm(initial={"name": name, "version": supplying.connection_values(stored, name).version, **shown})
    form.fields["name"].widget.attrs["readonly"] = name in own | supplied
    context = {"project": project, "form": form, "name": name, "is_supplied": name in supplied, "is_own": name in own}
    return render(request, "projects/connection.html", context)


@requires(InProject.ADMIN)
@require_POST
def test_connection(request: SignedInRequest, project_id: int) -> HttpResponse:
    """The one in the form, which is not saved, or else the one that the query names, as jobs use it."""
    project, name, unsaved = request.rights.get(Project, pk=project_id), request.GET.get("name", ""), None
    if "type" in request.POST:
        form = ConnectionForm(request.POST)
        name, unsaved = validated(form)["name"], form.connection(opened_as=name)
    try:
        with room_to_wait():
            outcome = {"version": try_connection(project, name, unsaved)}
    except Refused as refusal:
        outcome = {"failure": str(refusal)}
    return render(request, "projects/tested.html", {"name": name, **outcome})


@requires(InProject.ADMIN)
@require_POST
def delete_connection(request: SignedInRequest, project_id: int) -> HttpResponse:
    project, name = request.rights.get(Project, pk=project_id), request.GET.get("name", "")
    supplying.delete_connection(project, name, by=request.user)
    return go_to(request, reverse("project", args=[project.pk]), f"Deleted {name}")
