"""The settings of a project that reach beyond it. An admin of that project alone may not change them."""

import posixpath

from django.contrib.auth.models import User

from engine.definitions.hop_config import java_options
from engine.definitions.variables import Variables
from jobs.access.rights import Rights
from jobs.errors import Forbidden
from jobs.models import Project, ProjectSettings, Repository, Role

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
    resolve = Variables(java_options() | settings.variables | settings.secrets).resolve
    resolved = (posixpath.normpath(resolve(path)) for path in (settings.environment_files if paths is None else paths))
    return {path for path in resolved if path.startswith(("/", "../"))}


def refuse_other_outer_files(before: set[str], after: set[str], *, by: User) -> None:
    if added := after - before:
        _require_service_admin(by, f"choose {min(added)}, which is outside the project", "environment_files")


def _require_service_admin(by: User | str, deed: str, field: str) -> None:
    if isinstance(by, User) and not Rights.of(by).has(Role.ADMIN):
        raise Forbidden(f"Only an admin of the service can {deed}", field=field)
