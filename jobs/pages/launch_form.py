"""The form for how a file is to be run. launch/options.html shows it."""

import json
from datetime import datetime
from typing import Any

from django import forms
from django.conf import settings

from jobs.access.rights import Rights
from jobs.errors import Refused
from jobs.models import LOG_LEVELS, DefinitionFile, Inspection, Job, Kind
from jobs.models.masked_values import masked, unmasked
from jobs.pages.widgets import FurtherFields, PairsField
from jobs.projects.run_configurations import values_that_run
from jobs.queue.pools import pools_seen
from jobs.schedules.dates import launch_date

_FURTHER = ("time_limit_seconds", "memory_limit_mb", "retries", "retry_delay_seconds", "priority", "retries_continue")


class LaunchOptionsForm(FurtherFields, forms.ModelForm):
    """For another model that has LaunchOptions, subclass it and its Meta."""

    further: tuple[str, ...] = _FURTHER
    parameters = PairsField(
        required=False, help_text="One that you leave or empty takes the variable of its name, or else its default."
    )
    run_configuration = forms.CharField(required=False, max_length=200, widget=forms.Select)
    log_level = forms.ChoiceField(choices=[(level, level) for level in LOG_LEVELS])
    pools = forms.MultipleChoiceField(
        required=False, widget=forms.CheckboxSelectMultiple, help_text="It waits for a slot of each."
    )

    class Meta:
        model: type[Any] = Job
        fields = ["parameters", "run_configuration", "log_level", "pools", *_FURTHER]
        labels = {
            "time_limit_seconds": "Time limit (s)",
            "memory_limit_mb": "Memory limit (MB)",
            "retry_delay_seconds": "Retry delay (s)",
        }
        help_texts = {"retries": "After a failure.", "retries_continue": "From the action that failed."}
        widgets = {
            name: forms.NumberInput({"placeholder": "None"}) for name in ("time_limit_seconds", "memory_limit_mb")
        }

    def __init__(self, *args: Any, file: DefinitionFile, rights: Rights, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.file = file
        if file.kind != Kind.WORKFLOW:
            del self.fields["retries_continue"]
        self._inspection = Inspection.of(file.project) if file.parameters else Inspection()
        names = [*file.project.run_configurations.get(file.kind, []), self.instance.run_configuration]
        self._run_configurations = [name for name in dict.fromkeys(names) if name]
        self.fields["run_configuration"].widget.choices = [(name, name) for name in self._run_configurations]
        self.pool_names = list(dict.fromkeys([*self.instance.pools, *map(str, pools_seen(rights))]))
        self.fields["pools"].choices = [(name, name) for name in self.pool_names]  # type: ignore[attr-defined]
        self.initial["log_level"] = self.instance.log_level or settings.JOB_LOG_LEVEL
        chosen = self.instance.run_configuration or next(iter(self._run_configurations), "")
        self.initial["parameters"] = masked(self._stored_parameters() | self._unless_given(chosen))

    def clean_parameters(self) -> dict[str, str]:
        """A masked secret stays as it was. A value that would run anyway is not sent, so it follows the project."""
        anyway = self._unless_given(self.data.get(self.add_prefix("run_configuration"), ""))
        try:
            given = unmasked(self.cleaned_data["parameters"], self.instance.parameters | anyway, field="parameters")
        except Refused as refusal:
            raise forms.ValidationError(str(refusal)) from None
        return {name: text for name, text in given.items() if text != anyway.get(name)}

    def parameter_rows(self) -> list[tuple[str, str, str]]:
        descriptions = {parameter["name"]: parameter["description"] for parameter in self.file.parameters}
        return [(name, text, descriptions.get(name, "")) for name, text in self["parameters"].value()]

    def values_by_run_configuration(self) -> str:
        """For static/js/parameters.js."""
        return json.dumps({name: list(masked(self._unless_given(name)).items()) for name in self._run_configurations})

    def _stored_parameters(self) -> dict[str, str]:
        """The declared ones first, in the file's order."""
        return {parameter["name"]: "" for parameter in self.file.parameters} | self.instance.parameters

    def _unless_given(self, run_configuration: str) -> dict[str, str]:
        values = values_that_run(self.file, self._inspection, run_configuration)
        return {name: text for name, text in values.items() if not self.instance.parameters.get(name)}


class LaunchForm(LaunchOptionsForm):
    """For a launch by hand, which may be for another date."""

    further = (*_FURTHER, "due_at")
    due_at = forms.CharField(
        label="Date", required=False, widget=forms.TextInput({"placeholder": "Now, or 2027-01-31"})
    )

    def clean_due_at(self) -> datetime | None:
        return launch_date(text) if (text := self.cleaned_data["due_at"]) else None
