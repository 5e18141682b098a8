"""What would reach beyond a project, which is why its own admin and its files may not do it."""

import posixpath

from django.contrib.auth.models import User

from engine.definitions.variables import Variables
from jobs.access.links import may_inherit
from jobs.access.rights import Rights
from jobs.errors import Forbidden, Refused
from jobs.models import Project, ProjectSettings, Repository, Role
from jobs.projects.addresses import Address, read_address
from jobs.projects.job_environment import supplied_variables
from jobs.projects.references import place_of

# A URL or a folder could be another team's, and other projects name their parent by its name.
KEPT_FOR_THE_SERVICE = ("name", "url", "folder")
# Without one, git signs in with the credentials of the service's own user.
_CREDENTIALS = ("token", "ssh_key")


def refuse_to_rename(project: Project, name: str, *, by: User | str) -> None:
    if name != project.name:
        _require_service_admin(by, "rename a project", "name")


def refuse_to_redirect(stored: Repository, changed: Repository, *, by: User | str) -> None:
    for name in ("url", "folder"):
        if getattr(changed, name) != getattr(stored, name):
            _require_service_admin(by, "change where a project's files come from", name)
    for name in _CREDENTIALS:
        if getattr(stored, name) and not getattr(changed, name):
            _require_service_admin(by, "remove a repository's credentials. You can replace them", name)


def outer_files(settings: ProjectSettings, paths: list[str] | None = None) -> set[str]:
    """Those of its environment files, or of the paths, that lie outside the project once its variables are put in."""
    resolve = Variables(supplied_variables(settings) | settings.secrets).resolve
    resolved = (posixpath.normpath(resolve(path)) for path in (settings.environment_files if paths is None else paths))
    return {path for path in resolved if path.startswith(("/", "../"))}


def refuse_other_outer_files(before: set[str], after: set[str], *, by: User) -> None:
    if added := after - before:
        _require_service_admin(by, f"choose {min(added)}, which is outside the project", "environment_files")


def refuse_others_repository(repository: Repository, referred: Address) -> None:
    """For a submodule. What a sync signs in with, such as the service's own SSH key, may open every team's."""
    place = place_of(referred)
    if not repository.project_id or place == place_of(read_address(repository.url)):
        return
    sources = [(each.project, each.url) for each in Repository.objects.select_related("project")]
    sources += [(each, each.folder) for each in Project.objects.exclude(folder="")]
    owners = [project for project, url in sources if place_of(read_address(url)) == place]
    if owners and not any(may_inherit(repository.project, owner) for owner in owners):
        raise Refused("Not all who have a role in this project may use that repository")


def _require_service_admin(by: User | str, deed: str, field: str) -> None:
    if isinstance(by, User) and not Rights.of(by).has(Role.ADMIN):
        raise Forbidden(f"Only an admin of the service can {deed}", field=field)
