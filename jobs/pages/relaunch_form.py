"""The form that corrects a job's parameters before it is relaunched."""

from contextlib import suppress
from typing import Any

from django import forms

from jobs.errors import Refused
from jobs.models import Job
from jobs.pages.widgets import PairsField
from jobs.projects.catalog import find_file


class RelaunchForm(forms.Form):
    parameters = PairsField(
        required=False,
        help_text="A masked one keeps its value. An empty one takes the variable of its name, or else its default.",
    )
    latest = forms.BooleanField(required=False, label="On the latest commit")

    def __init__(self, *args: Any, job: Job) -> None:
        super().__init__(*args)
        self._job = job

    def clean_parameters(self) -> dict[str, str | None]:
        """What is laid over the job's own. None is for a row that was removed."""
        stored, given = self._job.parameters, self.cleaned_data["parameters"]
        return dict.fromkeys(stored) | {name: text for name, text in given.items() if text or name in stored}

    def parameter_rows(self) -> list[tuple[str, str, str]]:
        """The declared ones first, in the file's order."""
        job, descriptions = self._job, {}
        with suppress(Refused):
            declared = find_file(source, job.file).parameters if (source := job.source) else []
            descriptions = {parameter["name"]: parameter["description"] for parameter in declared}
        values = dict.fromkeys(descriptions, "") | job.shown_parameters
        return [(name, text, descriptions.get(name, "")) for name, text in values.items()]
