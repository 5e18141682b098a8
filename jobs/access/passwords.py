"""Checks a name and password, paying for the slow hash only the first time that they are right."""

import threading

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.utils.crypto import constant_time_compare, salted_hmac

from jobs.access import throttling
from jobs.access.audit import record

# By user. A proof covers the stored hash too, so a password changed through any process matches it no more.
_proofs: dict[int, str] = {}
# A name's attempts take turns, or a burst of guesses would all be tried before the first had been counted.
_turns = [threading.Lock() for _ in range(64)]


def user_with_password(username: str, password: str, address: str) -> User | None:
    """Raises Overloaded during a lock-out, even for the right password: else guessing could go on."""
    with _turns[hash(username) % len(_turns)]:
        return _attempt(username, password, address)


def _attempt(username: str, password: str, address: str) -> User | None:
    throttling.refuse_if_locked(username, address)
    active = User.objects.filter(is_active=True)
    user = active.filter(username=username).first() if username.isprintable() else None
    if user and _is_right(user, password):
        return user
    if user:
        record(user, "login.failed", detail=f"From {address}")
    else:
        # So that the time taken does not tell which names exist.
        make_password(password)
    throttling.count_failure(username, address)
    return None


def _is_right(user: User, password: str) -> bool:
    if constant_time_compare(_proofs.get(user.pk, ""), _proof(user, password)):
        return True
    if not user.check_password(password):
        return False
    _proofs[user.pk] = _proof(user, password)
    return True


def _proof(user: User, password: str) -> str:
    return salted_hmac(user.password, password, algorithm="sha256").hexdigest()
