"""Decides what a job's process is told."""

from dataclasses import replace
from pathlib import Path

from django.conf import settings

from engine.engines.remote.wire import CALLERS
from engine.errors import HopError
from jobs.errors import Refused
from jobs.homes.ledger import marker_of
from jobs.homes.placing import rescue_folder
from jobs.models import Commit, Inspection, Job, Project, ProjectSettings, Trigger
from jobs.models.digests import Digest
from jobs.process.connections import Connection
from jobs.process.specification import Parent, Specification, open_project
from jobs.projects.commits import check_out, data_digest_of, find_commit
from jobs.projects.confining import confinement_of
from jobs.projects.dates import variables_of_dates
from jobs.projects.environments import is_outside
from jobs.projects.home import update_home
from jobs.projects.job_environment import hop_environment, withheld_secrets
from jobs.projects.parents import named_parents, parents_of
from jobs.projects.run_configurations import absence_of, checked_configuration
from jobs.projects.whereabouts import refuse_unless_here

JOB_ID = "Internal.HopControl.JobId"

_PATHS_NAMED = 10


def specify(job: Job) -> Specification:
    """Runs on the job's own thread in the worker, so it may take its time. A Refused fails the job with its text."""
    source = job.source
    if job.branch and not source:
        raise Refused(f"The branch '{job.branch}' has been cleaned up. Relaunch on the latest commit")
    # A client of /hop may name any, as Hop Server's own need not be known here.
    if source and job.commit == source.commit and not job.submission_id and job.trigger != Trigger.HOP:
        require_run_configuration(source, job.kind, job.run_configuration)
    specification = replace(
        specify_project(source, job.commit, to_run=bool(job.worker_id)) if source else without_project(),
        file=job.file,
        parameters=job.parameters,
        typed_parameters=job.typed_parameters or [],
        run_configuration=job.run_configuration,
        log_level=job.log_level,
        keeps_result=job.trigger == Trigger.HOP,
    )
    if job.branch:
        specification.notes.insert(0, f"This is the branch '{job.branch}' at commit {job.commit[:10]}, in its own home")
    if job.draft:
        specification.notes.insert(0, f"{job.get_draft_display()}, which may differ from the project's {job.file}")
    if submission := job.submission:
        specification.definition, specification.archive = bytes(submission.definition), bytes(submission.archive)
        specification.file = submission.entry or job.file
        specification.metadata.append(submission.metadata)
        specification.run_variables = dict(submission.variables)
        specification.start_action = submission.start_action
        specification.previous_result, specification.log_file = bytes(submission.previous_result), submission.log_file
        specification.answer, specification.watched_variables = submission.answer, submission.watched_variables
        specification.draft, specification.trial = job.draft or "", submission.trial or {}
        posted = submission.variables.get("HOP_PROJECT_NAME", "")
        if posted and posted.lower() != specification.project_name.lower():
            has = f"lacks comes from the project '{job.project}'" if job.project else "lacks is not set"
            specification.notes.append(f"This was posted from the project '{posted}'. What the post {has}")
    specification.run_variables[CALLERS] = f"{specification.run_variables.get(CALLERS, '')} {service_id()}".strip()
    # A job of another service that calls this one has posted its own.
    specification.run_variables = variables_of_dates(job) | specification.run_variables
    specification.run_variables[JOB_ID] = str(job.pk)
    return specification


