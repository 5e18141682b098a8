"""Takes over the users of a Hop Server's hop.pwd, with the passwords that they have there."""

import hashlib
import re
import secrets
from collections.abc import Iterator
from dataclasses import dataclass

import javaproperties
from django.contrib.auth.hashers import PBKDF2PasswordHasher, make_password
from django.contrib.auth.models import User
from django.db import transaction

from jobs.access.users import add_user
from jobs.errors import Refused

_OBSCURED_BYTE = re.compile(r"(U?)([0-9a-z]{4})")


class WrappedMD5Hasher(PBKDF2PasswordHasher):
    """The slow hash of Jetty's MD5. Django puts an ordinary one in its place at the first login."""

    algorithm = "pbkdf2_jetty_md5"

    def encode(self, password: str, salt: str, iterations: int | None = None) -> str:
        return self.encode_digest(self.digest_of(password, salt), salt, iterations)

    def digest_of(self, password: str, salt: str) -> str:
        return hashlib.md5(_jettys_bytes(password), usedforsecurity=False).hexdigest()

    def encode_digest(self, digest: str, salt: str, iterations: int | None = None) -> str:
        return super().encode(digest, salt, iterations)


class WrappedCryptHasher(WrappedMD5Hasher):
    """The same for Unix crypt, whose own salt leads ours."""

    algorithm = "pbkdf2_jetty_crypt"

    def digest_of(self, password: str, salt: str) -> str:
        from passlib.hash import des_crypt  # which few services ever need

        return str(des_crypt.using(salt=salt[:2]).hash(_jettys_bytes(password).partition(b"\0")[0][:8]))


@dataclass(frozen=True)
class Outcome:
    username: str
    # Empty if the user was added.
    refusal: str = ""


def import_users(text: str, role: str) -> Iterator[Outcome]:
    try:
        lines = javaproperties.loads(text)
    except ValueError as error:
        raise Refused(f"This is no hop.pwd: {error}") from None
    for username, value in lines.items():
        credential, *roles = (part.strip() for part in value.split(","))
        try:
            if "default" not in roles:
                raise Refused("It lacks the role 'default', so Hop Server does not let it in either")
            password = _stored(credential)
            with transaction.atomic():
                # The password goes in afterwards: Hop has no rule on its length, and clients rely on it.
                user = add_user(username, secrets.token_urlsafe(), role, by="hop.pwd")
                User.objects.filter(pk=user.pk).update(password=password)
        except Refused as refusal:
            yield Outcome(username, str(refusal))
        else:
            yield Outcome(username)


def _stored(credential: str) -> str:
    if credential.startswith("CRYPT:"):
        if not re.fullmatch(r"CRYPT:[./0-9A-Za-z]{13}", credential):
            raise Refused("Its CRYPT: password is damaged")
        crypt, digest = WrappedCryptHasher(), credential.removeprefix("CRYPT:")
        return crypt.encode_digest(digest, digest[:2] + crypt.salt())
    if credential.startswith("MD5:"):
        if not re.fullmatch(r"MD5:[0-9a-fA-F]{32}", credential):
            raise Refused("Its MD5: password is damaged")
        hasher = WrappedMD5Hasher()
        return hasher.encode_digest(credential.removeprefix("MD5:").lower(), hasher.salt())
    password = _revealed(credential.removeprefix("OBF:")) if credential.startswith("OBF:") else credential
    if not password:
        raise Refused("It has no password")
    return make_password(password)


def _jettys_bytes(password: str) -> bytes:
    return password.encode("latin-1", errors="replace")


def _revealed(obscured: str) -> str:
    """Each byte is four digits of base 36, mixed with its mirror image unless a U marks it as beyond ASCII."""
    numbers = [(wide, int(digits, 36)) for wide, digits in _OBSCURED_BYTE.findall(obscured)]
    try:
        if _OBSCURED_BYTE.sub("", obscured):
            raise ValueError
        return bytes(
            number >> 8 if wide else (sum(divmod(number, 256)) - 254) // 2 for wide, number in numbers
        ).decode()
    except ValueError:
        raise Refused("Its OBF: password is damaged") from None
