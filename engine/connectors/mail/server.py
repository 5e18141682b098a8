"""Which SMTP server takes the mail, from the options or from a `MailServerConnection`."""

import ssl
from dataclasses import dataclass, field
from typing import Any

from engine.connectors.mail.message import TextOf
from engine.connectors.mail.options import MAIL_CONNECTION, MailOptions
from engine.definitions.options import options, tag
from engine.errors import HopError
from engine.runtime.participant import Participant
from engine.tls import tls_context


@options
class MailConnection:
    protocol: str = "SMTP"
    server: str = tag("serverHost", default="")
    port: str = tag("serverPort", default="")
    logs_in: bool = tag("useAuthentication", default=True, label="Use authentication")
    user: str = tag("username", default="")
    password: str = tag(default="", secret=True)
    with_oauth: bool = tag("useXOAuth2", default=False, label="Use XOAUTH2")
    is_secure: bool = tag("useSecureAuthentication", default=True, label="Use secure authentication")
    security: str = tag("secureConnectionType", default="TLS", label="Secure connection type")
    trusted_hosts: str = tag("trustedHosts", default="")
    check_server_identity: bool = tag("checkServerIdentity", default=True)


@dataclass(frozen=True)
class Server:
    host: str
    port: int
    # Encrypted from the first byte, or from a STARTTLS on.
    speaks_ssl: bool
    starts_tls: bool
    checks_certificate: bool
    checks_name: bool
    # Empty for no login.
    user: str
    password: str = field(repr=False)
    with_oauth: bool

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"

    def tls(self) -> ssl.SSLContext:
        return tls_context(verify=self.checks_certificate, check_name=self.checks_name)


def load_connection(owner: Participant[Any], options: MailOptions) -> MailConnection | None:
    name = owner.resolve(options.connection)
    connection = owner.metadata.load(MAIL_CONNECTION, name, MailConnection) if name else None
    if connection and not connection.protocol.upper().startswith("SMTP"):
        raise HopError(f"The mail connection '{name}' is for {connection.protocol}, and sending needs SMTP")
    return connection


def server_of(owner: Participant[Any], settings: MailOptions | MailConnection, text_of: TextOf) -> Server:
    host = text_of(settings.server).strip()
    if not host:
        raise HopError("No SMTP server is set")
    starts_tls = settings.is_secure and settings.security.startswith("TLS")
    speaks_ssl = settings.is_secure and not starts_tls
    port = owner.number(text_of(settings.port), "The SMTP port", blank=465 if speaks_ssl else 25)
    if not 0 < port < 2**16:
        raise HopError(f"There is no port {port}")
    return Server(
        host,
        port,
        speaks_ssl,
        starts_tls,
        checks_certificate=not {"*", host} & {*owner.resolve(settings.trusted_hosts).split()},
        # Only a connection can turn it off. Hop checks the name whatever an action or transform says.
        checks_name=isinstance(settings, MailOptions) or settings.check_server_identity,
        user=text_of(settings.user) if settings.logs_in else "",
        password=owner.password(text_of(settings.password)) if settings.logs_in else "",
        with_oauth=settings.with_oauth and settings.is_secure,
    )
