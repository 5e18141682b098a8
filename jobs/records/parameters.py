"""Lets jobs be found by a parameter, though parameters are encrypted."""

import json
from collections.abc import Iterable

from django.utils.crypto import salted_hmac

from engine.masking import MASK
from jobs.errors import Refused
from jobs.models import Job, ParameterDigest
from jobs.models.masked_values import masked

_ROWS_AT_ONCE = 300


def store_digests(jobs: Iterable[Job]) -> None:
    """For jobs that have just been saved."""
    digests = (
        ParameterDigest(job=job, digest=_digest(name, value), created_at=job.created_at)
        for job in jobs
        for name, value in job.parameters.items()
    )
    ParameterDigest.objects.bulk_create(digests, _ROWS_AT_ONCE)


def digest_to_find(text: str) -> int:
    """Of `NAME=value`."""
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise Refused("Give the parameter as NAME=value", field="parameter")
    # A right guess would be masked as the stored value is, so no guess gets an answer.
    if MASK in masked({name: value})[name]:
        raise Refused("Jobs cannot be found by a value that is masked", field="parameter")
    return _digest(name, value)


def _digest(name: str, value: str) -> int:
    keyed = salted_hmac("hopcontrol.parameter", json.dumps([name, value]), algorithm="sha256")
    return int.from_bytes(keyed.digest()[:8], signed=True)
