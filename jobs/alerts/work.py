"""Tells whether two jobs do the same work, so that the success of one makes up for the failure of the other."""

import hashlib
import io
import json
from zipfile import ZipFile

from jobs.models import Job, Submission, Trigger
from jobs.models.digests import Digest
from jobs.models.masked_values import masked


def work_of(job: Job) -> str:
    """A digest. The commit, the limits and the secrets are no part of it: changing them is how a failure is mended."""
    configurations = job.project.run_configurations.get(job.kind, []) if job.project else []
    facts = {
        "file": job.file,
        "run_configuration": job.run_configuration or next(iter(configurations), ""),
        "parameters": _inputs(job.written_parameters),
        "posted": _posted(job.submission) if job.submission else {},
    }
    return Digest.WORK.of(json.dumps(facts, sort_keys=True))


def schedule_of(job: Job) -> int | None:
    """The schedule whose own work this is. Run now with other parameters is work of another kind."""
    first = job
    while first.trigger == Trigger.RETRY and first.origin:
        first = first.origin
    # It may have been deleted while the job ran.
    job.refresh_from_db(fields=["schedule"])
    # One file's success makes up for no other file.
    if job.schedule and job.schedule.on_file:
        return None
    if job.schedule and (first.trigger == Trigger.SCHEDULE or job.written_parameters == job.schedule.parameters):
        return job.schedule_id
    return None


def _inputs(values: dict[str, str]) -> dict[str, str]:
    return {name: text for name, text in masked(values).items() if text}


def _posted(submission: Submission) -> dict[str, object]:
    """A posted definition is known by its content, since any number of them may have one name."""
    facts = {
        "definition": submission.definition and hashlib.sha256(submission.definition).hexdigest(),
        "archive": submission.archive and _definitions_in(submission.archive),
        "entry": submission.entry,
        "start_action": submission.start_action,
        "variables": _inputs(submission.variables),
    }
    return {name: fact for name, fact in facts.items() if fact}


def _definitions_in(archive: bytes | memoryview) -> dict[str, int]:
    """Two exports of the same files differ in their times."""
    entries = ZipFile(io.BytesIO(archive)).infolist()
    return {entry.filename: entry.CRC for entry in entries if entry.filename.lower().endswith((".hpl", ".hwf"))}
