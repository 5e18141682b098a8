"""What a user's role is, and whether it suffices."""

from django.contrib.auth.models import AnonymousUser, User

from jobs.models import Role

_RANKS = {role: rank for rank, role in enumerate(Role)}


def role_of(user: User | AnonymousUser) -> Role | None:
    if user.is_superuser:
        return Role.ADMIN
    membership = getattr(user, "membership", None)
    return Role(membership.role) if membership else None


def has_role(user: User | AnonymousUser, least: Role) -> bool:
    role = role_of(user)
    return role is not None and _RANKS[role] >= _RANKS[least]


def lack_of(role: Role) -> str:
    """What someone without the role is told."""
    return f"This needs the {role} role. An admin can give it to you."
