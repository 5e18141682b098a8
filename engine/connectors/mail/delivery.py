"""The conversation with an SMTP server."""

import base64
import ipaddress
import smtplib
import socket
import ssl
from contextlib import closing, suppress
from email.message import EmailMessage
from typing import Any

from engine.connectors.mail.server import Server
from engine.errors import HopError
from engine.runtime.blocking import cut, until_stopped
from engine.runtime.participant import Participant

# RFC 5321's longest wait, which is for the answer to a whole message.
TIMEOUT_SECONDS = 600


def deliver(owner: Participant[Any], server: Server, message: EmailMessage) -> None:
    """To all of its recipients, or to none."""
    sessions: list[smtplib.SMTP] = []

    def converse() -> None:
        with closing(_connect(server)) as session:
            sessions.append(session)
            owner.raise_if_stopped()
            _secure(session, server)
            if server.user and session.has_extn("auth"):
                _log_in(session, server)
            _send(session, message)
            # The mail is taken, however the server says goodbye.
            with suppress(OSError):
                session.quit()

    def abandon() -> None:
        for session in sessions:
            cut(session.sock)

    owner.log.detailed(f"Sending through {server}" + (f" as {server.user}" if server.user else ""))
    try:
        until_stopped(owner, converse, abandon)
    except smtplib.SMTPAuthenticationError as error:
        raise HopError(f"{server} refused the login of {server.user}: {_said(error.smtp_error)}") from None
    except smtplib.SMTPResponseException as error:
        raise HopError(f"{server} refused the mail: {error.smtp_code} {_said(error.smtp_error)}") from None
    except ssl.SSLCertVerificationError as error:
        raise HopError(f"The certificate of {server} is not trusted: {error.verify_message}") from None
    except (OSError, UnicodeError) as error:
        raise HopError(f"The mail could not be sent through {server}: {error}") from None


def _connect(server: Server) -> smtplib.SMTP:
    settings: dict[str, Any] = {"local_hostname": socket.gethostname(), "timeout": TIMEOUT_SECONDS}
    if server.speaks_ssl:
        return smtplib.SMTP_SSL(server.host, server.port, context=server.tls(), **settings)
    return smtplib.SMTP(server.host, server.port, **settings)


def _secure(session: smtplib.SMTP, server: Server) -> None:
    session.ehlo_or_helo_if_needed()
    if server.starts_tls and session.has_extn("starttls"):
        session.starttls(context=server.tls())
        session.ehlo_or_helo_if_needed()
    elif server.starts_tls and not (session.sock and ipaddress.ip_address(session.sock.getpeername()[0]).is_loopback):
        raise HopError(f"{server} does not offer TLS. To send in the clear, turn secure authentication off")


def _log_in(session: smtplib.SMTP, server: Server) -> None:
    if server.with_oauth:
        _authenticate(session, "XOAUTH2", f"user={server.user}\1auth=Bearer {server.password}\1\1")
    elif "PLAIN" in session.esmtp_features["auth"].upper().split():
        _authenticate(session, "PLAIN", f"\0{server.user}\0{server.password}")
    else:
        session.login(server.user, server.password)


def _authenticate(session: smtplib.SMTP, mechanism: str, secret: str) -> None:
    """smtplib's own way takes only ASCII."""
    code, answer = session.docmd("AUTH", f"{mechanism} {base64.b64encode(secret.encode()).decode()}")
    if code != 235:
        raise smtplib.SMTPAuthenticationError(code, answer)


def _send(session: smtplib.SMTP, message: EmailMessage) -> None:
    """smtplib's `send_message` would go on with the recipients that are left."""
    recipients = [each.addr_spec for name in ("To", "Cc", "Bcc") if name in message for each in message[name].addresses]
    del message["Bcc"]
    _expect(session.mail(message["From"].addresses[0].addr_spec), "the sender")
    for recipient in recipients:
        _expect(session.rcpt(recipient), recipient)
    _expect(session.data(message.as_bytes()), "the message")


def _expect(reply: tuple[int, bytes], subject: str) -> None:
    if reply[0] not in (250, 251):
        raise smtplib.SMTPResponseException(reply[0], f"{_said(reply[1])} (for {subject})")


def _said(answer: bytes | str) -> str:
    return answer if isinstance(answer, str) else answer.decode(errors="replace")
