"""The form of a schedule. schedules/form.html shows it."""

from datetime import UTC, datetime
from typing import Any

from django import forms
from django.utils import timezone

from engine.definitions.job_dates import FILE
from jobs import limits
from jobs.access.rights import Rights
from jobs.errors import Refused
from jobs.models import DefinitionFile, Project, Role, Schedule, Unit, When
from jobs.pages.launch_form import LaunchOptionsForm
from jobs.pages.widgets import LongSelect, version_field
from jobs.schedules.editing import schedule_values
from jobs.schedules.timing import kept_start, wall_start, without_other_kinds
from jobs.schedules.upstreams import UNSEEN
from jobs.schedules.wall_clock import find_zone, placed, zone_names


class WallTimeField(forms.DateTimeField):
    """A time without a zone, which another field names."""

    # With any step, a browser asks for seconds only where the time has them.
    widget = forms.DateTimeInput({"type": "datetime-local", "step": "any"}, format="%Y-%m-%dT%H:%M:%S")
    default_error_messages = {
        "invalid": "Enter a whole date and time, with four digits in its year, or clear all of it."
    }

    def to_python(self, value: Any) -> datetime | None:
        with timezone.override(UTC):
            parsed = super().to_python(value)
        return parsed and parsed.replace(tzinfo=None, microsecond=0)


class NamesField(forms.MultipleChoiceField):
    def valid_value(self, value: str) -> bool:
        """Saving says what is wrong with a name."""
        return "\0" not in value


class TimingForm(forms.Form):
    """Cleans to the TIMING_FIELDS and the EVENT_FIELDS of a schedule."""

    kind = forms.ChoiceField(
        choices=[("interval", "Interval"), ("cron", "Cron"), ("after", "After others"), ("on_file", "On a file")],
        widget=forms.RadioSelect,
    )
    every = forms.IntegerField(min_value=1, max_value=limits.INTERVAL_UNITS)
    unit = forms.ChoiceField(choices=Unit.choices)
    starts_at = WallTimeField(label="Counted from", required=False, help_text="Empty counts from now.")
    cron = forms.CharField(
        label="Expression",
        max_length=400,
        help_text="Minute, hour, day of month, month, day of week.",
        widget=forms.TextInput({"placeholder": "30 2 * * mon-fri", "spellcheck": "false"}),
    )
    after = NamesField(label="Schedules", error_messages={"required": "Choose at least one."})
    when = forms.ChoiceField(
        label="Run when", choices=When.choices, help_text="It runs once for each date, and gets that date."
    )
    on_file = forms.CharField(
        label="Files",
        max_length=1000,
        help_text=f"From the project's home, or at s3:// or sftp://. Each job has its file in ${{{FILE}}}.",
        widget=forms.TextInput({"placeholder": "inbox/*.csv", "spellcheck": "false"}),
    )
    settle_seconds = forms.IntegerField(
        label="Unchanged for (seconds)",
        min_value=1,
        max_value=limits.LONGEST_SETTLE_SECONDS,
        help_text="Longer than any pause of an upload.",
    )
    time_zone = forms.ChoiceField(
        choices=lambda: [(name, name.replace("_", " ")) for name in sorted(zone_names())], widget=LongSelect
    )

    def __init__(self, data: Any, rights: Rights, schedule: Schedule | None = None) -> None:
        initial = {
            "kind": "interval",
            "every": 1,
            "unit": Unit.HOURS,
            "settle_seconds": limits.SETTLE_SECONDS,
            "time_zone": timezone.get_current_timezone_name(),
        }
        super().__init__(
            data, initial=initial | (_shown_timing(schedule) if schedule else {}), use_required_attribute=False
        )
        self._rights, self._schedule = rights, schedule

    def upstream_choices(self) -> list[tuple[str, str, bool]]:
        """The value and the label of each, and whether it is chosen. Those that are come first, in their order."""
        rights, schedule = self._rights, self._schedule or Schedule()
        upstreams = [each for each in schedule.upstreams if rights.has(Role.VIEWER, each.project_id)]
        unseen = [(UNSEEN, UNSEEN.capitalize(), True)] if upstreams != schedule.upstreams else []
        chosen = [(each.project.name, each.name) for each in upstreams]
        others = rights.rows(Schedule).exclude(pk=schedule.pk).order_by("project__name", "name")
        names = dict.fromkeys([*chosen, *others.values_list("project__name", "name")])
        several = rights.rows(Project).count() > 1
        return unseen + [("/".join(each), "/".join(each) if several else each[1], each in chosen) for each in names]

    def clean(self) -> dict[str, Any]:
        kind = self.cleaned_data.get("kind", "")
        unused = without_other_kinds("every" if kind == "interval" else kind)
        for name in unused:
            self.errors.pop(name, None)
        timing = {name: value for name, value in self.cleaned_data.items() if name != "kind"} | unused
        if kind == "after":
            # It takes that of its upstreams.
            timing.pop("time_zone", None)
        if not self.errors and timing["starts_at"]:
            timing["starts_at"] = self._start(timing["starts_at"], timing["unit"], timing["time_zone"])
        return timing

    def _start(self, wall: datetime, unit: str, zone: str) -> datetime | None:
        if self._schedule and wall == wall_start(self._schedule):
            return kept_start(self._schedule, unit, zone)
        return placed(wall, find_zone(zone))


