"""The e-mail backend of alerts."""

from functools import cached_property
from ssl import SSLContext

from django.core.mail.backends import smtp

from engine.tls import tls_context


class EmailBackend(smtp.EmailBackend):
    """Trusts the same servers as a job does."""

    @cached_property
    def ssl_context(self) -> SSLContext:
        return tls_context()
