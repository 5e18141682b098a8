"""Tells of a job that takes far longer than usual, while it still runs."""

from datetime import datetime, timedelta

from jobs import limits
from jobs.alerts.troubles import mark_well, open_troubles, report_trouble, subject_key
from jobs.alerts.usual import usual_of
from jobs.models import Job, Purpose, Status

_TOPIC = "slow"
_MARGIN = timedelta(minutes=limits.SLOW_MINUTES)


def check_running_jobs(now: datetime) -> None:
    running = Job.objects.filter(status=Status.RUNNING, started_at__lt=now - _MARGIN)
    slow = set()
    for job in running.select_related("project", "schedule__project").order_by("created_at"):
        usual = _usual(job)
        if usual is None or not job.started_at:
            continue
        longest = max(usual * limits.SLOW_FACTOR, usual + _MARGIN)
        # A pause ends no trouble. It starts none either, and the time counts anew after it.
        if now - job.started_at > longest:
            slow.add(subject_key(job, _TOPIC))
        if not job.paused and now - (job.resumed_at or job.started_at) > longest:
            text = f"Job {job.pk} has run for {_in_words(now - job.started_at)}. It usually takes {_in_words(usual)}"
            report_trouble(job, text, topic=_TOPIC, state="is far slower than usual")
    mark_well(open_troubles().filter(topic=_TOPIC).exclude(subject__in=slow))


def _usual(job: Job) -> timedelta | None:
    """Its schedule's own comes first, as one file may do both the hourly load and the full one."""
    own = usual_of(job, "seconds") if job.schedule_id and job.purpose != Purpose.OTHER_WORK else None
    seconds = job.usual_seconds if own is None else own
    return None if seconds is None else timedelta(seconds=seconds)


def _in_words(time: timedelta) -> str:
    minutes = round(time / timedelta(minutes=1))
    return f"{minutes:,} min" if minutes else "less than a minute"
