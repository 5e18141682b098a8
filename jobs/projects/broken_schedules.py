"""Says why a schedule's jobs would fail, as far as the latest check of its project shows."""

from collections.abc import Collection

from jobs.models import DefinitionFile, Schedule


def why_schedules_cannot_run(schedules: Collection[Schedule]) -> dict[int, str]:
    """By id, for those that cannot. Give them with their projects, and it takes a few queries for any number."""
    listed = DefinitionFile.objects.filter(path__in={each.file for each in schedules}).defer("parameters").order_by()
    files = {(file.project_id, file.path): file for file in listed}
    reasons = {each.pk: _reason(each, files.get((each.project_id, each.file))) for each in schedules}
    return {number: reason for number, reason in reasons.items() if reason}


def _reason(schedule: Schedule, file: DefinitionFile | None) -> str:
    if file is None:
        return f"The project has no file '{schedule.file}'"
    return f"{file.path} cannot run: {file.problems[0]}" if file.problems else ""
