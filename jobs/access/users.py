"""Adds, changes and removes users. Whatever is done, an admin remains."""

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet

from jobs.access.audit import record
from jobs.access.changes import Values
from jobs.access.passwords import user_with_password
from jobs.access.roles import role_of
from jobs.access.throttling import forget_failures
from jobs.errors import Refused
from jobs.models import Membership, Role


def all_users() -> QuerySet[User]:
    return User.objects.select_related("membership").order_by("username")


def add_user(username: str, password: str, role: str, *, by: User | str, is_active: bool = True) -> User:
    user = User(username=User.normalize_username(username), is_active=is_active)
    user.password = _hashed(password, user)
    with transaction.atomic():
        try:
            user.full_clean()
        except ValidationError as error:
            raise Refused(error.messages[0], field="username") from None
        user.save()
        _set_role(user, role)
        record(by, "user.create", user, f"Role: {role}")
    return user


def user_values(user: User) -> Values:
    return Values({"role": role_of(user), "enabled": user.is_active, "password": user.password}, secret=["password"])


def change_user(
    user: User, *, by: User, version: str = "", password: str = "", role: str = "", is_active: bool | None = None
) -> User:
    """Changes what is given. A new password also ends the user's sessions and any lock-out."""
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
        if is_active is not None:
            user.is_active = is_active
        user.save(update_fields=["password", "is_active"])
        if role:
            _set_role(user, role)
        if changes := user_values(user).changes_since(before):
            record(by, "user.change", user, changes)
    return user


def change_own_password(user: User, current_password: str, password: str, address: str) -> None:
    if user_with_password(user.username, current_password, address) is None:
        raise Refused("This is not your current password.", field="current_password")
    change_user(user, by=user, password=password)


def remove_user(user: User, *, by: User) -> None:
    with transaction.atomic():
        _keep_an_admin_besides(user)
        record(by, "user.delete", user)
        user.delete()


def _hashed(password: str, user: User) -> str:
    try:
        validate_password(password, user)
    except ValidationError as error:
        raise Refused(error.messages[0], field="password") from None
    return make_password(password)


def _set_role(user: User, role: str) -> None:
    user.is_superuser = role == Role.ADMIN
    user.save(update_fields=["is_superuser"])
    user.membership = Membership.objects.update_or_create(user=user, defaults={"role": role})[0]


def _keep_an_admin_besides(user: User) -> None:
    # Locked, or two admins could remove each other at the same moment.
    admins = User.objects.select_for_update().filter(is_superuser=True, is_active=True).order_by("pk")
    if list(admins) == [user]:
        raise Refused(f"{user} is the only admin. Make someone else an admin first.")
