"""Keyed digests that outlast a change of the secret key, as what they were made from may be gone by then."""

import hashlib
import hmac
from enum import StrEnum
from functools import cache

from django.conf import settings
from django.db import models

from jobs.models.encrypted import EncryptedBinaryField


class Digest(StrEnum):
    """The values are part of the digests that are stored."""

    INTENT = "jobs.access.intents"
    SERVICE = "jobs.worker.identity"
    WEBHOOK = "hopcontrol.webhook"
    WORK = "hopcontrol.work"

    def of(self, text: str) -> str:
        return hmac.new(_key_of(self, settings.SECRET_KEY), text.encode(), "sha256").hexdigest()


class DigestKey(models.Model):
    """What an earlier secret key gave for one kind of digest. It does not give that secret key away."""

    digest = models.CharField(primary_key=True, max_length=50)
    key = EncryptedBinaryField()


def keep_digest_keys() -> None:
    """Before the secret key changes."""
    for digest in Digest:
        DigestKey.objects.get_or_create(digest=digest, defaults={"key": _key_of(digest, settings.SECRET_KEY)})


@cache
def _key_of(digest: Digest, secret_key: str) -> bytes:
    kept = DigestKey.objects.filter(digest=digest).first()
    return bytes(kept.key) if kept else hashlib.sha256(f"{digest}{secret_key}".encode()).digest()
