"""A draft's fields and problems, which the inspector tells as it does for a file in service."""

import re
from dataclasses import replace

from engine.errors import HopError
from jobs.errors import Refused
from jobs.models import Draft, Inspection, ProjectSettings
from jobs.process.specification import Specification
from jobs.projects.commits import find_commit
from jobs.projects.file_details import Facts, inspected, place_of, remembered
from jobs.projects.specifying import specify_files

_POSITION = re.compile(rb"<([xy]loc)>-?\d+</\1>")
_FINDINGS = ("problems", "warnings")


def specify_draft(draft: Draft) -> Specification:
    """The project's files in service, with the draft as what runs."""
    project = draft.project
    commit = find_commit(project, project.commit) if project.commit else None
    specification = specify_files(project, commit, ProjectSettings.of(project))
    return replace(specification, file=draft.path, definition=bytes(draft.content))


class DraftDetails:
    """It has no steps if it cannot be checked, and `failure` then says why. It may take a second or more."""

    def __init__(self, draft: Draft, *, asks_databases: bool = False) -> None:
        told: Facts = {}
        try:
            specification = specify_draft(draft)
            # So that what is remembered still serves after a move.
            specification.definition = _POSITION.sub(b"", specification.definition)
            if asks_databases:
                told = inspected(specification, "with databases")
            else:
                told = remembered(specification, "checked", Inspection.of(draft.project))
            self.failure = ""
        except (HopError, Refused) as error:
            self.failure = str(error)
        places = {step["name"]: place_of(draft.kind, step["name"]) for step in told.get("steps", ())}
        self.steps: list[Facts] = [
            step | {sort: _after(places[step["name"]], told.get(sort, [])) for sort in _FINDINGS}
            for step in told.get("steps", ())
        ]
        # Those that are about no one step.
        self.problems, self.warnings = (
            [text for text in told.get(sort, ()) if not text.startswith(tuple(places.values()))] for sort in _FINDINGS
        )


def _after(place: str, findings: list[str]) -> list[str]:
    return [text.removeprefix(place) for text in findings if text.startswith(place)]
