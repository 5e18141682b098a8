"""Lets an admin see whether alerts arrive. A test takes the way of any other alert, through a worker."""

from contextlib import suppress

from celery import current_app
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from kombu.exceptions import OperationalError

from jobs.access.audit import record
from jobs.access.intents import once
from jobs.alerts.messages import Message
from jobs.alerts.receivers import alert_receivers
from jobs.errors import WrongState
from jobs.models import Alert, NamedReceiver, Preferences


def send_test(named: NamedReceiver | None = None, *, by: User, key: str = "") -> None:
    """To that receiver or to all, unless a test waits already. What waits is tried at once, and goes first."""

    def make() -> Alert:
        receivers = [each for each in alert_receivers(Preferences.locked()) if named in (None, each.stored)]
        if not receivers:
            raise WrongState("There is no receiver. Add one, or save an e-mail address or a webhook first")
        message = Message("This is a test", f"{by} asked for it, to see that alerts arrive", "/settings/")
        tests = [
            receiver.waiting.filter(event=Alert.Event.TEST).first() or receiver.tell(Alert.Event.TEST, message)
            for receiver in receivers
        ]
        now = timezone.now()
        Alert.waiting().filter(next_attempt_at__gt=now).update(next_attempt_at=now)
        record(by, "alerts.test", "Alerts", ", ".join(receiver.name for receiver in receivers))
        transaction.on_commit(_wake_a_sender)
        return tests[0]

    once(Alert, make, by=by, key=key, asked=["test alerts", named])


def _wake_a_sender() -> None:
    # Beat asks too, a few seconds later.
    with suppress(OperationalError, OSError):
        current_app.send_task("jobs.tasks.send_alerts", expires=10)
