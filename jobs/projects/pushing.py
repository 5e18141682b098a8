"""Pushes a developer's commit, with no more rights than the project itself has."""

from pathlib import Path

from jobs import limits
from jobs.errors import Refused
from jobs.models import ProjectSettings, Repository
from jobs.process.specification import Specification
from jobs.projects.addresses import read_address
from jobs.projects.confining import confinement_of
from jobs.projects.git import Remote
from jobs.projects.inspection import ask
from jobs.projects.references import local_path


def push(repository: Repository, remote: Remote, clone: Path, branch: str) -> None:
    """The clone's HEAD, and never by force. Run no git in the clone afterwards: a hook may have changed it."""
    address = read_address(repository.url)
    arguments = ["--quiet", "--", address.url, f"HEAD:refs/heads/{branch}"]
    needed = {"ssh": "ssh_key", "http": "token", "https": "token"}.get(address.scheme)
    if needed and not getattr(repository, needed):
        lack = "SSH key" if needed == "ssh_key" else "access token"
        raise Refused(f"The project has no {lack} of its own. An admin can give it one that may write")
    if address.scheme != "file":
        remote.push(clone, arguments)
        return
    # A repository on this machine runs its hooks in our process, and the project's jobs may have written them.
    supplied = ProjectSettings.of(repository.project)
    supplied.writable_paths = [local_path(address)]
    specification = Specification(clone, confinement=confinement_of(supplied, clone))
    if failure := ask(specification, "push", arguments, "The push", limits.GIT_FETCH_SECONDS, program="pusher"):
        raise remote.refusal(failure)
