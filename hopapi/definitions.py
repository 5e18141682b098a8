"""Finds the pipeline or workflow behind an id, whether or not it has run yet."""

from pathlib import Path

from engine.definitions.parsing import Definition, parse_definition
from engine.locations import LocalLocation
from hopapi.formats.postings import Package
from hopapi.models import Registration
from hopapi.projects import opened


def definition_of(registration: Registration) -> Definition | None:
    job = registration.job
    if job and (run := job.executions.filter(number=0).first()):
        return run.definition
    submission = registration.submission or (job.submission if job else None)
    if submission and submission.definition:
        return parse_definition(bytes(submission.definition))
    if submission and submission.archive:
        return parse_definition(Package(bytes(submission.archive)).read(submission.entry))
    if job is None:
        return None
    project = opened(job.project)
    return parse_definition(project.source.read(LocalLocation(Path(project.variables["PROJECT_HOME"], job.file))))
