"""Adds, changes and removes users. Whatever is done, an admin remains."""

import secrets

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.contrib.sessions.backends.base import SessionBase
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet

from jobs.access.audit import record
from jobs.access.changes import Values
from jobs.access.grants import role_in_all_projects, set_role_in_all_projects
from jobs.access.passwords import user_with_password
from jobs.access.sessions import end_sessions_of, outlast_new_password
from jobs.access.throttling import end_every_lock_out, forget_failures
from jobs.access.tokens import is_a_token, refuse_limited_token
from jobs.errors import Refused
from jobs.models import Identity, Role


def all_users() -> QuerySet[User]:
    return User.objects.select_related("identity").prefetch_related("grants", "groups").order_by("username")


def add_user(username: str, password: str, role: str | None, *, by: User | str, is_active: bool = True) -> User:
    user = User(username=User.normalize_username(username), is_active=is_active)
    user.password = _hashed(password, user)
    with transaction.atomic():
        _refuse_a_namesake_of(user)
        try:
            user.full_clean()
        except ValidationError as error:
            raise Refused(error.messages[0], field="username") from None
        user.save()
        set_role_in_all_projects(user, role)
        record(by, "user.create", user, f"Role: {role or 'none'}")
    return user


def user_values(user: User) -> Values:
    return Values(
        {"role": role_in_all_projects(user), "enabled": user.is_active, "password": user.password}, secret=["password"]
    )


def change_user(
    user: User,
    *,
    by: User | str,
    session: SessionBase | None = None,
    version: str = "",
    password: str = "",
    role: str | None = "",
    is_active: bool | None = None,
) -> User:
    """Changes what is given. A role of None takes away the one in all projects.

    A new password ends any lock-out, and the user's sessions but the `session` that asks.
    """
    hashed = _hashed(password, user) if password else ""
    with transaction.atomic():
        if is_active is False or role not in ("", Role.ADMIN):
            _keep_an_admin_besides(user)
        user.refresh_from_db(from_queryset=User.objects.select_for_update())
        before = user_values(user)
        before.refuse_if_stale(version)
        if password:
            user.password = hashed
            forget_failures(user.username)
            if session is not None:
                outlast_new_password(session, user)
        if is_active is not None and is_active != user.is_active:
            user.is_active = is_active
            # On enabling too: a sign-in may have been under way as the user was disabled.
            end_sessions_of(user)
        user.save(update_fields=["password", "is_active"])
        if role != "":
            set_role_in_all_projects(user, role)
        if changes := user_values(user).changes_since(before):
            record(by, "user.change", user, changes)
    return user


def change_own_password(user: User, current_password: str, password: str, address: str, session: SessionBase) -> None:
    refuse_limited_token(user, "change the password")
    _refuse_single_sign_on(user)
    if user_with_password(user.username, current_password, address) is None:
        raise Refused("This is not your current password.", field="current_password")
    change_user(user, by=user, session=session, password=password)


def reset_password(username: str, *, by: str) -> str:
    """Gives the new password. Every lock-out ends, as one who has tried several names may have locked an address."""
    user = all_users().filter(username=username, is_active=True).first()
    if user is None:
        admins = ", ".join(admin.username for admin in _admins()) or "none"
        raise Refused(f"No enabled user is called '{username}'. The admins are: {admins}")
    password = secrets.token_urlsafe(12)
    change_user(user, by=by, password=password)
    end_every_lock_out()
    return password


def remove_user(user: User, *, by: User) -> None:
    with transaction.atomic():
        _keep_an_admin_besides(user)
        record(by, "user.delete", user)
        user.delete()


def _refuse_single_sign_on(user: User) -> None:
    if hasattr(user, "identity"):
        raise Refused(f"{user} uses single sign-on, and has no password here.", field="password")


def _hashed(password: str, user: User) -> str:
    _refuse_single_sign_on(user)
    if is_a_token(password):
        raise Refused("This has the form of an API token, and would be taken for one.", field="password")
    try:
        validate_password(password, user)
    except ValidationError as error:
        raise Refused(error.messages[0], field="password") from None
    return make_password(password)


def _admins() -> QuerySet[User]:
    """Those who get in while the provider of single sign-on is down."""
    admins = User.objects.filter(is_superuser=True, is_active=True)
    return admins.exclude(pk__in=Identity.objects.values("user")).order_by("pk")


def lock_admins() -> list[User]:
    """Makes changes that depend on who else there is take turns."""
    return list(_admins().select_for_update())


def _refuse_a_namesake_of(user: User) -> None:
    # No constraint can do this: stored users may already differ only in case, and SQLite folds only ASCII.
    lock_admins()
    for name in User.objects.values_list("username", flat=True):
        if name.casefold() == user.username.casefold():
            raise Refused(f"A user called {name} already exists.", field="username")


def _keep_an_admin_besides(user: User) -> None:
    if lock_admins() == [user]:
        raise Refused(f"{user} is the only admin with a password. Make another such admin first.")
