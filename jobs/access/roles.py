"""How roles rank, and where a view needs one."""

from enum import Enum

from jobs.models import Role

_RANKS = {role: rank for rank, role in enumerate(Role)}


class InProject(Enum):
    """A role in the project of whatever a request names. A view that asks for a plain Role needs it in all projects."""

    VIEWER = Role.VIEWER
    OPERATOR = Role.OPERATOR
    DEVELOPER = Role.DEVELOPER
    ADMIN = Role.ADMIN


Need = Role | InProject


def rank(role: Role | None) -> int:
    return _RANKS[role] if role else -1


def lack_of(role: Role, where: str = "") -> str:
    """What someone without the role is told."""
    return f"This needs the {role} role{where and f' in {where}'}. An admin can give it to you."
