"""Whether this worker confines its jobs in full, and whether it may run them if not."""

import os
from contextlib import suppress
from pathlib import Path

from django.contrib.auth.models import User

from jobs.confinement.entering import means_here
from jobs.models import Preferences, Project, ProjectSettings, Reach
from jobs.projects.confining import git_folder, intended_confinement

NOT_ACCEPTED = "It cannot confine jobs in full, and no admin has accepted that on the Workers page"
# The versions of Landlock from which on it does that.
_GUARDS_TRUNCATING, _SCOPES_SIGNALS = 3, 6


def confinement_gaps() -> str:
    """What its jobs can do that they should not. Empty if there is nothing."""
    means = means_here()
    if not means.landlock:
        return "Jobs are not confined: this machine has no Landlock, which takes Linux 5.19 or later with it turned on."
    gaps = []
    if means.landlock < _SCOPES_SIGNALS:
        gaps.append("Jobs can signal other processes, and so end them: that takes Linux 6.12 or later to prevent.")
    if means.landlock < _GUARDS_TRUNCATING and not means.mounts:
        gaps.append("They can also empty a closed file, such as the database.")
    if not means.mounts and any(map(_holds_what_is_guarded, Project.objects.exclude(folder=""))):
        gaps.append(
            "A served folder holds the data folder, the installation, credentials or another project, which its jobs "
            "can therefore change. Move them apart, or let the service use user namespaces."
        )
    return " ".join(gaps)


def awaits_acceptance(gaps: str) -> bool:
    return bool(gaps) and _has_several_users() and not Preferences.load().accepts_unconfined_jobs


def reserve_credentials() -> None:
    """What is not there cannot be closed, and a sync would obey the settings that a job had made in its place."""
    if _has_several_users():
        with suppress(OSError):
            (Path.home() / ".ssh").mkdir(0o700, exist_ok=True)
            git_folder().mkdir(parents=True, exist_ok=True)
            (Path.home() / ".gitconfig").touch(exist_ok=False)


def _holds_what_is_guarded(project: Project) -> bool:
    supplied = ProjectSettings.of(project)
    obstacle = intended_confinement(supplied, project.home).obstacle_in(os.path.realpath(project.home))
    return bool(obstacle) and supplied.confinement != Reach.OFF


def _has_several_users() -> bool:
    return User.objects.filter(is_active=True)[1:2].exists()
