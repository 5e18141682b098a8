"""The forms for what every step has, for a note, and for the file itself. Importing this loads the engine."""

import hashlib
from pathlib import PurePosixPath
from typing import Any, ClassVar

from django import forms
from django.http import QueryDict

from engine.definitions.document import Parameter
from engine.definitions.option_writing import text_of
from engine.definitions.options import is_yes
from engine.definitions.parsing import Definition
from engine.definitions.pipeline import ErrorHandling, PipelineDefinition, TransformStep
from engine.definitions.variables import names_in
from engine.editing import hops
from engine.editing.graph import find_hop, find_step, step_named
from engine.editing.kinds import ERROR, can_handle_errors, handling_of
from engine.editing.log_settings import LEVEL_KEYS, clear_log_settings, log_settings_of, set_log_settings
from engine.editing.steps import note_at
from engine.masking import Mask
from engine.runtime.log import LogLevel
from engine.runtime.wiring import MAX_COPIES
from jobs.drafts.hiding import hidden_value, restored
from jobs.errors import Refused, WrongState
from jobs.pages.replies import validated


def _line(label: str, **more: Any) -> forms.CharField:
    return forms.CharField(label=label, **{"required": False, "strip": False, **more})


def _text(label: str, rows: int = 5) -> forms.CharField:
    return _line(label, widget=forms.Textarea({"rows": rows}))


def _tick(label: str) -> forms.BooleanField:
    return forms.BooleanField(label=label, required=False)


def _count(label: str, least: int = 0, most: int = 2**31 - 1, help_text: str = "") -> forms.CharField:
    def validate(text: str) -> None:
        is_count = text.isascii() and text.isdecimal() and len(text) < 20 and least <= int(text) <= most
        if not (is_count or list(names_in(text))):
            raise forms.ValidationError(f"Give a whole number from {least} to {most:,}, or a variable.")

    return _line(label, strip=True, validators=[validate], help_text=help_text)


class Settings(forms.Form):
    """Its fields are attributes of its `subject`. Only those that the user has changed are written."""

    title: ClassVar[str]

    def __init__(self, definition: Definition, about: str, data: QueryDict | None = None) -> None:
        super().__init__(data, auto_id="general-%s")
        self.definition, self.about = definition, about
        self.subject = self.find()
        self.stored = self.read()
        self.initial = {name: self.shown(value) for name, value in self.stored.items()}

    def find(self) -> Any:
        return step_named(self.definition, self.about)

    def read(self) -> dict[str, Any]:
        return {name: getattr(self.subject, name) for name in self.fields}

    def write(self, changes: dict[str, Any]) -> None:
        for name, value in changes.items():
            setattr(self.subject, name, value)

    def shown(self, value: Any) -> Any:
        return Mask().written(value) if isinstance(value, str) else value

    @property
    def seen(self) -> str:
        """The draft's version will not do, as the canvas may be used while the form is open."""
        return hashlib.sha256(repr(self.initial).encode()).hexdigest()

    def apply(self) -> None:
        if self.data.get("seen") != self.seen:
            raise WrongState("These settings have changed since the form was opened. Open it again")
        changes = {}
        for name, value in validated(self).items():
            if isinstance(value, str):
                value = _typed(value, self.initial[name], self.stored[name], name)
            if value != self.stored[name]:
                changes[name] = value
        if changes:
            self.write(changes)

    def transform(self) -> TransformStep:
        if not isinstance(step := step_named(self.definition, self.about), TransformStep):
            raise Refused("Only a pipeline's transforms have these settings")
        return step


def _typed(text: str, shown: str, stored: str, field: str) -> str:
    """A browser sends line breaks as CR LF, and drops them from a one-line field."""
    text, lines = text.replace("\r\n", "\n"), shown.replace("\r\n", "\n").replace("\r", "\n")
    return stored if text in (lines, lines.replace("\n", "")) else restored(text, shown, stored, field)


class Description(Settings):
    title = "Description"
    description = _text("Description")


class Copies(Settings):
    title = "Copies"
    copies = _count("Number of copies", 1, MAX_COPIES, "They run at the same time, and share the rows.")

    def find(self) -> TransformStep:
        return self.transform()


