"""Decides what a job's process is told, and what it may see of the server's environment."""

import os
from dataclasses import replace
from fnmatch import fnmatchcase

from django.conf import settings

from engine.engines.remote.wire import CALLERS
from jobs.models import Job, Trigger
from jobs.process.specification import Specification
from jobs.projects.run_configurations import require_run_configuration
from jobs.projects.specifying import specify_project
from jobs.worker.identity import service_id

JOB_ID = "Internal.HopControl.JobId"

_PASSED_ON = (
    *("PATH", "HOME", "USER", "LOGNAME", "SHELL", "HOSTNAME", "TMPDIR", "TZ", "LANG", "LANGUAGE", "LC_*"),
    *("SSL_CERT_*", "*_CA_BUNDLE", "*_PROXY", "*_proxy", "LD_LIBRARY_PATH", "JAVA_HOME", "VIRTUAL_ENV"),
    *("PYTHONPATH", "PYTHONHOME", "POLARS_*", "HOP_*", "TNS_ADMIN", "ORACLE_HOME"),
)
_WITHHELD = ("HOPCONTROL_*", "HOP_SERVER_*", "DATABASE_URL", "REDIS_URL", "EMAIL_URL")


def specify(job: Job) -> Specification:
    """Runs on the job's own thread in the worker, so it may take its time. A Refused fails the job with its text."""
    # A client of /hop may name any, as Hop Server's own need not be known here.
    if job.project and job.commit == job.project.commit and not job.submission_id and job.trigger != Trigger.HOP:
        require_run_configuration(job.project, job.kind, job.run_configuration)
    specification = replace(
        specify_project(job.project, job.commit, to_run=bool(job.worker_id)) if job.project else _without_project(),
        file=job.file,
        parameters=job.parameters,
        run_configuration=job.run_configuration,
        log_level=job.log_level,
        keeps_result=job.trigger == Trigger.HOP,
    )
    if submission := job.submission:
        specification.definition, specification.archive = bytes(submission.definition), bytes(submission.archive)
        specification.file = submission.entry or job.file
        specification.metadata.append(submission.metadata)
        specification.run_variables = dict(submission.variables)
        specification.start_action = submission.start_action
        specification.previous_result, specification.log_file = bytes(submission.previous_result), submission.log_file
        specification.answer, specification.watched_variables = submission.answer, submission.watched_variables
        posted = submission.variables.get("HOP_PROJECT_NAME", "")
        if posted and posted.lower() != specification.project_name.lower():
            has = f"lacks comes from the project '{job.project}'" if job.project else "lacks is not set"
            specification.notes.append(f"This was posted from the project '{posted}'. What the post {has}")
    specification.run_variables[CALLERS] = f"{specification.run_variables.get(CALLERS, '')} {service_id()}".strip()
    specification.run_variables[JOB_ID] = str(job.pk)
    return specification


def _without_project() -> Specification:
    home = settings.DATA_DIR / "no-project"
    home.mkdir(exist_ok=True)
    return Specification(home)


def job_environment() -> dict[str, str]:
    def matches(name: str, patterns: tuple[str, ...]) -> bool:
        return any(fnmatchcase(name, pattern) for pattern in patterns)

    wanted = (*_PASSED_ON, *settings.JOB_ENVIRONMENT)
    own = {name: value for name, value in os.environ.items() if matches(name, wanted) and not matches(name, _WITHHELD)}
    return own | {"HOPCONTROL_KNOWN_HOSTS": settings.KNOWN_HOSTS}
