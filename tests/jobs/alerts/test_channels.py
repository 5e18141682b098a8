"""What a mail and a webhook's request hold, and what is said when one does not arrive."""

import socket
import threading
from base64 import b64encode

import pytest

from jobs.models import Alert, Preferences
from tests.servers.certificates import make_private_authority
from tests.servers.programs import HOST
from tests.servers.smtp import USER, smtp_server
from tests.servers.web import answer, web_server


@pytest.fixture
def private_tls(tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    return make_private_authority(tmp_path)


def test_an_alert_names_its_project_and_links_to_its_job(end, webhook, mailbox, configure, settings, api):
    settings.PUBLIC_URL = "https://hop.example.org"
    configure(alert_webhook=webhook.url.replace("//", "//a:b@"))
    file = "a\nBcc: eve@example.org.hpl"
    job = end("failed", reason="<!channel> broke", file=file, started_by="maria")
    link, alert = f"https://hop.example.org/jobs/{job}/", Alert.objects.get(channel="webhook")
    facts = {"file": file, "status": "failed", "reason": "<!channel> broke", "commit": "", "started_by": "maria"}
    assert webhook.bodies() == [
        {
            "id": alert.pk,
            "event": "failed",
            "time": alert.created_at.isoformat(),
            "text": f"{file} failed (job {job}) in sample: &lt;!channel&gt; broke\n{link}",
            "job": {"id": job, **facts},
            "project": "sample",
            "topic": "",
            "url": link,
        }
    ]
    assert webhook.seen[0].headers["Authorization"] == "Basic YTpi"
    (mail,) = mailbox.mail
    assert mail.recipients == ["ann@example.org"]
    assert mail.message["Subject"] == f"[Hop Control] a Bcc: eve@example.org.hpl failed (job {job}) in sample"
    lines = ["<!channel> broke", "Project: sample", "Started by: maria", link]
    assert mail.message.get_content().splitlines()[-4:] == lines
    listed = api.get("/api/alerts/").json()["results"]
    assert [(each["job"], each["channel"], each["address"], each["attempts"], each["error"]) for each in listed] == [
        (job, "webhook", "", 1, ""),
        (job, "email", "ann@example.org", 1, ""),
    ]
    assert all(each["sent_at"] and each["next_attempt_at"] is None for each in listed)


def test_a_mail_that_was_taken_is_not_sent_again_for_a_failed_goodbye(end, mailbox, try_again):
    mailbox.goodbye = "421 " + "long " * 2000
    end("failed")
    try_again()
    assert len(mailbox.mail) == 1 and Alert.objects.get().sent_at


@pytest.mark.parametrize("exempt", ["", f"example.org,{HOST}"])
def test_a_webhook_goes_through_the_proxy_unless_its_host_is_exempt(end, configure, private_tls, monkeypatch, exempt):
    with web_server(private_tls) as receiver, web_server() as proxy:
        for name, value in {"https_proxy": proxy.url.replace("//", "//me:pw@"), "no_proxy": exempt}.items():
            monkeypatch.delenv(name, raising=False)
            monkeypatch.setenv(name.upper(), value)
        configure(alert_webhook=f"{receiver.url}/a%2Fb?key=1")
        end("failed")
    assert [(each.path, each.headers["Proxy-Authorization"]) for each in receiver.seen] == [("/a%2Fb?key=1", None)]
    tunnels = [(each.method, each.headers["Proxy-Authorization"]) for each in proxy.seen]
    assert tunnels == ([] if exempt else [("CONNECT", "Basic bWU6cHc=")])
    assert Alert.objects.get().sent_at


def test_a_redirect_is_no_delivery(end, webhook):
    webhook.answers.append(answer(status=302, Location="/login"))
    end("failed")
    assert (Alert.objects.get().error, len(webhook.seen)) == ("The webhook answered 302", 1)


@pytest.mark.parametrize("trusted", [True, False])
def test_alerts_go_only_to_servers_of_a_trusted_authority(
    end, configure, use_mail_server, private_tls, settings, monkeypatch, trusted
):
    if not trusted:
        monkeypatch.delenv("SSL_CERT_FILE")
    with smtp_server(starttls=private_tls) as mailbox, web_server(private_tls) as receiver:
        use_mail_server(mailbox)
        settings.EMAIL_USE_TLS = True
        configure(alert_emails="ann@example.org", alert_webhook=receiver.url)
        end("failed")
    assert len(mailbox.mail) == len(receiver.seen) == trusted
    assert ["CERTIFICATE_VERIFY_FAILED" in alert.error for alert in Alert.objects.all()] == [not trusted] * 2


def test_no_error_gives_the_webhooks_url_away(end, configure, private_tls, try_again, caplog):
    def echo():
        with listener.accept()[0] as client:
            client.sendall(client.recv(65536))
            while client.recv(65536):
                pass

    with socket.create_server((HOST, 0)) as listener, web_server(private_tls) as misnamed:
        threading.Thread(target=echo, daemon=True).start()
        for url in (f"http://{HOST}:{listener.getsockname()[1]}", misnamed.url.replace(HOST, "localhost")):
            configure(alert_webhook=f"{url}/s3cret")
            end("failed")
            assert Alert.waiting().get().error.startswith("The webhook ")
    assert "did not answer in HTTP" in caplog.text and "not valid for '********'" in caplog.text
    assert "s3cret" not in caplog.text and "localhost" not in caplog.text


def test_no_error_gives_the_mail_password_away(end, configure, use_mail_server, settings, try_again):
    def error_with(password):
        settings.EMAIL_HOST_USER, settings.EMAIL_HOST_PASSWORD = USER, password
        try_again()
        return Alert.objects.get().error

    with smtp_server(password="right one") as mailbox:
        use_mail_server(mailbox)
        configure(alert_emails="ann@example.org")
        mailbox.answers += ["451 Later", f"554 Not with right one or {b64encode(b'right one').decode()}"]
        end("failed")
        assert error_with("right one") == "The mail server answered 554 Not with ******** or ********"
        assert error_with("wrong one") == "The mail server answered 535 5.7.8 Authentication credentials invalid"
        assert error_with("pässword") == "The user and the password in EMAIL_URL can only have ASCII characters"


def test_a_senders_address_that_is_none_is_named(end, mailbox, settings):
    settings.DEFAULT_FROM_EMAIL = "hop@"
    end("failed")
    assert 'Invalid address "hop@"' in Alert.objects.get().error


def test_a_webhook_may_have_the_name_of_a_container(api):
    def save(url):
        return api.patch("/api/preferences/", {"alert_webhook": url})

    for url in ("http://alertmanager:9093/hook", "http://chat_1/a?b=c", "HTTPS://u:p@[::1]:8/", "https://bücher.test"):
        assert (save(url).status_code, Preferences.load().alert_webhook) == (200, url)
    for url in (
        "alertmanager:9093/s3cret",
        "ftp://a/s3cret",
        "http:///s3cret",
        "http://a..b/s3cret",
        "http://a:99999/",
    ):
        refusal = save(url)
        assert refusal.status_code == 400 and "s3cret" not in refusal.text
    assert "a space" in save("http://a/b c").text
    assert "'bob' is not" in api.patch("/api/preferences/", {"alert_emails": "a@example.org bob"}).text


def test_settings_says_when_alerts_have_no_links(admin_client, settings):
    assert "HOPCONTROL_URL" in admin_client.get("/settings/").text
    settings.PUBLIC_URL = "https://hop.example.org"
    assert "HOPCONTROL_URL" not in admin_client.get("/settings/").text


def test_only_an_admin_sees_an_alerts_address_and_error(end, mailbox, configure, client_as):
    configure(alert_emails="nobody@example.org")
    page = f"/jobs/{end('failed')}/"
    admin, viewer = client_as("admin"), client_as("viewer")
    assert "To nobody@example.org" in admin.get(page).text and "550 No such user" in admin.get(page).text
    shown = viewer.get(page).text
    assert "Not delivered yet" in shown and "nobody@" not in shown and "No such user" not in shown
    configure(alert_emails="")
    assert "Given up" in viewer.get(page).text
