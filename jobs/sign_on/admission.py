"""Lets in someone for whom the provider vouches, as a user of their own and with their groups of today."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from itertools import chain, count

from django.contrib.auth.models import Group, User
from django.db import transaction
from django.http import HttpRequest

from jobs import limits
from jobs.access.audit import record, record_once_a_minute
from jobs.access.credentials import address_of
from jobs.access.rights import Rights
from jobs.access.roles import InProject
from jobs.access.sessions import sign_in
from jobs.access.users import lock_admins
from jobs.errors import Forbidden, Refused
from jobs.models import Identity
from jobs.sign_on.claims import Person

_BY = "single sign-on"
# Leaves room for a number within Django's 150.
_NAME_CHARACTERS = 140
_GROUPS_TOLD = 20


def admit(request: HttpRequest, person: Person) -> None:
    """The user and their groups are stored even if they are refused: an admin can find them, and tokens lose roles."""
    user = user_for(person)
    with failures_recorded(request, user):
        if not user.is_active:
            raise Forbidden(f"The user {user} is disabled. An admin can enable it.")
        if not Rights.of(user).meets(InProject.VIEWER):
            raise Forbidden(f"The user {user} has no role yet. Ask an admin for one. {_groups_told(person.groups)}")
    sign_in(request, user, " through single sign-on")
    # Only at a sign-in does the service learn that someone has left a group.
    request.session.set_expiry(timedelta(hours=limits.SIGN_ON_HOURS))


@contextmanager
def failures_recorded(request: HttpRequest, user: User | str = _BY) -> Iterator[None]:
    try:
        yield
    except Refused as refusal:
        record_once_a_minute(user, "login.failed", "", f"From {address_of(request)}. {refusal}")
        raise


@transaction.atomic
def user_for(person: Person) -> User:
    # So that two windows make one user, and two people do not pick one name.
    lock_admins()
    identity = Identity.objects.filter(issuer=person.issuer, subject=person.subject).first() or _add(person)
    _follow_groups(identity, set(person.groups))
    return identity.user


def _add(person: Person) -> Identity:
    user = User.objects.create_user(_free_name(person.name))
    record(_BY, "user.create", user, f"Subject {person.subject} of {person.issuer}")
    return Identity.objects.create(user=user, issuer=person.issuer, subject=person.subject)


def _free_name(wanted: str) -> str:
    stem = re.sub(r"[^\w.@+-]", "_", User.normalize_username(wanted))[:_NAME_CHARACTERS]
    taken = {name.casefold() for name in User.objects.values_list("username", flat=True)}
    names = chain([stem], (f"{stem}-{number}" for number in count(2)))
    return next(name for name in names if name.casefold() not in taken)


def _follow_groups(identity: Identity, names: set[str]) -> None:
    """A group that an admin put the user in is not the provider's to take away."""
    user = identity.user
    named = {group for group in Group.objects.all() if group.name in names}
    present = set(user.groups.all())
    given = set(identity.joined_groups.all()) & present
    joined, left = named - present, given - named
    user.groups.set((present | joined) - left)
    identity.joined_groups.set((given | joined) - left)
    for verb, groups in (("Joined", joined), ("Left", left)):
        if groups:
            record(_BY, "user.change", user, f"{verb} {', '.join(sorted(map(str, groups)))}")


def _groups_told(names: list[str]) -> str:
    if not names:
        return "The provider names no groups."
    more = f" and {len(names) - _GROUPS_TOLD} more" if len(names) > _GROUPS_TOLD else ""
    return f"The provider names the groups {', '.join(map(repr, names[:_GROUPS_TOLD]))}{more}."
