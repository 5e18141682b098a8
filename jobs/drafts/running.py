"""Runs a draft, previews a step of it, or runs its unit test. Each is a job."""

from contextlib import suppress
from typing import Any

from django.db import transaction

from engine.definitions.parsing import Definition, parse_definition
from engine.definitions.pipeline import PipelineDefinition
from engine.errors import HopError
from jobs import limits
from jobs.access.intents import once
from jobs.drafts.editing import hold
from jobs.errors import Refused, WrongState
from jobs.models import Draft, DraftUse, Handback, Job, Submission, Trigger
from jobs.projects.specifying import require_run_configuration
from jobs.queue.control import cancel
from jobs.queue.launching import submit

# What a preview or a test takes over from the draft's last job.
_LASTING = ("parameters", "run_configuration", "log_level")


def definition_of(draft: Draft) -> Definition:
    try:
        return parse_definition(bytes(draft.content), draft.path)
    except HopError as error:
        raise Refused(str(error)) from None


def pipeline_of(draft: Draft, step: str | None = None) -> PipelineDefinition:
    """Refuses unless it has that transform."""
    definition = definition_of(draft)
    if not isinstance(definition, PipelineDefinition):
        raise Refused("A workflow has no rows to preview or to test")
    if step is not None and not definition.transform(step):
        raise Refused(f"The pipeline has no transform named '{step}'" if step else "Select a transform first")
    return definition


def last_job(draft: Draft) -> Job | None:
    return Job.objects.filter(pk=draft.job_id).first() if draft.job_id else None


def last_options(draft: Draft) -> dict[str, Any]:
    job = last_job(draft)
    return {name: getattr(job, name) for name in _LASTING} | {"parameters": job.written_parameters} if job else {}


def start(
    draft: Draft, version: int, use: DraftUse, submission: Submission, options: dict[str, Any], *, key: str = ""
) -> Job:
    """Queues the draft as it is at that version. `options` are LaunchOptions."""

    @transaction.atomic
    def make() -> Job:
        hold(draft, version)
        _make_way(draft)
        require_run_configuration(draft.project, draft.kind, options.get("run_configuration", ""))
        submission.definition = bytes(draft.content)
        submission.save()
        job = Job(project=draft.project, file=draft.path, name=definition_of(draft).name, draft=use, **options)
        job.submission = submission
        if use == DraftUse.PREVIEW:
            job.time_limit_seconds = limits.DRAFT_PREVIEW_SECONDS
        draft.job = submit(job, trigger=Trigger.PAGE, by=draft.user, detail=use.label)
        draft.save(update_fields=["job"])
        return job

    return once(Job, make, by=draft.user, key=key, asked=["draft", draft, version, use, submission.trial])


def _make_way(draft: Draft) -> None:
    """The editor shows one job. It drops a preview for the next, but never a run that may be writing."""
    if not (job := last_job(draft)):
        return
    if job.is_active and job.draft != DraftUse.PREVIEW:
        raise WrongState(f"This draft is still running, as job {job.pk}. Stop that, or wait for its end")
    if job.is_active:
        with suppress(WrongState):
            cancel(job, by=draft.user, reason="Another preview or run of the draft took its place")
    Handback.objects.filter(job=job).update(preview=None)
