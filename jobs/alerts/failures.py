"""The alerts that a job's end calls for. They are stored in the transaction that ends it."""

from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from jobs import limits
from jobs.alerts.messages import message_about
from jobs.alerts.receivers import Receiver, alert_receivers, audience_of
from jobs.alerts.rows import check_rows
from jobs.alerts.troubles import tell_end
from jobs.alerts.work import schedule_of, work_of
from jobs.models import Alert, Job, Preferences, Status, Trouble


def raise_alerts(job: Job) -> None:
    if not job.is_in_service:
        return
    if job.status == Status.FAILED:
        _report_failure(job)
    elif job.status == Status.COMPLETED:
        if _may_be_in_trouble(job):
            _report_recovery(job)
        check_rows(job)


def _report_failure(job: Job) -> None:
    if not (receivers := audience_of(Preferences.locked(), job.project_id, job.schedule_id)):
        return
    same = {"project_id": job.project_id, "schedule_id": schedule_of(job), "file": job.file, "subject": work_of(job)}
    started_at = job.started_at or job.created_at
    trouble = Trouble.objects.filter(**same).first() or Trouble(**same, seen_at=started_at)
    trouble.seen_at = max(trouble.seen_at, started_at)
    if job.schedule_id and job.due_at:
        trouble.due_at = max(trouble.due_at or job.due_at, job.due_at)
    trouble.save()
    for receiver in receivers:
        heard = _heard_lately(receiver, job)
        if trouble.pk not in heard and len(heard) < limits.FAILURES_TOLD_OF_A_SCHEDULE:
            is_last = len(heard) == limits.FAILURES_TOLD_OF_A_SCHEDULE - 1
            remark = "The schedule fails often. For up to an hour, only the history will show more." if is_last else ""
            message = message_about(job, Alert.Event.FAILED, remark=remark)
            receiver.tell(Alert.Event.FAILED, message, job=job, trouble=trouble)


def _heard_lately(receiver: Receiver, job: Job) -> list[int | None]:
    """The trouble of each failure of its schedule, so that people are spared one that fails every minute."""
    # The webhook is for programs, which count on each failure. Whoever launches one job wants to hear of it.
    if receiver.channel == Alert.Channel.WEBHOOK or (job.user_id and not job.backfill_id) or not job.schedule_id:
        return []
    since = timezone.now() - timedelta(minutes=limits.TROUBLE_CALM_MINUTES)
    indexed = Alert.objects.filter(Q(tried_at=None) | Q(tried_at__gt=since), receiver=receiver.key)
    lately = indexed.filter(event=Alert.Event.FAILED, created_at__gt=since)
    return [
        trouble for trouble, schedule in lately.values_list("trouble", "job__schedule") if schedule == job.schedule_id
    ]


def _may_be_in_trouble(job: Job) -> bool:
    """Spares most jobs the lock and the digest."""
    related = Q(file=job.file, project=job.project_id)
    related |= Q(schedule=job.schedule_id) if job.schedule_id else Q()
    return Trouble.objects.filter(related, topic="").exists()


def _report_recovery(job: Job) -> None:
    receivers, work = alert_receivers(Preferences.locked()), work_of(job)
    mended = Q(subject=work)
    if schedule := schedule_of(job):
        # It speaks for its own schedule, even if that was changed to mend it, and for no other.
        mended = Q(subject=work, schedule=None) | Q(schedule=schedule, topic="")
    # A run that started before the one that failed proves nothing, and neither does one for an earlier date.
    mended &= Q(due_at=None) | Q(due_at__lte=job.due_at or job.created_at)
    troubles = Trouble.objects.filter(mended, project=job.project_id, seen_at__lte=job.started_at or job.created_at)
    remark = ""
    if troubles.exclude(subject=work).exists():
        remark = "The schedule was changed after it failed. What failed then has not been run again."
    message = message_about(job, Alert.Event.RECOVERED, remark=remark)
    tell_end(troubles, receivers, Alert.Event.RECOVERED, message, job)
    troubles.delete()
