"""Which job holds a checkpoint, and for how long. Only that job adds to it, and only that job can be continued."""

from dataclasses import replace

from django.db import transaction

from jobs import limits
from jobs.models import ACTIVE, Checkpoint, CheckpointPage, Job, Kind, Status, Trigger
from jobs.process.messages import Checkpointed
from jobs.process.specification import EarlierWork, Specification
from jobs.process.storable import storable
from jobs.projects.dates import variables_of_dates


def keeps_checkpoint(job: Job) -> bool:
    return job.kind == Kind.WORKFLOW and not job.submission_id


def open_checkpoint(job: Job) -> None:
    """In the transaction that starts the job, so that it has one however early it is cut off."""
    if keeps_checkpoint(job) and not job.continues:
        Checkpoint.objects.create(job=job, dates=variables_of_dates(job))
        if job.trigger == Trigger.RETRY:
            Checkpoint.objects.filter(job=job.origin_id).delete()


def close_checkpoint(job: Job) -> None:
    """In the transaction that ends the job. A relaunch that completes leaves nothing of its origin to continue."""
    if keeps_checkpoint(job) and job.status == Status.COMPLETED:
        Checkpoint.objects.filter(job__in=[job.pk, job.origin_id]).exclude(job__status__in=ACTIVE).delete()


def retries_continue(job: Job) -> bool:
    return job.retries_continue and keeps_checkpoint(job)


def can_be_retried(job: Job) -> bool:
    """A retry that was to continue never starts afresh, as that would repeat what had succeeded."""
    return not retries_continue(job) or Checkpoint.objects.filter(job=job, obstacle="").exists()


def pass_checkpoint_to(job: Job) -> None:
    if job.continues:
        Checkpoint.objects.filter(job=job.origin_id).update(job=job)


def pages_of(job: Job) -> list[bytes]:
    pages = CheckpointPage.objects.filter(checkpoint__job=job).order_by("number")
    return list(map(bytes, pages.values_list("content", flat=True)))


def with_checkpoint(specification: Specification, job: Job) -> Specification:
    checkpoint = Checkpoint.objects.filter(job=job).first() if keeps_checkpoint(job) else None
    if not checkpoint:
        return specification
    earlier = EarlierWork(job.pk, job.origin_id if job.continues else None, pages_of(job), checkpoint.secrets)
    return replace(specification, earlier_work=earlier, run_variables=specification.run_variables | checkpoint.dates)


@transaction.atomic
def store_page(job: Job, added: Checkpointed) -> bool:
    """False if the job no longer holds a checkpoint. Storing a page twice does no harm."""
    checkpoint = Checkpoint.objects.filter(job=job).select_for_update().only("obstacle").first()
    if not checkpoint:
        return False
    obstacle = storable(added.obstacle[: limits.REASON_CHARACTERS])
    if obstacle != checkpoint.obstacle:
        Checkpoint.objects.filter(pk=checkpoint.pk).update(obstacle=obstacle)
    if added.secrets:
        Checkpoint.objects.filter(pk=checkpoint.pk).update(secrets=added.secrets)
    page = CheckpointPage(checkpoint=checkpoint, number=added.number, content=added.page)
    CheckpointPage.objects.bulk_create([page], ignore_conflicts=True)
    return True
