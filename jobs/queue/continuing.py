"""Continues a workflow that failed or was cancelled, as a new job."""

from django.contrib.auth.models import User

from engine.errors import HopError
from engine.runtime.checkpoints.entries import read_pages
from engine.runtime.checkpoints.fit import misfit
from jobs import limits
from jobs.access.intents import once, was_sent
from jobs.errors import WrongState
from jobs.models import Checkpoint, Job, Kind, ProjectSettings, Status, Trigger
from jobs.process.specification import open_project
from jobs.projects.commits import find_commit
from jobs.projects.specifying import specify_files
from jobs.queue.branches import newest_commit
from jobs.queue.checkpoints import pages_of, pass_checkpoint_to
from jobs.queue.launching import repeat_of, submit
from jobs.records.history import retries_of


def continue_job(job: Job, *, trigger: Trigger, by: User, key: str = "", latest: bool = False) -> Job:
    """On the same commit, or with `latest` on the project's newest."""
    commit = newest_commit(job, by=by, key=key) if latest else job.commit
    # Before the transaction, as it may have to check a commit out.
    change = "" if obstacle_to(job) or was_sent(key, by=by) else _misfit(job, commit)

    def make() -> Job:
        # Of two who ask at once, the second waits here, and then finds that it has been continued.
        Checkpoint.objects.filter(job=job).select_for_update().only("pk").first()
        if obstacle := obstacle_to(job) or change:
            raise WrongState(f"Job {job.pk} cannot be continued. {obstacle}")
        onward = repeat_of(job, commit=commit, continues=True)
        submit(onward, trigger=trigger, by=by, action="job.continue", detail=f"From job {job.pk}")
        pass_checkpoint_to(onward)
        return onward

    return once(Job, make, by=by, key=key, asked=["continue", job, latest])


def continuation_of(job: Job) -> Job | None:
    return next(iter(Job.objects.filter(origin=job, continues=True).defer("parameters").order_by()), None)


def obstacle_to(job: Job) -> str:
    """Why it cannot be continued, whatever its files are like now. Empty if it can."""
    if job.kind != Kind.WORKFLOW:
        return "A pipeline has no actions to go on from. Relaunch it"
    if job.status not in (Status.FAILED, Status.CANCELLED):
        return "It has completed" if job.status == Status.COMPLETED else "It has not ended"
    if job.submission_id:
        return "It was posted by a Hop client, and so has no checkpoint"
    if onward := continuation_of(job):
        return f"It has been continued as job {onward.pk}"
    if (retry := retries_of([job]).get(job.pk)) and (retry.is_active or retry.started_at):
        return f"It is retried from the start as job {retry.pk}"
    if checkpoint := Checkpoint.objects.filter(job=job).only("obstacle").first():
        return checkpoint.obstacle
    if not job.started_at and not job.continues:
        return "It never started. Relaunch it"
    return (
        f"It has no checkpoint. One lasts {limits.CHECKPOINT_DAYS} days, "
        "or until a relaunch completes or the job that continued it is deleted"
    )


def _misfit(job: Job, commit: str) -> str:
    """Its process looks again, since a folder or a parent project can change meanwhile."""
    project = job.source
    if not project or (commit and commit == job.commit):
        return ""
    files = specify_files(project, find_commit(project, commit) if commit else None, ProjectSettings.of(project))
    try:
        return misfit(read_pages(pages_of(job)), open_project(files))
    except HopError as error:
        return str(error)