def specify_project(project: Project, commit_hash: str = "", *, to_run: bool = False) -> Specification:
    """Readies the home and the commit on this machine. Without a commit, it takes the one in service."""
    commit_hash = commit_hash or project.commit
    commit = find_commit(project, commit_hash) if commit_hash else None
    supplied = ProjectSettings.of(project)
    parents = list(named_parents(project, commit, supplied))
    if to_run:
        for each, its_commit in ((project, commit), *parents):
            refuse_unless_here(each)
            if its_commit and not its_commit.is_whole:
                raise Refused(
                    f"The commit {its_commit.hash[:10]} of '{each}' was stored without its submodules and its files in "
                    "Git LFS. Sync the project, and relaunch on the latest commit"
                )
    kept = update_home(project) if commit else []
    specification = specify_files(project, commit, supplied)
    for parent, its_commit in parents:
        if its_commit:
            update_home(parent)
            specification.notes.append(f"The parent project '{parent}' is at commit {its_commit.hash[:10]}")
    if kept:
        more = f" and {len(kept) - _PATHS_NAMED} more" if len(kept) > _PATHS_NAMED else ""
        names = ", ".join(kept[:_PATHS_NAMED]) + more
        specification.notes.append(f"What jobs wrote is kept in place of the repository's new version of: {names}")
    if commit and (rescued := rescue_folder(project.home)).exists():
        specification.notes.append(f"Jobs wrote to two versions of a file during a sync. One of them is in {rescued}")
    return specification


def specify_files(project: Project, commit: Commit | None, supplied: ProjectSettings) -> Specification:
    """Leaves the home's files as they are, so the commit may be one that is not in service yet."""
    if not project.folder:
        project.home.mkdir(parents=True, exist_ok=True)
    pinned, data_digest = _pin(commit)
    parents = [
        Parent(parent.name, parent.home, *_pin(its_commit))
        for parent, its_commit in parents_of(project, commit, supplied)
    ]
    specification = Specification(
        home=project.home,
        project_name=project.main.name,
        pinned=pinned,
        data_digest=data_digest,
        parents=parents,
        environment_files=[
            path if is_outside(path) else f"${{PROJECT_HOME}}/{path}" for path in supplied.environment_files
        ],
        variables=supplied.variables,
        secrets=supplied.secrets,
        hop_environment=hop_environment(supplied.worker_secrets),
        withheld_secrets=withheld_secrets(supplied.worker_secrets),
        connections={name: Connection(**fields) for name, fields in supplied.connections.items()},
        path_prefixes=_path_prefixes(supplied.path_prefixes, str(project.home)),
    )
    readable = [parent.home for parent in parents if not parent.pinned]
    for home, checkout, _ in specification.pinned_homes():
        # Beside the home lies its ledger, whose lock a confined process cannot make.
        home.parent.mkdir(parents=True, exist_ok=True)
        marker_of(home).touch()
        readable += [home.parent, checkout]
    return replace(specification, confinement=confinement_of(supplied, project.home, readable))


def _pin(commit: Commit | None) -> tuple[Path | None, str]:
    return (check_out(commit), data_digest_of(commit)) if commit else (None, "")


def _path_prefixes(replacements: dict[str, str], home: str) -> list[tuple[str, str]]:
    """The longest first, as the first that fits is taken. A prefix such as /data must leave a home under it alone."""
    pairs = {home: home, **replacements} if replacements else {}
    return sorted(pairs.items(), key=lambda pair: -len(pair[0]))


def service_id() -> str:
    """Marks the requests that our own jobs send. It is the same in every role, as they share the secret key."""
    return Digest.SERVICE.of("")[:16]


def require_run_configuration(project: Project, kind: str, name: str) -> None:
    """No name means the default, which is missing only if it is `local`."""
    if not name and absence_of(project, kind, "local"):
        name = checked_configuration(Inspection.of(project), kind, "").name
    if (absence := absence_of(project, kind, name)) and not (project.folder and _may_be_on_disk(project, kind, name)):
        raise Refused(absence, field="run_configuration")


def _may_be_on_disk(project: Project, kind: str, name: str) -> bool:
    """In a served folder, it can be used as soon as it is saved."""
    try:
        metadata = open_project(specify_files(project, None, ProjectSettings.of(project))).metadata
        return metadata.find(f"{kind}-run-configuration", name) is not None
    except HopError:
        return True  # The job will say what is broken.


def without_project() -> Specification:
    home = settings.DATA_DIR / "no-project"
    home.mkdir(exist_ok=True)
    return Specification(home, hop_environment=hop_environment(()), confinement=confinement_of(ProjectSettings(), home))
