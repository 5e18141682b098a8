"""Hands one alert to its receiver, or says why not in words that hold no secret."""

import html
import smtplib
from base64 import b64encode
from contextlib import suppress
from email.utils import format_datetime

from django.conf import settings
from django.core.mail import EmailMessage, get_connection

from engine.errors import HopError
from engine.masking import Mask
from engine.optional import require
from jobs import limits
from jobs.alerts.errors import NotDelivered, Rejected, require_success
from jobs.alerts.messages import JOB_FIELDS, Message
from jobs.alerts.notifying import notify
from jobs.alerts.receivers import Receiver
from jobs.alerts.web_requests import call
from jobs.models import Alert
from jobs.process.storable import storable


def deliver(alert: Alert, receiver: Receiver) -> None:
    if alert.channel == Alert.Channel.LINEAGE:
        _send_event(alert, receiver)
    else:
        senders = {
            Alert.Channel.EMAIL: _send_email,
            Alert.Channel.WEBHOOK: _call_webhook,
            Alert.Channel.APPRISE: notify,
        }
        senders[receiver.channel](alert, Message(**alert.message), receiver.address)


def _send_event(alert: Alert, receiver: Receiver) -> None:
    try:
        require("openlineage.client", "openlineage")
    except HopError as error:
        raise NotDelivered(str(error)) from None
    from jobs.alerts.openlineage import post_event  # which loads that client

    try:
        status = post_event(alert.run or {}, receiver.address, receiver.api_key)
    except OSError as error:
        # Its text has the URL.
        raise NotDelivered(f"The OpenLineage receiver cannot be reached: {type(error).__name__}") from None
    require_success(status, "The OpenLineage receiver")


def _send_email(alert: Alert, message: Message, address: str) -> None:
    if not settings.EMAIL_URL:
        raise NotDelivered("EMAIL_URL names no mail server")
    facts = {"Project": message.project, "Started by": message.job.get("started_by")}
    lines = [
        message.headline,
        message.reason,
        *(f"{name}: {fact}" for name, fact in facts.items() if fact),
        message.link,
    ]
    subject = " ".join(f"[Hop Control] {message.headline}".split())
    # Mailboxes sort by the date, and a backlog arrives all at once.
    mail = EmailMessage(subject, "\n".join(lines), to=[address], headers={"Date": format_datetime(alert.created_at)})
    server = get_connection()
    try:
        server.open()
        server.send_messages([mail])
    except smtplib.SMTPRecipientsRefused as error:
        (reply,) = error.recipients.values()
        raise NotDelivered(f"The mail server refused this address: {_reply(*reply)}") from None
    except smtplib.SMTPResponseException as error:
        kind = Rejected if isinstance(error, smtplib.SMTPDataError) and error.smtp_code >= 500 else NotDelivered
        raise kind(f"The mail server answered {_reply(error.smtp_code, error.smtp_error)}") from None
    except UnicodeEncodeError:
        raise NotDelivered("The user and the password in EMAIL_URL can only have ASCII characters") from None
    except (OSError, ValueError) as error:
        raise NotDelivered(f"The mail cannot be sent: {error}") from None
    finally:
        # A mail that was taken is not sent again for a failed goodbye.
        with suppress(OSError):
            server.close()


def _reply(code: int, text: bytes | str) -> str:
    """A server may repeat the login that it was sent."""
    user, password = settings.EMAIL_HOST_USER or "", settings.EMAIL_HOST_PASSWORD or ""
    as_sent = [b64encode(login.encode()).decode() for login in (password, f"\0{user}\0{password}")]
    text = text.decode(errors="replace") if isinstance(text, bytes) else text
    return storable(f"{code} {Mask([password, *as_sent])(text)}")[: limits.REASON_CHARACTERS]


def _call_webhook(alert: Alert, message: Message, address: str) -> None:
    body = {
        "id": alert.pk,
        "event": alert.event,
        "time": alert.created_at.isoformat(),
        # Chat services show this key, and would take <...> in it for a mention or a link.
        "text": html.escape(f"{message.headline}: {message.reason}\n{message.link}".strip(), quote=False),
        # Every event has these keys, so that a program which reads them never fails on one.
        "job": message.job or dict.fromkeys(JOB_FIELDS, "") | {"id": None, "reason": message.reason},
        "project": message.project,
        "topic": message.topic,
        "url": message.link,
    }
    call(address, "The webhook", body)
