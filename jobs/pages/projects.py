"""The list of projects, a project's own page, and its repository."""

from collections import Counter
from functools import partial
from typing import Any

from django import forms
from django.conf import settings
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from engine.masking import MASK
from jobs.access import groups, users
from jobs.access.guards import SignedInRequest, requires
from jobs.access.roles import InProject
from jobs.drafts.opening import unsaved_drafts
from jobs.errors import WrongState
from jobs.housekeeping.project_deletion import delete_project
from jobs.models import Inspection, Project, ProjectSettings, Repository, Role, Schedule
from jobs.pages.file_list import project_files_context
from jobs.pages.replies import confirm, done, from_htmx, go_to, validated
from jobs.pages.widgets import FurtherFields, version_field
from jobs.process.connections import Connection, database_types
from jobs.projects import repositories, syncing
from jobs.projects.broken_schedules import broken_schedules, problems_of
from jobs.projects.reach import KEPT_FOR_THE_SERVICE
from jobs.projects.supplying import shown_settings
from jobs.queue.endings import room_to_wait

_OBSTACLES_SHOWN = 50
_SCHEDULES_SHOWN = 10
_PLAIN = {"autocomplete": "off", "spellcheck": "false"}
_FURTHER = ("username", "host_keys", "sync_seconds")


