import email
import email.policy
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from aiosmtpd.controller import Controller
from django.utils import timezone

from hopcontrol import settings as configured
from jobs.alerts import send_due_alerts
from jobs.models import Alert, Job, Preferences, Status
from jobs.queue.transitions import finish
from tests.servers.certificates import make_private_authority
from tests.servers.programs import HOST, free_port
from tests.servers.smtp import smtp_server
from tests.servers.web import answer, web_server


@pytest.fixture
def webhook(db):
    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            server.headers = self.headers
            server.bodies.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(server.status)
            self.end_headers()

    with HTTPServer((HOST, 0), Receiver) as server:
        server.bodies, server.status = [], 204
        Preferences.objects.create(pk=1, alert_webhook=f"http://a:b@{HOST}:{server.server_port}/hook")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def end(make_job):
    def end(status, reason="Why", **fields):
        finish(make_job(Status.RUNNING, **fields), status, reason)
        send_due_alerts()

    return end


def test_failures_and_the_first_success_after_them_are_reported(end, webhook):
    for status in ("completed", "failed", "failed", "cancelled", "completed", "completed"):
        end(Status(status), "<!channel> broke")
        end(Status.COMPLETED, file="greet.hwf")
    assert [body["event"] for body in webhook.bodies] == ["failed", "failed", "recovered"]
    assert webhook.bodies[0]["job"]["reason"] == "<!channel> broke"
    assert "&lt;!channel&gt; broke" in webhook.bodies[0]["text"]
    assert webhook.headers["Authorization"] == "Basic YTpi"


def test_a_failure_that_a_retry_makes_good_is_not_reported(end, webhook):
    end(Status.FAILED, retries=1)
    Job.objects.filter(attempt=2).update(status=Status.RUNNING)
    assert finish(Job.objects.get(attempt=2), Status.COMPLETED, "Done")
    assert not Alert.objects.exists()


def test_an_alert_that_is_not_taken_is_sent_again_later(end, webhook):
    webhook.status = 500
    end(Status.FAILED)
    send_due_alerts()
    assert Alert.objects.values_list("attempts", "error", "sent_at").get() == (1, "The webhook answered 500", None)
    webhook.status = 200
    Alert.objects.update(next_attempt_at=timezone.now())
    send_due_alerts()
    assert Alert.objects.get().sent_at and len(webhook.bodies) == 2


def test_a_failure_is_mailed(end, settings):
    envelopes = []

    class Mailbox:
        async def handle_DATA(self, server, session, envelope):
            envelopes.append(envelope)
            return "250 OK"

    server = Controller(Mailbox(), hostname=HOST, port=free_port())
    settings.EMAIL_BACKEND = configured.EMAIL_BACKEND
    settings.EMAIL_URL, settings.EMAIL_HOST, settings.EMAIL_PORT = f"smtp://{HOST}", HOST, server.port
    Preferences.objects.create(pk=1, alert_emails="ann@example.org, bob@example.org")
    server.start()
    try:
        end(Status.FAILED, "No such table", file="a\nBcc: eve@example.org.hpl")
    finally:
        server.stop()
    message = email.message_from_bytes(envelopes[0].content, policy=email.policy.default)
    assert envelopes[0].rcpt_tos == ["ann@example.org", "bob@example.org"]
    assert message["Subject"].startswith("[Hop Control] a Bcc: eve@example.org.hpl failed")
    assert "No such table" in message.get_content()


@pytest.fixture
def private_tls(tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    return make_private_authority(tmp_path)


@pytest.mark.parametrize("exempt", ["", f"example.org,{HOST}"])
def test_a_webhook_goes_through_the_proxy_unless_its_host_is_exempt(end, private_tls, monkeypatch, exempt):
    with web_server(private_tls) as receiver, web_server() as proxy:
        for name, value in {"https_proxy": proxy.url.replace("//", "//me:pw@"), "no_proxy": exempt}.items():
            monkeypatch.delenv(name, raising=False)
            monkeypatch.setenv(name.upper(), value)
        Preferences.objects.create(pk=1, alert_webhook=f"{receiver.url}/a%2Fb?key=1")
        end(Status.FAILED)
    assert [(each.path, each.headers["Proxy-Authorization"]) for each in receiver.seen] == [("/a%2Fb?key=1", None)]
    tunnels = [(each.method, each.headers["Proxy-Authorization"]) for each in proxy.seen]
    assert tunnels == ([] if exempt else [("CONNECT", "Basic bWU6cHc=")])
    assert Alert.objects.get().sent_at


def test_a_redirect_is_no_delivery(end):
    with web_server() as receiver:
        receiver.answers.append(answer(status=302, Location="/login"))
        Preferences.objects.create(pk=1, alert_webhook=receiver.url)
        end(Status.FAILED)
    assert (Alert.objects.get().error, len(receiver.seen)) == ("The webhook answered 302", 1)


@pytest.mark.parametrize("trusted", [True, False])
def test_alerts_go_only_to_servers_of_a_trusted_authority(end, private_tls, settings, monkeypatch, trusted):
    if not trusted:
        monkeypatch.delenv("SSL_CERT_FILE")
    with smtp_server(starttls=private_tls) as mailbox, web_server(private_tls) as receiver:
        settings.EMAIL_BACKEND, settings.EMAIL_USE_TLS = configured.EMAIL_BACKEND, True
        settings.EMAIL_URL, settings.EMAIL_HOST, settings.EMAIL_PORT = f"smtp+tls://{HOST}", HOST, mailbox.port
        Preferences.objects.create(pk=1, alert_emails="ann@example.org", alert_webhook=receiver.url)
        end(Status.FAILED)
    assert len(mailbox.mail) == len(receiver.seen) == trusted
    assert ["CERTIFICATE_VERIFY_FAILED" in alert.error for alert in Alert.objects.all()] == [not trusted] * 2
