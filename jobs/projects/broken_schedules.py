"""Says why a schedule's jobs would fail, as far as the latest check of its project shows, and raises the alerts."""

from collections.abc import Collection
from itertools import islice

from django.db import transaction
from django.db.models import QuerySet

from jobs.alerts.troubles import report_trouble, report_well
from jobs.models import DefinitionFile, Inspection, Project, Schedule
from jobs.projects.obstacles import MISSING_INPUT, recognise
from jobs.projects.run_configurations import absence_of, checked_configuration

# On SQLite, everyone waits for the transaction. The next check, some seconds later, tells of the others.
_TOLD_AT_ONCE = 100


def why_schedules_cannot_run(schedules: Collection[Schedule]) -> dict[int, str]:
    """By id, for those that cannot. Give them with their projects, and it takes three queries for any number."""
    projects = {each.project_id for each in schedules}
    listed = DefinitionFile.objects.filter(project__in=projects, path__in={each.file for each in schedules})
    files = {(file.project_id, file.path): file for file in listed.defer("parameters", "warnings").order_by()}
    inspections = Inspection.objects.only("run_configurations").in_bulk(projects)
    troubled = [each.pk for each in schedules if (file := files.get((each.project_id, each.file))) and file.problems]
    given = dict(Schedule.objects.filter(pk__in=troubled).values_list("pk", "parameters"))
    reasons = {
        each.pk: _reason(
            each,
            files.get((each.project_id, each.file)),
            inspections.get(each.project_id) or Inspection(),
            given.get(each.pk, {}),
        )
        for each in schedules
    }
    return {number: reason for number, reason in reasons.items() if reason}


def broken_schedules(schedules: QuerySet[Schedule]) -> dict[Schedule, str]:
    """Those of them that cannot run, by name, each with the reason."""
    needed = ("name", "enabled", "file", "run_configuration", "project__name", "project__run_configurations")
    listed = list(schedules.select_related("project").only(*needed).order_by("name", "pk"))
    reasons = why_schedules_cannot_run(listed)
    return {each: reasons[each.pk] for each in listed if each.pk in reasons}


def problems_of(project: Project) -> list[str]:
    """Why no job can run, or else why each of its enabled schedules cannot."""
    if failure := Inspection.objects.filter(project=project).values_list("failure", flat=True).first():
        return [f"No job can run: {failure}"]
    broken = broken_schedules(project.schedules.filter(enabled=True))
    return [f"The schedule '{schedule}' is broken. {reason}" for schedule, reason in broken.items()]


def alert_about_schedules(project: Project) -> None:
    """Once when an enabled one can no longer run, and once when it can again."""
    if any(_news(project, Inspection.objects.all())):
        with transaction.atomic():
            newly_broken, mended = _news(project, Inspection.objects.select_for_update())
            inspection = Inspection.objects.filter(project=project)
            for told in inspection.values_list("broken_schedules", flat=True):
                inspection.update(broken_schedules=sorted({*told, *(each.pk for each in newly_broken)} - mended))
            for schedule, reason in newly_broken.items():
                report_trouble(schedule, reason)
            for schedule in Schedule.objects.filter(pk__in=mended).select_related("project"):
                report_well(schedule)


def _news(project: Project, inspections: QuerySet[Inspection]) -> tuple[dict[Schedule, str], set[int]]:
    # While no job of the project can start, its own alert stands for all of them.
    told = inspections.filter(project=project, failure="").values_list("broken_schedules", flat=True).first()
    if told is None:
        return {}, set()
    broken = broken_schedules(Schedule.objects.filter(project=project))
    new = {each: reason for each, reason in broken.items() if each.enabled and each.pk not in told}
    mended = set(told) - {each.pk for each in broken}
    return dict(islice(new.items(), _TOLD_AT_ONCE)), set(islice(mended, _TOLD_AT_ONCE))


def _reason(schedule: Schedule, file: DefinitionFile | None, inspection: Inspection, parameters: dict[str, str]) -> str:
    if file is None:
        return f"The project has no file '{schedule.file}'"
    configuration = checked_configuration(inspection, file.kind, schedule.run_configuration)
    if (
        reason := absence_of(schedule.project, file.kind, schedule.run_configuration or configuration.name)
        or configuration.problem
    ):
        return reason
    # A Hop Server can run what we cannot.
    problems = [] if configuration.is_remote and file.is_readable else file.problems
    return next((f"{file.path}: {each}" for each in problems if not _may_pass(each, parameters)), "")


def _may_pass(problem: str, parameters: dict[str, str]) -> bool:
    """The schedule may give the variable itself, and data may have arrived by its time."""
    obstacle = recognise(problem)
    is_given = obstacle.remedy == "variable" and bool(parameters.get(obstacle.subject))
    return is_given or bool(MISSING_INPUT.search(problem))
