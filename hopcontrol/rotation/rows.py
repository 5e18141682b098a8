"""Brings all that the database holds from one secret key to another."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from cryptography.fernet import InvalidToken
from django.apps import apps
from django.conf import settings
from django.contrib.sessions.models import Session
from django.core.exceptions import ImproperlyConfigured
from django.db import connection
from django.db.models import Field, Model, TextField
from django.db.models.functions import Cast, Length

from jobs.database import few_at_a_time
from jobs.models import Job, ParameterDigest
from jobs.models.digests import keep_digest_keys
from jobs.models.encrypted import Encrypted, cipher
from jobs.records.parameters import store_digests

_ROWS_AT_ONCE = 500
# A value can be a whole export zip.
_BYTES_AT_ONCE = 8 * 2**20


def change_key(new_key: str) -> None:
    """In the caller's transaction. From here on, this process uses the new key."""
    keep_digest_keys()
    for model, fields in encrypted_fields().items():
        for keys in _pages(model, fields):
            _encrypt_again(model, fields, keys, new_key)
    settings.SECRET_KEY = new_key
    # Made anew, or the old key would let a password among the parameters be guessed.
    ParameterDigest.objects.all().delete()
    jobs = few_at_a_time(Job.objects.only("parameters", "created_at"), _ROWS_AT_ONCE)
    while some := list(islice(jobs, _ROWS_AT_ONCE)):
        store_digests(some)
    Session.objects.all().delete()


def encrypted_fields() -> dict[type[Model], list[Field]]:
    found: dict[type[Model], list[Field]] = {}
    for model in apps.get_models():
        for field in model._meta.local_concrete_fields:
            if issubclass(type(field), Encrypted):
                found.setdefault(model, []).append(field)
    return found


def _pages(model: type[Model], fields: list[Field]) -> Iterator[list[Any]]:
    """The keys of all rows, a few at a time."""
    page: list[Any] = []
    size = 0
    sizes = model._base_manager.values_list("pk", *(Length(_as_stored(field)) for field in fields))
    for key, *lengths in few_at_a_time(sizes, _ROWS_AT_ONCE):
        page.append(key)
        size += sum(filter(None, lengths))
        if len(page) == _ROWS_AT_ONCE or size >= _BYTES_AT_ONCE:
            yield page
            page, size = [], 0
    yield page


def _encrypt_again(model: type[Model], fields: list[Field], keys: list[Any], new_key: str) -> None:
    """With SQL of its own, as the fields know only one key."""
    old, new = cipher(settings.SECRET_KEY), cipher(new_key)
    meta, quoted, rows = model._meta, connection.ops.quote_name, []
    for key, *tokens in model._base_manager.filter(pk__in=keys).values_list("pk", *map(_as_stored, fields)):
        try:
            renewed = [token and new.encrypt(old.decrypt(token)).decode() for token in tokens]
        except InvalidToken:
            raise ImproperlyConfigured(
                f"Nothing was changed, as row {key} of the table {meta.db_table} is damaged, "
                "or was encrypted with another key. Delete it, or restore a backup"
            ) from None
        rows.append([*renewed, meta.pk.get_db_prep_value(key, connection)])
    columns = ", ".join(f"{quoted(str(field.column))} = %s" for field in fields)
    with connection.cursor() as cursor:
        cursor.executemany(
            f"UPDATE {quoted(meta.db_table)} SET {columns} WHERE {quoted(str(meta.pk.column))} = %s", rows
        )


def _as_stored(field: Field) -> Cast:
    return Cast(field.attname, TextField())
