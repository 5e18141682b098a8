"""What the frame around every page shows."""

from typing import Any, NamedTuple

from django.http import HttpRequest
from django.urls import reverse
from django.utils.functional import SimpleLazyObject

from jobs.access.rights import rights_of
from jobs.access.roles import InProject, Need
from jobs.models import Project, Role


class Section(NamedTuple):
    title: str
    # Of its URL. The pages at addresses below that one belong to it.
    name: str
    need: Need


SECTIONS = [
    Section("Hop Jobs", "home", InProject.VIEWER),
    Section("Projects", "projects", InProject.VIEWER),
    Section("Lineage", "lineage", InProject.VIEWER),
    Section("Workers", "workers", InProject.VIEWER),
    Section("Scheduled tasks", "tasks", Role.ADMIN),
    Section("Users", "users", Role.ADMIN),
    Section("Audit trail", "audit", Role.ADMIN),
    Section("Settings", "preferences", Role.ADMIN),
]


def frame(request: HttpRequest) -> dict[str, Any]:
    """A context processor. `acts_as` holds in all projects, and `somewhere` in one at least.

    The page of one project gives its own `acts_as`, and `rights.acts_as` still holds in all.
    """
    rights = rights_of(request)
    within = (section for section in reversed(SECTIONS) if request.path.startswith(reverse(section.name)))
    return {
        "current_section": None if request.path.startswith(reverse("account")) else next(within, None),
        "sections": [section for section in SECTIONS if rights.meets(section.need)],
        "acts_as": rights.acts_as(),
        "somewhere": rights.acts_somewhere_as(),
        "rights": rights,
        # Asked only by the templates that name a file's project.
        "several_projects": SimpleLazyObject(lambda: rights.rows(Project).count() > 1),
    }
