"""Tells people, by e-mail and by webhook, that a job failed, and that its file works again."""

import html
import json
import logging
from datetime import timedelta
from http.client import HTTPException
from urllib.parse import unquote
from urllib.request import HTTPHandler, HTTPSHandler, OpenerDirector, ProxyHandler, Request, UnknownHandler

import urllib3
from django.conf import settings
from django.core.mail import send_mail
from django.utils import timezone

from engine.tls import tls_context
from jobs import limits
from jobs.history import runs_of_the_same_file
from jobs.models import Alert, Job, Preferences, Status
from jobs.models.preferences import split_addresses

logger = logging.getLogger(__name__)


def raise_alerts(job: Job) -> None:
    """Stores the alerts that a job's end calls for."""
    preferences = Preferences.load()
    targets = {Alert.Channel.EMAIL: preferences.alert_emails, Alert.Channel.WEBHOOK: preferences.alert_webhook}
    if any(targets.values()) and (event := _event_of(job)):
        Alert.objects.bulk_create(
            Alert(job=job, event=event, channel=channel) for channel in targets if targets[channel]
        )


def send_due_alerts() -> None:
    for alert in (
        Alert.objects.filter(next_attempt_at__lte=timezone.now()).select_related("job__project").order_by("id")
    ):
        row = Alert.objects.filter(pk=alert.pk)
        attempt = alert.attempts + 1
        again = timezone.now() + timedelta(seconds=30 * 2**alert.attempts) if attempt < limits.ALERT_ATTEMPTS else None
        if not row.filter(attempts=alert.attempts).update(attempts=attempt, next_attempt_at=again):
            continue  # Another worker took it.
        try:
            (_send_email if alert.channel == Alert.Channel.EMAIL else _call_webhook)(alert, Preferences.load())
        except (OSError, HTTPException, ValueError) as error:
            logger.warning("The %s alert for job %s was not sent: %s", alert.channel, alert.job_id, error)
            row.update(error=str(error))
        else:
            row.update(sent_at=timezone.now(), next_attempt_at=None, error="")


def _event_of(job: Job) -> Alert.Event | None:
    if job.status == Status.FAILED:
        return Alert.Event.FAILED
    if job.status != Status.COMPLETED:
        return None
    earlier = {"schedule": job.schedule_id, "created_at__lt": job.created_at}
    failures = runs_of_the_same_file(job, Status.FAILED).filter(**earlier)
    if success := runs_of_the_same_file(job, Status.COMPLETED).filter(**earlier).first():
        failures = failures.filter(created_at__gt=success.created_at)
    # A failure that a retry made good raised no alert, and so has no recovery.
    return Alert.Event.RECOVERED if failures.filter(alerts__isnull=False).exists() else None


def _headline(alert: Alert) -> str:
    return " ".join(f"{alert.job.file} {alert.event} (job {alert.job_id})".split())


def _link(job: Job) -> str:
    return f"{settings.PUBLIC_URL}/jobs/{job.pk}/" if settings.PUBLIC_URL else ""


def _send_email(alert: Alert, preferences: Preferences) -> None:
    if not settings.EMAIL_URL:
        raise ValueError("EMAIL_URL names no mail server")
    job = alert.job
    lines = [
        _headline(alert),
        job.reason,
        f"Project: {job.project or 'none'}",
        f"Started by: {job.started_by}",
        _link(job),
    ]
    send_mail(f"[Hop Control] {_headline(alert)}", "\n".join(lines), None, split_addresses(preferences.alert_emails))


def _call_webhook(alert: Alert, preferences: Preferences) -> None:
    job = alert.job
    text = f"{_headline(alert)}: {job.reason}"
    body = {
        "event": alert.event,
        # Chat services show this key, and would take <...> in it for a mention or a link.
        "text": html.escape(text, quote=False),
        "job": {name: getattr(job, name) for name in ("id", "file", "status", "reason", "commit", "started_by")},
        "project": job.project.name if job.project else None,
        "url": _link(job),
    }
    if (status := _post(preferences.alert_webhook, body)) >= 300:
        raise ValueError(f"The webhook answered {status}")


def _post(address: str, body: object) -> int:
    """Through the proxy that the environment names. It follows no redirect, which would drop the body."""
    url = urllib3.util.parse_url(address)
    headers = urllib3.make_headers(user_agent="Hop Control", basic_auth=url.auth and unquote(url.auth))
    opener = OpenerDirector()
    for handler in (ProxyHandler(), HTTPHandler(), HTTPSHandler(context=tls_context()), UnknownHandler()):
        opener.add_handler(handler)
    request = Request(
        url._replace(auth=None).url, json.dumps(body).encode(), headers | {"Content-Type": "application/json"}
    )
    with opener.open(request, timeout=limits.ALERT_SECONDS) as response:
        return response.status
