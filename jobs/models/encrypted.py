"""Model fields that are encrypted at rest with the secret key. They cannot be searched or sorted."""

import base64
import json
from functools import cache
from typing import Any

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db import models
from django.utils.crypto import salted_hmac


@cache
def cipher(secret_key: str) -> Fernet:
    key = salted_hmac("hopcontrol.encrypted", "", secret_key, algorithm="sha256").digest()
    return Fernet(base64.urlsafe_b64encode(key))


def _encrypt(plain: bytes) -> str:
    return cipher(settings.SECRET_KEY).encrypt(plain).decode()


def _decrypt(token: str) -> bytes:
    try:
        return cipher(settings.SECRET_KEY).decrypt(token)
    except InvalidToken:
        raise ImproperlyConfigured(
            "The database was encrypted with another secret key. Give every role the same HOPCONTROL_SECRET_KEY, "
            "or put back the file secret-key in the data folder. If `hopcontrol rotate-key` was cut short, run it again"
        ) from None


class Encrypted:
    """Goes before the field class whose values, forms and serialisation it keeps."""

    def db_type(self, connection: Any) -> str:
        return "text"

    def get_internal_type(self) -> str:
        return "TextField"

    def get_placeholder(self, value: Any, compiler: Any, connection: Any) -> str:
        return "%s"

    def get_db_prep_value(self, value: Any, connection: Any, prepared: bool = False) -> str | None:
        return None if value is None else _encrypt(self._to_bytes(value))

    def from_db_value(self, token: str | None, expression: Any, connection: Any) -> Any:
        return None if token is None else self._from_bytes(_decrypt(token))

    def _to_bytes(self, value: Any) -> bytes:
        return json.dumps(value).encode()

    def _from_bytes(self, plain: bytes) -> Any:
        return json.loads(plain)


class EncryptedTextField(Encrypted, models.TextField):
    pass


class EncryptedJSONField(Encrypted, models.JSONField):
    pass


class EncryptedBinaryField(Encrypted, models.BinaryField):
    def _to_bytes(self, value: Any) -> bytes:
        return bytes(value)

    def _from_bytes(self, plain: bytes) -> Any:
        return plain
