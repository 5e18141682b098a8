"""Begins, renews and ends the sessions of browsers."""

from datetime import timedelta

from django.contrib import auth
from django.contrib.auth.models import User
from django.contrib.sessions.backends.base import SessionBase
from django.contrib.sessions.models import Session
from django.db import transaction
from django.http import HttpRequest
from django.utils import timezone

from jobs.access.audit import record
from jobs.access.credentials import address_of

# For the requests that a browser's other windows have already sent.
_FORMER_KEY_LASTS = timedelta(seconds=10)


@transaction.atomic
def sign_in(request: HttpRequest, user: User, way: str = "") -> None:
    request.session.clear_expired()
    auth.login(request, user)
    record(user, "login", detail=f"From {address_of(request)}{way}")


def outlast_new_password(session: SessionBase, user: User) -> None:
    """Gives the session a new key, if it is the user's. Called in the transaction that stores the password.

    Django's update_session_auth_hash ends the former key at once. The answer to a live update that still has that key
    then deletes the new cookie, which signs every window out.
    """
    if session.get(auth.SESSION_KEY) == str(user.pk) and (former_key := session.session_key):
        session[auth.HASH_SESSION_KEY] = user.get_session_auth_hash()
        session.cycle_key()
        # The end is part of the data too, or saving the former session would prolong it.
        session.set_expiry(_FORMER_KEY_LASTS)
        data = session.encode(dict(session.items()))
        Session.objects.create(session_key=former_key, session_data=data, expire_date=session.get_expiry_date())
        session.set_expiry(None)


def end_sessions_of(user: User) -> None:
    for session in Session.objects.filter(expire_date__gt=timezone.now()):
        if session.get_decoded().get(auth.SESSION_KEY) == str(user.pk):
            session.delete()
