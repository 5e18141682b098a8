"""What the provider says of someone, as far as the service uses it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.conf import settings

from jobs.errors import Refused
from jobs.models.identities import SUBJECT_CHARACTERS


@dataclass(frozen=True)
class Person:
    issuer: str
    subject: str
    name: str
    groups: list[str]

    @classmethod
    def from_claims(cls, claims: Mapping[str, Any]) -> "Person":
        subject = claims["sub"]
        if not (isinstance(subject, str) and subject.isprintable() and 0 < len(subject) <= SUBJECT_CHARACTERS):
            raise Refused(f"The provider's claim 'sub' should be a text of 1 to {SUBJECT_CHARACTERS} characters.")
        name = claims.get("preferred_username") or claims.get("email") or subject
        return cls(claims["iss"], subject, str(name), _groups_in(claims))


def _groups_in(claims: Mapping[str, Any]) -> list[str]:
    claim = settings.OIDC_GROUPS_CLAIM
    # Entra ID sends only a link for someone in over 200 groups, who must not pass for someone in none.
    if claim not in claims and claim in claims.get("_claim_names", ()):
        raise Refused(f"The provider left out the claim '{claim}', as it does for someone in too many groups.")
    given = claims.get(claim) or []
    names = [given] if isinstance(given, str) else given
    if not (isinstance(names, list) and all(isinstance(name, str) for name in names)):
        raise Refused(f"The provider's claim '{claim}' should be a list of names.")
    return sorted(set(names))
