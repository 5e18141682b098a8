"""Sends each receiver its alerts, one at a time and in order.

Only a receiver's oldest waiting alert can be taken, and a worker holds it for as long as it is sending. If the worker
dies, the hold runs out and the alert is sent again. The threads only talk to receivers, never to the database.
"""

import logging
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from datetime import datetime, timedelta

from django.db.models import Q
from django.utils import timezone

from jobs import limits
from jobs.alerts.channels import deliver
from jobs.alerts.errors import NotDelivered, Rejected
from jobs.alerts.receivers import Receiver, every_receiver
from jobs.models import Alert, Preferences

logger = logging.getLogger(__name__)

_HOLD = timedelta(seconds=30)
# Mail servers allow an account only a few connections, and Apprise takes a process for each alert.
_AT_ONCE = {Alert.Channel.EMAIL: 3, Alert.Channel.WEBHOOK: 1, Alert.Channel.APPRISE: 10, Alert.Channel.LINEAGE: 1}


def send_due_alerts() -> None:
    """Returns when nothing more is due."""
    sending: dict[Future[None], Alert] = {}
    with ThreadPoolExecutor(sum(_AT_ONCE.values()), "alert") as threads:
        while True:
            for receiver, alert in _due():
                busy = sum(other.channel == receiver.channel for other in sending.values())
                if busy < _AT_ONCE[receiver.channel] and _take(alert):
                    sending[threads.submit(deliver, alert, receiver)] = alert
            if not sending:
                return
            for attempt in wait(sending, timeout=1, return_when=FIRST_COMPLETED).done:
                _settle(sending.pop(attempt), attempt.exception())
            Alert.objects.filter(pk__in=[alert.pk for alert in sending.values()]).update(
                held_until=timezone.now() + _HOLD
            )


def _due() -> list[tuple[Receiver, Alert]]:
    """Those that have been tried least come first, so that receivers that are down cannot crowd out the others."""
    now = timezone.now()
    firsts = [(receiver, _first_for(receiver)) for receiver in every_receiver(Preferences.load())]
    due = [
        (receiver, alert)
        for receiver, alert in firsts
        if alert and alert.next_attempt_at and alert.next_attempt_at <= now
    ]
    return sorted(due, key=lambda pair: (pair[1].attempts, pair[1].pk))


def _first_for(receiver: Receiver) -> Alert | None:
    while (alert := receiver.waiting.first()) and _ends_what_was_never_told(alert):
        Alert.objects.filter(pk=alert.pk).update(next_attempt_at=None, error="The alert of the failure did not arrive")
    return alert


def _ends_what_was_never_told(alert: Alert) -> bool:
    return alert.failures.exists() and not alert.failures.filter(sent_at__isnull=False).exists()


def _take(alert: Alert) -> bool:
    now = timezone.now()
    free = Alert.waiting().filter(Q(held_until=None) | Q(held_until__lte=now), pk=alert.pk, next_attempt_at__lte=now)
    alert.attempts += 1
    return bool(free.filter(attempts=alert.attempts - 1).update(attempts=alert.attempts, held_until=now + _HOLD))


def _settle(alert: Alert, error: BaseException | None) -> None:
    now = timezone.now()
    ended = {"tried_at": now, "held_until": None}
    if not error:
        Alert.objects.filter(pk=alert.pk).update(**ended, sent_at=now, next_attempt_at=None, error="", run=None)
        return
    # Only our own words are known to hold no secret.
    text = str(error) if isinstance(error, NotDelivered) else f"It cannot be sent: {type(error).__name__}"
    if text != alert.error:
        logger.warning("The %s alert '%s' was not sent: %s", alert.channel, alert.message["headline"], text)
    still_ours = Alert.waiting().filter(pk=alert.pk, attempts=alert.attempts)
    still_ours.update(**ended, error=text, next_attempt_at=_next_attempt(alert, error, now))


def _next_attempt(alert: Alert, error: BaseException, now: datetime) -> datetime | None:
    """A message that the receiver will not have is given up soon, as it holds up all that follow."""
    # An event is a record, which does not go stale as news does.
    patience = timedelta.max if alert.event == Alert.Event.LINEAGE else timedelta(days=limits.ALERT_WAITING_DAYS)
    if isinstance(error, Rejected):
        patience = timedelta(minutes=limits.ALERT_REJECTED_MINUTES)
    if alert.event == Alert.Event.TEST or now - alert.created_at > patience:
        return None
    return now + timedelta(seconds=min(5 * alert.attempts, limits.ALERT_RETRY_SECONDS))
