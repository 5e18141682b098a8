"""One look for what did not happen. Any number of processes take turns at it, and each look goes on from the last."""

import logging
from datetime import datetime, timedelta
from functools import partial

from jobs.alerts.sending import send_due_alerts
from jobs.alerts.troubles import forget_past_troubles
from jobs.database import OUTAGE
from jobs.models import TaskOutcome, Watch
from jobs.watch.absence import check_scheduler, check_workers
from jobs.watch.deadlines import check_deadlines
from jobs.watch.skips import check_skips
from jobs.watch.slowness import check_running_jobs

logger = logging.getLogger(__name__)

LOOK_SECONDS = 5
_TOO_SOON = timedelta(seconds=LOOK_SECONDS - 1)
# After a longer time without a look, the whole service or its database has been down.
_GAP = timedelta(seconds=30)
_SENDER_OVERDUE = timedelta(seconds=30)


def look(now: datetime) -> None:
    watch = Watch.load()
    since_last = abs(now - watch.looked_at)
    if since_last > _GAP:
        watch.unbroken_since = now
    turn = Watch.objects.filter(looked_at=watch.looked_at)
    if since_last < _TOO_SOON or not turn.update(looked_at=now, unbroken_since=watch.unbroken_since):
        return
    for check in (
        partial(check_workers, watch),
        partial(check_scheduler, watch),
        partial(check_skips, watch.checked_until),
        partial(check_deadlines, watch.checked_until),
        check_running_jobs,
        forget_past_troubles,
    ):
        try:
            check(now)
        except OUTAGE:
            raise
        except Exception:
            logger.exception("A look for troubles failed, and the others go on")
    Watch.objects.update(checked_until=now)


def send_unless_a_worker_does(now: datetime) -> None:
    """Its task needs a worker, beat and the broker."""
    if not TaskOutcome.objects.filter(task="jobs.tasks.send_alerts", ran_at__gt=now - _SENDER_OVERDUE).exists():
        send_due_alerts()
