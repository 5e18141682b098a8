"""The alerts that a job's end calls for. They are stored in the transaction that ends it."""

from django.db.models import Q

from jobs.alerts.messages import message_about
from jobs.alerts.receivers import receivers_of
from jobs.alerts.troubles import end_troubles
from jobs.alerts.work import schedule_of, work_of
from jobs.models import Alert, Job, Preferences, Status, Trouble


def raise_alerts(job: Job) -> None:
    if job.status == Status.FAILED:
        _report_failure(job)
    elif job.status == Status.COMPLETED and _may_be_in_trouble(job):
        _report_recovery(job)


def _report_failure(job: Job) -> None:
    if not (receivers := receivers_of(Preferences.locked())):
        return
    same = {"project_id": job.project_id, "schedule_id": schedule_of(job), "file": job.file, "subject": work_of(job)}
    started_at = job.started_at or job.created_at
    trouble = Trouble.objects.filter(**same).first() or Trouble(**same, seen_at=started_at)
    trouble.seen_at = max(trouble.seen_at, started_at)
    trouble.save()
    message = message_about(job, Alert.Event.FAILED)
    for receiver in receivers:
        receiver.tell(Alert.Event.FAILED, message, job=job, trouble=trouble)


def _may_be_in_trouble(job: Job) -> bool:
    """Spares most jobs the lock and the digest."""
    related = Q(file=job.file, project=job.project_id)
    return Trouble.objects.filter(related | Q(schedule=job.schedule_id) if job.schedule_id else related).exists()


def _report_recovery(job: Job) -> None:
    receivers, work = receivers_of(Preferences.locked()), work_of(job)
    mended = Q(subject=work)
    if schedule := schedule_of(job):
        # It speaks for its own schedule, even if that was changed to mend it, and for no other.
        mended = Q(subject=work, schedule=None) | Q(schedule=schedule)
    # A run that started before the one that failed proves nothing.
    troubles = Trouble.objects.filter(mended, project=job.project_id, seen_at__lte=job.started_at or job.created_at)
    remark = ""
    if troubles.exclude(subject=work).exists():
        remark = "The schedule was changed after it failed. What failed then has not been run again."
    message = message_about(job, Alert.Event.RECOVERED, remark=remark)
    end_troubles(troubles, receivers, Alert.Event.RECOVERED, message, job)
