"""Lets the service recognise a request that one of its own jobs has sent."""

from django.utils.crypto import salted_hmac


def service_id() -> str:
    """The same in every role, since they share the secret key."""
    return salted_hmac(__name__, "", algorithm="sha256").hexdigest()[:16]
