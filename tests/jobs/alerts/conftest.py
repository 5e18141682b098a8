import json
import os

import pytest
from django.utils import timezone

from hopcontrol import settings as configured
from jobs.alerts.sending import send_due_alerts
from jobs.housekeeping.preferences import change_preferences
from jobs.models import Alert, Status
from jobs.queue.transitions import finish
from tests.servers.programs import HOST
from tests.servers.smtp import smtp_server
from tests.servers.web import web_server


@pytest.fixture
def configure(db):
    return lambda **changes: change_preferences(by="ann", **changes)


@pytest.fixture
def webhook(configure, monkeypatch):
    """`heard()` gives the event and the job of each request so far."""
    # Reading the system's authorities would take most of each test's time.
    monkeypatch.setenv("SSL_CERT_FILE", os.devnull)
    with web_server() as server:
        server.bodies = lambda: [json.loads(seen.body) for seen in server.seen]
        server.heard = lambda: [(body["event"], body["job"]["id"]) for body in server.bodies()]
        configure(alert_webhook=f"{server.url}/hook/s3cret")
        yield server


@pytest.fixture
def use_mail_server(settings):
    def use(server):
        settings.EMAIL_BACKEND = configured.EMAIL_BACKEND
        settings.EMAIL_URL, settings.EMAIL_HOST, settings.EMAIL_PORT = f"smtp://{HOST}", HOST, server.port

    return use


@pytest.fixture
def mailbox(configure, use_mail_server):
    with smtp_server() as server:
        use_mail_server(server)
        configure(alert_emails="ann@example.org")
        yield server


@pytest.fixture
def start(make_job):
    return lambda **fields: make_job(Status.RUNNING, started_at=timezone.now(), **fields)


@pytest.fixture
def end(start):
    """Ends a job, a new one unless it is given, sends what is due, and returns the job's number."""

    def end(status, job=None, reason="Why", **fields):
        job = job or start(**fields)
        assert finish(job, Status(status), reason)
        send_due_alerts()
        return job.pk

    return end


@pytest.fixture
def try_again():
    def try_again():
        Alert.waiting().update(next_attempt_at=timezone.now())
        send_due_alerts()

    return try_again