class Partitioning(Settings):
    title = "Partitioning"
    method = forms.ChoiceField()
    schema = _line("Partition schema", widget=forms.TextInput({"list": "partition-schemas"}))
    field = _line("Field to partition on", widget=forms.TextInput({"list": "partition-fields"}))

    def find(self) -> Any:
        partitioning = self.transform().partitioning
        methods = {"none": "None", "ModPartitioner": "Remainder of division", "Mirror": "Mirror to all partitions"}
        self.fields["method"] = forms.ChoiceField(
            label="Partitioning method",
            choices={partitioning.method: partitioning.method or "None", **methods},
            required=False,
        )
        return partitioning

    def write(self, changes: dict[str, Any]) -> None:
        super().write(changes)
        if self.subject.method.lower() in ("", "none"):
            self.subject.schema = self.subject.field = ""
        elif not self.subject.schema:
            raise Refused("Name a partition schema", field="schema")
        elif self.subject.method == "ModPartitioner" and not self.subject.field:
            raise Refused("Name the field to partition on", field="field")


class Errors(Settings):
    title = "Error handling"
    target = forms.ChoiceField()
    enabled = _tick("Enable the error handling")
    count_field = _line(
        "Nr of errors fieldname",
        help_text="With none of the four named, rows get error_row, error_description and error_code.",
    )
    descriptions_field = _line("Error descriptions fieldname")
    fields_field = _line("Error fields fieldname")
    codes_field = _line("Error codes fieldname")
    max_errors = _count("Max nr errors allowed")
    max_percent = _count("Max % errors allowed", most=100)
    min_rows_for_percent = _count("Min nr of rows to read before doing % evaluation")

    def find(self) -> ErrorHandling:
        step = self.transform()
        if not (isinstance(self.definition, PipelineDefinition) and can_handle_errors(self.definition, step)):
            raise Refused(f"'{step.name}' is of a type that has no error handling")
        others = {each.name: each.name for each in self.definition.steps if each is not step}
        self.fields["target"] = forms.ChoiceField(
            label="Target transform", choices={"": "None", **others}, required=False
        )
        if not (handling := handling_of(self.definition, step)):
            handling = ErrorHandling(source=step.name, enabled=False)
        return handling

    def read(self) -> dict[str, Any]:
        hop = find_hop(self.definition, self.about, self.subject.target)
        step = hop and find_step(self.definition, hop.target)
        return super().read() | {"target": step.name if step else "", "enabled": hop.enabled if hop and step else True}

    def write(self, changes: dict[str, Any]) -> None:
        definition, old, values = self.definition, self.stored["target"], self.stored | changes
        if isinstance(definition, PipelineDefinition) and not handling_of(definition, self.transform()):
            definition.error_handling.append(self.subject)
        super().write({name: value for name, value in changes.items() if name not in ("target", "enabled")})
        if old and "target" in changes:
            hops.disconnect(definition, self.about, old)
        if target := values["target"]:
            if not find_hop(definition, self.about, target):
                hops.connect(definition, self.about, target)
            hops.set_kind(definition, self.about, target, ERROR.id)
            hops.enable(definition, self.about, target, values["enabled"])


class Logging(Settings):
    title = "Custom logging"
    log_level = _line("Log level")
    start_row = _count("Start row", 1, help_text="With the level Rowlevel, the first and the last row to log.")
    end_row = _count("End row", 1)
    action_log_level = _line("Log level")
    action_log_result = _tick("Log the result")
    action_log_variables = _tick("Log changed variables")
    action_log_result_rows = _tick("Log the result rows")
    action_log_result_files = _tick("Log the result files")

    def read(self) -> dict[str, Any]:
        settings, key = log_settings_of(self.definition, self.subject.name), LEVEL_KEYS[self.definition.kind]
        is_action = self.definition.kind == "workflow"
        self.fields = {name: field for name, field in self.fields.items() if name.startswith("action") == is_action}
        levels = dict.fromkeys(["", *(level.value for level in LogLevel), settings.get(key, "")])
        self.fields[key].widget = forms.Select(choices=[(level, level or "That of the run") for level in levels])
        # Hop keeps "no row" as -1.
        texts = {name: "" if settings.get(name) in (None, "-1", "0") else settings[name] for name in self.fields}
        ticks = (name for name, field in self.fields.items() if isinstance(field, forms.BooleanField))
        return {**texts, **{name: is_yes(texts[name]) for name in ticks}}

    def write(self, changes: dict[str, Any]) -> None:
        key = LEVEL_KEYS[self.definition.kind]
        if (self.stored | changes)[key]:
            set_log_settings(self.definition, self.subject.name, {name: text_of(changes[name]) for name in changes})
        elif key in changes:
            clear_log_settings(self.definition, self.subject.name)
        else:
            raise Refused("These settings hold only with a log level", field=key)