class RepositoryForm(FurtherFields, forms.ModelForm):
    """Only its fields come from the model. jobs.projects.repositories saves them."""

    further = _FURTHER
    name = forms.CharField(max_length=200, required=False, help_text="Empty takes the repository's.")
    version = version_field()

    class Meta:
        model = Repository
        fields = ["url", "branch", "folder", "name", "token", "ssh_key", *_FURTHER]
        labels = {
            "url": "Git URL",
            "token": "Access token",
            "ssh_key": "SSH key",
            "username": "User name",
            "host_keys": "SSH host keys",
            "sync_seconds": "Sync every (s)",
        }
        help_texts = {"folder": "Inside the repository. If empty, the first sync looks for project-config.json."}
        widgets = {
            "url": forms.TextInput({"placeholder": "https://git.example.com/team/etl.git", **_PLAIN}),
            "token": forms.PasswordInput({"autocomplete": "new-password"}, render_value=True),
            "ssh_key": forms.Textarea({"rows": 3, **_PLAIN}),
            "host_keys": forms.Textarea({"rows": 2, **_PLAIN}),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name in ("token", "ssh_key"):
            self.initial[name] = getattr(self.instance, name) and MASK


@requires(InProject.VIEWER)
@require_safe
def project_list(request: SignedInRequest) -> HttpResponse:
    rights = request.rights
    projects = (
        rights.rows(Project)
        .select_related("repository", "configuration")
        .annotate(file_count=Count("files"), runnable_count=Count("files", filter=Q(files__problems=[])))
    )
    broken = Counter(each.project_id for each in broken_schedules(rights.rows(Schedule).filter(enabled=True)))
    failures = dict(rights.rows(Inspection).values_list("project", "failure"))
    rows = [(project, failures.get(project.pk), broken[project.pk]) for project in projects.order_by("name")]
    return render(request, "projects/list.html", {"projects": rows})


@requires(InProject.VIEWER)
@require_safe
def project_page(request: SignedInRequest, project_id: int) -> HttpResponse:
    project = request.rights.get(Project.objects.select_related("repository", "configuration"), pk=project_id)
    supplied, inspection = ProjectSettings.of(project), Inspection.of(project)
    obstacles, broken = inspection.obstacles, broken_schedules(project.schedules.filter(enabled=True))
    context = {
        "project": project,
        "acts_as": request.rights.acts_as(project),
        "offers_access": lambda: users.all_users().count() > 1 or groups.all_groups().exists(),
        "commit": project.commits.defer("entries").filter(hash=project.commit).first(),
        "checked": bool(inspection.fingerprint),
        "failure": inspection.failure,
        "schedule_count": project.schedules.count(),
        "managed_count": project.schedules.filter(declared__isnull=False).count(),
        "broken": len(broken),
        "broken_schedules": list(broken.items())[:_SCHEDULES_SHOWN],
        "more_broken": max(len(broken) - _SCHEDULES_SHOWN, 0),
        "file_count": project.files.count(),
        "runnable_count": project.files.filter(problems=[]).count(),
        "obstacles": obstacles[:_OBSTACLES_SHOWN],
        "more_obstacles": len(obstacles[_OBSTACLES_SHOWN:]),
        "settings": shown_settings(supplied),
        "confinement": supplied.confinement,
        "environment_files": inspection.environment_files,
        "connections": [
            (
                name,
                database_types().get(fields["type"], fields["type"]),
                Connection(**fields),
                name in supplied.connections,
            )
            for name, fields in sorted((inspection.connections | supplied.connections).items())
        ],
    }
    if from_htmx(request):
        return render(request, "projects/live.html", context)
    if request.rights.has(Role.DEVELOPER, project):
        context["drafts"] = unsaved_drafts(request.user).filter(project=project)
    return render(request, "projects/page.html", context | project_files_context(project, request.GET))


@requires(Role.ADMIN)
def add_project(request: SignedInRequest) -> HttpResponse:
    if request.method != "POST":
        return render(request, "projects/repository.html", {"form": RepositoryForm()})
    fields = validated(RepositoryForm(request.POST))
    del fields["version"]
    with room_to_wait():
        project = repositories.add_project(by=request.user, **fields)
        return _after_sync(request, project, f"Added {project}")


@requires(InProject.ADMIN)
def edit_repository(request: SignedInRequest, project_id: int) -> HttpResponse:
    repository = request.rights.get(Repository, project=project_id)
    project = repository.project
    if request.method != "POST":
        initial = {"name": project.name, "version": repositories.project_values(project, repository).version}
        form = RepositoryForm(instance=repository, initial=initial)
        for name in () if request.rights.has(Role.ADMIN) else KEPT_FOR_THE_SERVICE:
            form.fields[name].widget.attrs["readonly"] = True
            form.fields[name].help_text = "An admin of the service can change it."
        return render(request, "projects/repository.html", {"project": project, "form": form})
    with room_to_wait():
        repositories.change_project(project, by=request.user, **validated(RepositoryForm(request.POST)))
        return _after_sync(request, project, f"Saved {project}")


@requires(InProject.OPERATOR)
@require_POST
def sync(request: SignedInRequest, project_id: int) -> HttpResponse:
    project = request.rights.get(Project, pk=project_id)
    with room_to_wait():
        syncing.sync_now(project, by=request.user)
    notice = f"{project} is at commit {project.commit[:10]}" if project.commit else f"Checked the files of {project}"
    if problems := problems_of(project):
        more = f" (and {len(problems) - 1:,} more)" if len(problems) > 1 else ""
        raise WrongState(f"{notice}. {problems[0]}{more}")
    return done(notice)


@requires(InProject.ADMIN)
def webhook(request: SignedInRequest, project_id: int) -> HttpResponse:
    project = request.rights.get(Repository, project=project_id).project
    if request.method == "POST":
        secret = repositories.renew_webhook_secret(project, by=request.user, version=request.POST.get("version", ""))
        return render(request, "projects/webhook_secret.html", {"project": project, "secret": secret})
    path = reverse("project-push", args=[project.pk])
    context = {
        "project": project,
        "url": settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path),
        "is_on": bool(project.repository.webhook_secret),
        "version": repositories.project_values(project, project.repository).version,
    }
    return render(request, "projects/webhook.html", context)


@requires(InProject.ADMIN)
@require_POST
def turn_webhook_off(request: SignedInRequest, project_id: int) -> HttpResponse:
    project = request.rights.get(Repository, project=project_id).project
    repositories.change_project(project, webhook_secret="", by=request.user, version=request.POST.get("version", ""))
    return go_to(request, reverse("project", args=[project.pk]), "Turned the webhook off")


@requires(Role.ADMIN)
@require_POST
def delete(request: SignedInRequest, project_id: int) -> HttpResponse:
    project = request.rights.get(Project, pk=project_id)
    delete_project(project, by=request.user, ask=partial(confirm, request))
    return go_to(request, reverse("projects"), f"Deleted {project}. Its home is still at {project.home}")


def _after_sync(request: SignedInRequest, project: Project, notice: str) -> HttpResponse:
    """The project's page says why a sync failed."""
    failure = syncing.sync(project)
    return go_to(request, reverse("project", args=[project.pk]), "" if failure else notice)
