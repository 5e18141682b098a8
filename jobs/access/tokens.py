"""Issues, checks and revokes API tokens."""

import hashlib
import re
import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from jobs.access.audit import record
from jobs.access.rights import Rights
from jobs.errors import Forbidden, Refused
from jobs.models import ApiToken, Project, Role

_PREFIX = "hct_"
# 32 random bytes are 43 characters.
_SHAPE = re.compile(rf"{_PREFIX}[\w-]{{43}}")
# A poll should not write to the database each time.
_NOTE_USE_EVERY = timedelta(minutes=1)


def is_a_token(text: str) -> bool:
    """Whether or not it works."""
    return bool(_SHAPE.fullmatch(text.strip()))


@transaction.atomic
def issue_token(
    user: User, name: str, days: int | None = None, project: Project | None = None, role: str | None = None
) -> tuple[ApiToken, str]:
    """The record, and the secret that cannot be had again. Without `days` it never expires."""
    refuse_limited_token(user, "make a token")
    held = Rights.of(user).project_ids(Role(role)) if role else None
    if held is not None and not (project.pk in held if project else held):
        raise Refused(
            f"A token cannot do more than you can, and you are no {role} {'there' if project else 'of any project'}",
            field="role",
        )
    secret = _PREFIX + secrets.token_urlsafe(32)
    expires_at = timezone.now() + timedelta(days=days) if days else None
    token = ApiToken.objects.create(
        user=user, name=name, digest=_digest(secret), hint=secret[:8], expires_at=expires_at, project=project, role=role
    )
    limits = [f"only in {project}" if project else "", f"at most {role}" if role else ""]
    record(user, "token.create", token, ", ".join(filter(None, limits)))
    return token, secret


@transaction.atomic
def revoke_token(token: ApiToken, *, by: User) -> None:
    record(by, "token.revoke", token, f"Of {token.user}")
    token.delete()


def tokens_managed_by(user: User) -> QuerySet[ApiToken]:
    tokens = ApiToken.objects.select_related("user", "project").order_by("-id")
    rights = Rights.of(user)
    if rights.token and rights.token.is_limited:
        return tokens.filter(pk=rights.token.pk)
    return tokens if rights.has(Role.ADMIN) else tokens.filter(user=user)


def refuse_limited_token(user: User, deed: str) -> None:
    """For what would get it past its limits."""
    if (token := Rights.of(user).token) and token.is_limited:
        raise Forbidden(f"A token that is limited to a project or a role cannot {deed}.")


def user_with_token(secret: str) -> User | None:
    tokens = ApiToken.objects.select_related("user")
    token = tokens.filter(digest=_digest(secret.strip()), user__is_active=True).first()
    if token is None or token.expired:
        return None
    if not token.last_used_at or timezone.now() - token.last_used_at > _NOTE_USE_EVERY:
        ApiToken.objects.filter(pk=token.pk).update(last_used_at=timezone.now())
    # Rights.of reads it, wherever the user is passed on to.
    token.user.token_in_use = token  # type: ignore[attr-defined]
    return token.user


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