class NoteText(Settings):
    title = "Note"
    text = _text("Text", rows=12)

    def find(self) -> Any:
        return note_at(self.definition, int(self.about[:9]) if self.about.isdecimal() else -1)


class ParameterRows(forms.Widget):
    """Each row also tells which stored parameter it shows, if any."""

    def value_from_datadict(self, data: Any, files: Any, name: str) -> list[tuple[str, ...]]:
        columns = (data.getlist(f"{name}-{column}") for column in ("was", "name", "default", "description"))
        return list(zip(*columns, strict=False))


class FileProperties(Settings):
    title = "Properties"
    name = _line("Name")
    named_after_file = _tick("Synchronize name with filename")
    description = _line("Description")
    extended_description = _text("Extended description")
    status = forms.TypedChoiceField(choices={-1: "None", 1: "Draft", 2: "Production"}, coerce=int)
    version = _line("Version")
    parameters = forms.Field(required=False, widget=ParameterRows)
    capture_performance = _tick("Enable transform performance monitoring")
    capture_every_ms = forms.IntegerField(label="Transform performance measurement interval (ms)", min_value=0)
    snapshots_kept = _count("Maximum number of snapshots in memory")

    MONITORING = ("capture_performance", "capture_every_ms", "snapshots_kept")

    def add_prefix(self, field_name: str) -> str:
        # The page sends the draft's own version with every form.
        return "file_version" if field_name == "version" else field_name

    def find(self) -> Any:
        for name in self.MONITORING if self.definition.kind == "workflow" else ():
            del self.fields[name]
        return self.definition.properties

    def read(self) -> dict[str, Any]:
        return super().read() | {"status": self.subject.status if self.subject.status_name else -1}

    def shown(self, value: Any) -> Any:
        if not isinstance(value, list):
            return super().shown(value)
        return [
            Parameter(
                name=each.name, default=hidden_value(each.name, each.default), description=self.shown(each.description)
            )
            for each in value
        ]

    def clean_parameters(self) -> list[Parameter]:
        earlier = {
            str(at): pair
            for at, pair in enumerate(zip(self.initial["parameters"], self.stored["parameters"], strict=True))
        }
        parameters = []
        for was, name, default, description in self.cleaned_data["parameters"] or ():
            shown, stored = earlier.get(was, (Parameter(), Parameter()))
            parameter = Parameter(
                name=name if name == stored.name else name.strip(),
                default=_typed(default, shown.default, stored.default, "parameters"),
                description=_typed(description, shown.description, stored.description, "parameters"),
            )
            if parameter.name or was in earlier and parameter == stored:
                parameters.append(parameter)
            elif default or description:
                raise forms.ValidationError("A parameter has no name.")
        names = [each.name for each in parameters]
        if parameters != self.stored["parameters"] and (twice := {name for name in names if names.count(name) > 1}):
            raise forms.ValidationError(f"{min(twice)} is given twice.")
        return parameters

    def write(self, changes: dict[str, Any]) -> None:
        super().write(changes)
        if self.subject.named_after_file:
            stem = PurePosixPath(self.definition.uri).stem
            if changes.get("name", stem) != stem:
                raise Refused("The name follows the file's. Untick the box below to give it another", field="name")
        elif not self.subject.name.strip():
            raise Refused(f"The {self.definition.kind} needs a name", field="name")


FORMS: dict[str, type[Settings]] = {
    "description": Description,
    "copies": Copies,
    "partitioning": Partitioning,
    "errors": Errors,
    "logging": Logging,
    "note": NoteText,
    "properties": FileProperties,
}
