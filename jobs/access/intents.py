"""Does a thing once, however often the request for it arrives."""

import json
from collections.abc import Callable
from typing import TypeVar

from django.contrib.auth.models import User
from django.db import models, transaction
from django.http import HttpRequest

from jobs.access.managed import Author
from jobs.access.rights import Rights
from jobs.errors import Refused, WrongState
from jobs.models import Intent
from jobs.models.digests import Digest

HEADER = "Idempotency-Key"

Made = TypeVar("Made", bound=models.Model)


class KeyReused(Refused):
    status = 422


def key_of(request: HttpRequest) -> str:
    return request.headers.get(HEADER, "")


@transaction.atomic
def once(model: type[Made], make: Callable[[], Made], *, by: Author, key: str, asked: object) -> Made:
    """What `make` gave the first time that this user sent this key. A request that was refused uses no key up."""
    if not (key and isinstance(by, User)):
        return make()
    # A second request waits here until the first has ended.
    intent, is_new = Intent.objects.get_or_create(key=_digest([by.pk, key]), defaults={"request": _digest(asked)})
    if is_new:
        made = make()
        intent.made = made.pk
        intent.save(update_fields=["made"])
        return made
    if intent.request != _digest(asked):
        raise KeyReused(f"This {HEADER} was sent before with another request. Give each request a key of its own")
    if earlier := Rights.of(by).rows(model).filter(pk=intent.made).first():
        return earlier
    raise WrongState(f"This {HEADER} made {model._meta.verbose_name} {intent.made}, which has since been deleted")


def was_sent(key: str, *, by: User) -> bool:
    """If so, `once` will make nothing, and slow work before it can be spared."""
    return bool(key) and Intent.objects.filter(key=_digest([by.pk, key])).exists()


def _digest(facts: object) -> str:
    text = json.dumps(facts, sort_keys=True, default=lambda value: getattr(value, "pk", None) or str(value))
    return Digest.INTENT.of(text)
