"""The list of projects, a project's own page, and its repository."""

from typing import Any

from django import forms
from django.conf import settings
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from engine.masking import MASK
from jobs.access.guards import SignedInRequest, requires
from jobs.models import Inspection, Project, ProjectSettings, Repository, Role
from jobs.pages.replies import done, from_htmx, go_to, validated
from jobs.pages.widgets import FurtherFields, version_field
from jobs.projects import repositories, syncing
from jobs.projects.connections import DATABASE_TYPES, Connection
from jobs.projects.obstacles import find_obstacles
from jobs.projects.supplying import shown_settings
from jobs.queue.endings import room_to_wait

_OBSTACLES_SHOWN = 50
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


@requires(Role.VIEWER)
@require_safe
def project_list(request: SignedInRequest) -> HttpResponse:
    projects = Project.objects.select_related("repository").annotate(
        file_count=Count("files"), runnable_count=Count("files", filter=Q(files__problems=[]))
    )
    return render(request, "projects/list.html", {"projects": projects.order_by("name")})


@requires(Role.VIEWER)
@require_safe
def project_page(request: SignedInRequest, project_id: int) -> HttpResponse:
    project = get_object_or_404(Project.objects.select_related("repository"), pk=project_id)
    supplied, inspection = ProjectSettings.of(project), Inspection.of(project)
    obstacles = find_obstacles(project)
    context = {
        "project": project,
        "commit": project.commits.defer("entries").filter(hash=project.commit).first(),
        "checked": bool(inspection.fingerprint),
        "file_count": project.files.count(),
        "runnable_count": project.files.filter(problems=[]).count(),
        "obstacles": obstacles[:_OBSTACLES_SHOWN],
        "more_obstacles": len(obstacles[_OBSTACLES_SHOWN:]),
        "settings": shown_settings(supplied),
        "environment_files": inspection.environment_files,
        "connections": [
            (
                name,
                DATABASE_TYPES.get(fields["type"], fields["type"]),
                Connection(**fields),
                name in supplied.connections,
            )
            for name, fields in sorted((inspection.connections | supplied.connections).items())
        ],
    }
    return render(request, "projects/live.html" if from_htmx(request) else "projects/page.html", context)


@requires(Role.ADMIN)
def add_project(request: SignedInRequest) -> HttpResponse:
    if request.method != "POST":
        return render(request, "projects/repository.html", {"form": RepositoryForm()})
    fields = validated(RepositoryForm(request.POST))
    del fields["version"]
    with room_to_wait():
        project = repositories.add_project(by=request.user, **fields)
        return _after_sync(request, project, f"Added {project}")


@requires(Role.ADMIN)
def edit_repository(request: SignedInRequest, project_id: int) -> HttpResponse:
    repository = get_object_or_404(Repository, project=project_id)
    project = repository.project
    if request.method != "POST":
        initial = {"name": project.name, "version": repositories.project_values(project, repository).version}
        form = RepositoryForm(instance=repository, initial=initial)
        return render(request, "projects/repository.html", {"project": project, "form": form})
    with room_to_wait():
        repositories.change_project(project, by=request.user, **validated(RepositoryForm(request.POST)))
        return _after_sync(request, project, f"Saved {project}")


@requires(Role.OPERATOR)
@require_POST
def sync(request: SignedInRequest, project_id: int) -> HttpResponse:
    project = get_object_or_404(Project, pk=project_id)
    with room_to_wait():
        syncing.sync_now(project, by=request.user)
    notice = f"{project} is at commit {project.commit[:10]}" if project.commit else f"Checked the files of {project}"
    return done(notice)


@requires(Role.ADMIN)
def webhook(request: SignedInRequest, project_id: int) -> HttpResponse:
    project = get_object_or_404(Repository, project=project_id).project
    path = reverse("project-push", args=[project.pk])
    context = {
        "project": project,
        "url": settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path),
    }
    if request.method == "POST":
        context["secret"] = repositories.renew_webhook_secret(project, by=request.user)
    return render(request, "projects/webhook.html", context)


@requires(Role.ADMIN)
@require_POST
def delete(request: SignedInRequest, project_id: int) -> HttpResponse:
    project = get_object_or_404(Project, pk=project_id)
    repositories.delete_project(project, by=request.user)
    return go_to(request, reverse("projects"), f"Deleted {project}. Its home is still at {project.home}")


def _after_sync(request: SignedInRequest, project: Project, notice: str) -> HttpResponse:
    """The project's page says why a sync failed."""
    failure = syncing.sync(project)
    return go_to(request, reverse("project", args=[project.pk]), "" if failure else notice)
