"""Deletes what has been kept for long enough."""

from contextlib import suppress
from datetime import datetime, timedelta

from django.contrib.sessions.models import Session
from django.db import IntegrityError
from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from jobs import limits
from jobs.models import (
    FINISHED,
    Alert,
    Backfill,
    Checkpoint,
    Execution,
    Intent,
    Job,
    Occurrence,
    Preferences,
    Skip,
    StoredDefinition,
    Submission,
    Trouble,
)

# Each batch is a transaction, and on SQLite everyone else waits for it.
_BATCH = 200


def clean_up(now: datetime) -> None:
    if days := Preferences.load().keep_days:
        limit = now - timedelta(days=days)
        delete_in_batches(Job.objects.filter(status__in=FINISHED, created_at__lt=limit, ended_at__lt=limit))
        delete_in_batches(Backfill.objects.filter(ended_at__lt=limit))
        _forget_oldest_occurrences(limit)
        delete_in_batches(Skip.objects.filter(created_at__lt=limit))
        delete_in_batches(
            Submission.objects.filter(~Exists(Job.objects.filter(submission=OuterRef("pk"))), created_at__lt=limit)
        )
    delete_in_batches(
        StoredDefinition.objects.filter(~Exists(Execution.objects.filter(stored_definition=OuterRef("pk"))))
    )
    delete_in_batches(Trouble.objects.filter(seen_at__lt=now - timedelta(days=limits.TROUBLE_KEPT_DAYS)))
    alert_days = min(days or limits.ALERT_KEPT_DAYS, limits.ALERT_KEPT_DAYS)
    delete_in_batches(_spent_alerts().filter(created_at__lt=now - timedelta(days=alert_days)))
    # By a subquery, or the database might look through every old job for the few that have one.
    expired = Job.objects.filter(pk=OuterRef("job"), ended_at__lt=now - timedelta(days=limits.CHECKPOINT_DAYS))
    delete_in_batches(Checkpoint.objects.filter(Exists(expired)))
    delete_in_batches(Intent.objects.filter(created_at__lt=now - timedelta(days=limits.IDEMPOTENCY_DAYS)))
    delete_in_batches(Session.objects.filter(expire_date__lt=now))


def _forget_oldest_occurrences(ended_before: datetime) -> None:
    """They tell a backfill what is missing, so they outlast the history. The last success always stays."""
    counts = Occurrence.objects.values_list("schedule").annotate(count=Count("*"))
    for schedule, _ in counts.filter(count__gt=limits.OCCURRENCES_KEPT):
        newest = Occurrence.objects.filter(schedule=schedule).order_by("-due_at")
        last_success = newest.exclude(succeeded_at=None).values("pk")[:1]
        surplus = newest.filter(due_at__lt=newest[limits.OCCURRENCES_KEPT - 1].due_at, ended_at__lt=ended_before)
        delete_in_batches(surplus.exclude(pk__in=last_success))


def _spent_alerts() -> QuerySet[Alert]:
    """Those that no job's page shows, and that no recovery needs as proof that its receiver heard of the failure."""
    settled = Alert.objects.filter(job=None, next_attempt_at=None, recovery__next_attempt_at=None)
    alike = Alert.objects.filter(trouble=OuterRef("trouble"), receiver=OuterRef("receiver"))
    return settled.filter(Q(trouble=None) | Exists(alike.filter(pk__gt=OuterRef("pk"), sent_at__isnull=False)))


def delete_in_batches(rows: QuerySet) -> None:
    # One that is needed again meanwhile is protected, and the next round sees that.
    with suppress(IntegrityError):
        while batch := list(rows.order_by().values_list("pk", flat=True)[:_BATCH]):
            rows.model.objects.filter(pk__in=batch).only("pk").delete()
