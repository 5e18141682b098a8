"""What a project's hopcontrol.yaml declares is changed there alone."""

from dataclasses import dataclass

from django.contrib.auth.models import User

from jobs.errors import WrongState
from jobs.models import Project


@dataclass(frozen=True)
class ConfigurationFile:
    """Stands in a user's place in what it changes, and so in the audit trail."""

    project: Project
    # Empty in a served folder.
    commit: str = ""

    def __str__(self) -> str:
        return f"hopcontrol.yaml of {self.project.name[:100]}" + (f" at {self.commit[:10]}" if self.commit else "")


Author = User | ConfigurationFile


def refuse_if_managed(subject: str, manager: Project | None, by: Author | str) -> None:
    if manager and not (isinstance(by, ConfigurationFile) and by.project == manager):
        raise WrongState(f"{subject} is managed in hopcontrol.yaml of the project '{manager}'. Change it there")
