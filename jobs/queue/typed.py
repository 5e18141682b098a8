"""Notes which values an operator has set, and refuses at once what the job would refuse."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from django.contrib.auth.models import User
from django.utils import timezone

from engine.definitions.job_dates import DUE, FILE, LAST_SUCCESS, PREVIOUS, date_variables
from engine.definitions.parsing import parse_definition
from engine.definitions.typed_values import Launch, NotAllowed, may_refer
from engine.errors import HopError
from engine.locations import LocalLocation
from jobs.access.managed import Author
from jobs.access.rights import Rights
from jobs.dated_parameters import with_dates
from jobs.errors import Forbidden, Refused
from jobs.models import Job, LaunchOptions, Project, ProjectSettings, Role, Schedule
from jobs.process.specification import open_project
from jobs.projects.commits import find_commit
from jobs.projects.specifying import JOB_ID, specify_files, without_project

# A job gets these as it starts.
_GIVEN_LATER = [JOB_ID, FILE, *(name for stem in (DUE, PREVIOUS, LAST_SUCCESS) for name in date_variables(stem, None))]


def admit_job(job: Job, *, by: User) -> None:
    """A value that it takes over unchanged from a job or a schedule stays that of whoever set it there."""
    before: LaunchOptions | None = job.origin or job.schedule
    variables = job.submission.variables if job.submission else {}
    is_posted = bool(job.submission and (job.submission.definition or job.submission.archive))
    if is_posted and not before:
        return  # A developer has posted it with its values.
    new = _note_typed(job, before, job.project, by, {} if before else variables)
    if new is not None and not is_posted:
        _judge(job, job.source, job.commit, new, _changed_texts(job, before, "run_configuration"), variables)


def admit_schedule(schedule: Schedule, before: Schedule | None = None, *, by: Author) -> None:
    """What a developer has set for one file is the operator's own once they point it at another."""
    if before and (before.project_id, before.file) != (schedule.project_id, schedule.file):
        before = None
    if (new := _note_typed(schedule, before, schedule.project, by, {})) is not None:
        _judge(
            schedule, schedule.project, "", new, _changed_texts(schedule, before, "run_configuration", "on_file"), {}
        )


def _note_typed(
    options: LaunchOptions, before: LaunchOptions | None, project: Project | None, by: Author, more: Mapping[str, str]
) -> set[str] | None:
    """Gives the names that an operator has just set, and None for a developer."""
    earlier = before.parameters if before else {}
    changed = {name for name, value in options.parameters.items() if earlier.get(name) != value}
    removed = earlier.keys() - options.parameters.keys()
    typed = set(options.typed_parameters or ()) - changed - removed
    is_developer = not isinstance(by, User) or Rights.of(by).has(Role.DEVELOPER, project)
    new = None if is_developer else changed | more.keys()
    options.typed_parameters = sorted(typed | (new or set())) or None
    return new


def _changed_texts(options: LaunchOptions, before: LaunchOptions | None, *fields: str) -> dict[str, str]:
    texts = {field: getattr(options, field) for field in fields}
    return {field: text for field, text in texts.items() if may_refer(text) and text != getattr(before, field, None)}


def _judge(
    options: LaunchOptions,
    project: Project | None,
    commit: str,
    names: set[str],
    texts: Mapping[str, str],
    variables: Mapping[str, str],
) -> None:
    """`texts` are other options than parameters, by their fields."""
    values = dict.fromkeys(_GIVEN_LATER, "") | dict(variables) | with_dates(options.parameters, timezone.now())
    is_plain = not texts and not any(may_refer(values[name]) for name in names)
    offered = names - options.parameters.keys()
    if is_plain and (names <= offered or names <= offered | _declared(project, options.file)):
        return
    try:
        launch = _launch_of(options, project, commit, values)
    except (HopError, Refused) as error:
        # The job judges its parameters again, but not the other options.
        for field in texts:
            raise Refused(f"Its variables cannot be judged: {error}", field=field) from None
        return
    for field, text in texts.items():
        with _refusing(field):
            launch.as_text("The glob" if field == "on_file" else "The run configuration's name", text)
    with _refusing("parameters"):
        launch.admit(names, offered)


def _declared(project: Project | None, path: str) -> set[str]:
    file = project.files.filter(path=path).only("parameters", "project").first() if project else None
    return {parameter["name"] for parameter in file.parameters} if file else set()


def _launch_of(options: LaunchOptions, project: Project | None, commit: str, values: Mapping[str, str]) -> Launch:
    if project:
        found = find_commit(project, commit or project.commit) if commit or project.commit else None
        specification = specify_files(project, found, ProjectSettings.of(project))
    else:
        specification = without_project()
    opened, file = open_project(specification), LocalLocation(specification.home / options.file)
    return Launch(opened, parse_definition(opened.source.read(file), file.uri), values, options.run_configuration)


@contextmanager
def _refusing(field: str) -> Iterator[None]:
    try:
        yield
    except NotAllowed as refusal:
        raise Forbidden(str(refusal), field=field) from None
    except HopError as error:
        raise Refused(str(error), field=field) from None
