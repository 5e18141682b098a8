"""Slows down the guessing of passwords. Failures are counted in the database, so every web process sees them."""

from datetime import datetime, timedelta

from django.db.models import Q
from django.utils import timezone
from django.utils.crypto import salted_hmac

from jobs import limits
from jobs.errors import Overloaded
from jobs.models import LoginFailure


def refuse_if_locked(username: str, address: str) -> None:
    """The tight limit is on a name at one address, so that a stranger cannot cheaply lock its owner out."""
    name = _digest(username)
    recent = LoginFailure.objects.filter(Q(username=name) | Q(address=address), created_at__gt=_window_start())
    failures = list(recent.values_list("username", "address"))
    of_name, of_address = (sum(value in failure for failure in failures) for value in (name, address))
    if (
        failures.count((name, address)) >= limits.LOGIN_FAILURES_OF_USER_AT_ADDRESS
        or max(of_name, of_address) >= limits.LOGIN_FAILURES_OF_USER_OR_ADDRESS
    ):
        raise Overloaded(f"Too many failed logins. Try again in {limits.LOGIN_WINDOW_SECONDS // 60} minutes.")


def count_failure(username: str, address: str) -> None:
    LoginFailure.objects.filter(created_at__lte=_window_start()).delete()
    LoginFailure.objects.create(username=_digest(username), address=address)


def forget_failures(username: str) -> None:
    LoginFailure.objects.filter(username=_digest(username)).delete()


def end_every_lock_out() -> None:
    LoginFailure.objects.all().delete()


def _digest(username: str) -> str:
    return salted_hmac(__name__, username, algorithm="sha256").hexdigest()


def _window_start() -> datetime:
    return timezone.now() - timedelta(seconds=limits.LOGIN_WINDOW_SECONDS)
