"""What the frame around every page shows."""

from typing import Any, NamedTuple

from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest
from django.urls import reverse
from django.utils.functional import SimpleLazyObject

from jobs.access.roles import has_role, role_of
from jobs.models import Project, Role


class Section(NamedTuple):
    title: str
    # Of its URL. The pages at addresses below that one belong to it.
    name: str
    role: Role


SECTIONS = [
    Section("Hop Jobs", "home", Role.VIEWER),
    Section("Projects", "projects", Role.VIEWER),
    Section("Lineage", "lineage", Role.VIEWER),
    Section("Workers", "workers", Role.VIEWER),
    Section("Scheduled tasks", "tasks", Role.ADMIN),
    Section("Users", "users", Role.ADMIN),
    Section("Audit trail", "audit", Role.ADMIN),
    Section("Settings", "preferences", Role.ADMIN),
]


def frame(request: HttpRequest) -> dict[str, Any]:
    """A context processor. A template offers a control with `{% if acts_as.operator %}`."""
    user = getattr(request, "user", None) or AnonymousUser()
    within = (section for section in reversed(SECTIONS) if request.path.startswith(reverse(section.name)))
    return {
        "current_section": None if request.path.startswith(reverse("account")) else next(within, None),
        "sections": [section for section in SECTIONS if has_role(user, section.role)],
        "role": role_of(user),
        "acts_as": {role.value: has_role(user, role) for role in Role},
        # Asked only by the templates that name a file's project.
        "several_projects": SimpleLazyObject(lambda: Project.objects.count() > 1),
    }
