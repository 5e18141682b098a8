"""Adds, changes and removes users. Whatever is done, an admin remains."""

from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet

from jobs.access.audit import record
from jobs.access.passwords import user_with_password
from jobs.access.roles import role_of
from jobs.access.throttling import forget_failures
from jobs.errors import Refused
from jobs.models import Membership, Role


def all_users() -> QuerySet[User]:
    return User.objects.select_related("membership").order_by("username")


def add_user(username: str, password: str, role: str, *, by: User | str, is_active: bool = True) -> User:
    user = User(username=User.normalize_username(username), is_active=is_active)
    _set_password(user, password)
    with transaction.atomic():
        try:
            user.full_clean()
        except ValidationError as error:
            raise Refused(error.messages[0], field="username") from None
        user.save()
        _set_role(user, role)
        record(by, "user.create", user, f"Role: {role}")
    return user


def change_user(user: User, *, by: User, password: str = "", role: str = "", is_active: bool | None = None) -> User:
    """Changes what is given. A new password also ends the user's sessions and any lock-out."""
    changes = []
    if password:
        _set_password(user, password)
        changes.append("New password")
    with transaction.atomic():
        if is_active is False or role not in ("", Role.ADMIN):
            _keep_an_admin_besides(user)
        if password:
            user.save(update_fields=["password"])
            forget_failures(user.username)
        if is_active is not None and is_active != user.is_active:
            user.is_active = is_active
            user.save(update_fields=["is_active"])
            changes.append("Enabled" if is_active else "Disabled")
        if role and role != role_of(user):
            _set_role(user, role)
            changes.append(f"Role: {role}")
        if changes:
            record(by, "user.change", user, ". ".join(changes))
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


def _set_password(user: User, password: str) -> None:
    try:
        validate_password(password, user)
    except ValidationError as error:
        raise Refused(error.messages[0], field="password") from None
    user.set_password(password)


def _set_role(user: User, role: str) -> None:
    user.is_superuser = role == Role.ADMIN
    user.save(update_fields=["is_superuser"])
    user.membership = Membership.objects.update_or_create(user=user, defaults={"role": role})[0]


def _keep_an_admin_besides(user: User) -> None:
    # Locked, or two admins could remove each other at the same moment.
    admins = User.objects.select_for_update().filter(is_superuser=True, is_active=True).order_by("pk")
    if list(admins) == [user]:
        raise Refused(f"{user} is the only admin. Make someone else an admin first.")