def _shown_timing(schedule: Schedule) -> dict[str, Any]:
    if schedule.cron:
        return {"kind": "cron", "cron": schedule.cron, "time_zone": schedule.time_zone}
    if schedule.on_file:
        file = {"on_file": schedule.shown_on_file, "settle_seconds": schedule.settle_seconds}
        return {"kind": "on_file", **file, "time_zone": schedule.time_zone}
    if not schedule.every:
        return {"kind": "after", "when": schedule.when, "time_zone": schedule.time_zone}
    start = wall_start(schedule)
    return {"every": schedule.every, "unit": schedule.unit, "starts_at": start, "time_zone": schedule.time_zone}


class ScheduleForm(LaunchOptionsForm):
    """All but the timing. `target` is the chosen file, as "project id:path"."""

    target = forms.CharField(label="File", strip=False, widget=LongSelect)
    version = version_field()

    class Meta(LaunchOptionsForm.Meta):
        model = Schedule
        fields = ["name", "overlap", "catch_up", *LaunchOptionsForm.Meta.fields]
        labels = {**LaunchOptionsForm.Meta.labels, "catch_up": "After downtime"}

    def __init__(self, data: Any, rights: Rights, schedule: Schedule | None, target: str) -> None:
        target = target or (f"{schedule.project_id}:{schedule.file}" if schedule else "")
        initial = {"target": target, "version": schedule and schedule_values(schedule).version}
        super().__init__(data, instance=schedule, file=_file_of(target, rights), rights=rights, initial=initial)
        in_service = rights.rows(DefinitionFile, Role.OPERATOR).filter(project__trunk=None)
        files = in_service.order_by("project__name", "path").values_list("project", "project__name", "path")
        several = len({project for project, _, _ in files}) > 1
        choices = {f"{project}:{path}": f"{name} · {path}" if several else path for project, name, path in files}
        if target:
            choices.setdefault(target, f"{self.file.path} (not in the project)")
        self.fields["target"].widget.choices = [("", "Choose a file"), *choices.items()]


def _file_of(target: str, rights: Rights) -> DefinitionFile:
    """An unsaved one until a file is chosen, and for one that has gone."""
    if not target:
        return DefinitionFile(project=Project())
    number, _, path = target.partition(":")
    project = rights.rows(Project).filter(pk=number).first() if number.isascii() and number.isdigit() else None
    if project is None or "\0" in path:
        raise Refused("That file is in no project. Reload the page")
    rights.require(Role.OPERATOR, project)
    return project.files.filter(path=path).first() or DefinitionFile(project=project, path=path)
