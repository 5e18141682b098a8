"""The form for how a file is to be run. launch/options.html shows it."""

from typing import Any

from django import forms
from django.conf import settings

from jobs.errors import Refused
from jobs.masked_values import masked, unmasked
from jobs.models import LOG_LEVELS, DefinitionFile, Job
from jobs.pages.widgets import FurtherFields, PairsField

_FURTHER = ("time_limit_seconds", "memory_limit_mb", "retries", "retry_delay_seconds", "priority")


class LaunchOptionsForm(FurtherFields, forms.ModelForm):
    """For another model that has LaunchOptions, subclass it and its Meta."""

    further = _FURTHER
    parameters = PairsField(required=False, help_text="A project variable overrides a default that you leave.")
    run_configuration = forms.CharField(required=False, max_length=200, widget=forms.Select)
    log_level = forms.ChoiceField(choices=[(level, level) for level in LOG_LEVELS])

    class Meta:
        model: type[Any] = Job
        fields = ["parameters", "run_configuration", "log_level", *_FURTHER]
        labels = {
            "time_limit_seconds": "Time limit (s)",
            "memory_limit_mb": "Memory limit (MB)",
            "retry_delay_seconds": "Retry delay (s)",
        }
        help_texts = {"retries": "After a failure."}
        widgets = {
            name: forms.NumberInput({"placeholder": "None"}) for name in ("time_limit_seconds", "memory_limit_mb")
        }

    def __init__(self, *args: Any, file: DefinitionFile, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.file = file
        names = [*file.project.run_configurations.get(file.kind, []), self.instance.run_configuration]
        self.fields["run_configuration"].widget.choices = [(name, name) for name in dict.fromkeys(names) if name]
        self.initial["log_level"] = self.instance.log_level or settings.JOB_LOG_LEVEL
        declared = {parameter["name"]: parameter["default"] for parameter in file.parameters}
        self._defaults = {name: text for name, text in declared.items() if name not in self.instance.parameters}
        self._starting_values = declared | self.instance.parameters
        self.initial["parameters"] = masked(self._starting_values)

    def clean_parameters(self) -> dict[str, str]:
        """A masked secret stays as it was. An untouched default is not sent, or it would outrank a variable."""
        try:
            given = unmasked(self.cleaned_data["parameters"], self._starting_values, field="parameters")
        except Refused as refusal:
            raise forms.ValidationError(str(refusal)) from None
        return {name: text for name, text in given.items() if text != self._defaults.get(name)}

    def parameter_rows(self) -> list[tuple[str, str, str]]:
        descriptions = {parameter["name"]: parameter["description"] for parameter in self.file.parameters}
        return [(name, text, descriptions.get(name, "")) for name, text in self["parameters"].value()]
