"""Receivers that Apprise sends to. Every URL that is sent to is that of a server which the test has started."""

import json
import re
import socket
import sys
from pathlib import Path

import apprise
import pytest
from django.db import connection

from engine.masking import MASK
from jobs import limits
from jobs.alerts import notifier
from jobs.alerts.sending import send_due_alerts
from jobs.alerts.troubles import report_trouble, report_well
from jobs.models import Alert, AuditEntry, NamedReceiver, Project, Schedule, Status
from jobs.queue.transitions import finish
from tests.jobs.support import HTMX
from tests.servers.certificates import make_certificate
from tests.servers.web import answer, web_server

HOSTILE = "<!channel> <@U123> <at>boss</at> @here *bold* [click](http://x.test) a&b"


def named(name, url="json://never-sent.test"):
    return NamedReceiver.objects.create(name=name, url=url, service="JSON")


def told():
    return [(alert.address, alert.event) for alert in Alert.objects.order_by("id")]


def test_a_receiver_is_added_tested_and_never_shown(api, admin_client, caplog):
    with web_server() as server:
        url = server.url.replace("http", "json") + "/s3cret"
        added = api.post("/api/receivers/", {"name": "team", "url": url}, format="json").json()
        assert added == {"id": added["id"], "name": "team", "url": MASK, "service": "JSON"}
        assert api.patch(f"/api/receivers/{added['id']}/", added, format="json").json() == added
        named("other")
        server.answers.append(answer("No such hook: s3cret", 404))
        for _ in range(2):
            assert api.post(f"/api/receivers/{added['id']}/test/").status_code == 202
        send_due_alerts()
    ((_, path, _, body, _),) = server.seen
    assert path == "/s3cret" and json.loads(body)["message"].startswith("This is a test")
    assert [each["error"] for each in api.get("/api/alerts/receivers/").json()] == ["", "The service answered 404"]
    with connection.cursor() as cursor:
        cursor.execute("SELECT url FROM jobs_namedreceiver")
        stored = cursor.fetchall()
    pages = [admin_client.get(page).text for page in ("/settings/", f"/settings/receivers/{added['id']}/")]
    assert "s3cret" not in str([stored, pages, caplog.text, list(AuditEntry.objects.values())])


def test_a_receiver_that_hangs_holds_back_no_other(project, monkeypatch):
    monkeypatch.setattr(limits, "ALERT_SECONDS", 3)
    with socket.create_server(("127.0.0.1", 0)) as silent, web_server() as server:
        named("a-silent", f"json://127.0.0.1:{silent.getsockname()[1]}/")
        named("b-working", server.url.replace("http", "json"))
        report_trouble(None, "No job can start", topic="worker", state="has no worker")
        send_due_alerts()
    hung, sent = Alert.objects.order_by("id")
    assert hung.error == "The service did not answer within 3 s" and hung.next_attempt_at
    assert sent.sent_at < hung.tried_at
    assert json.loads(server.seen[0].body)["message"] == "Hop Control has no worker\n\nNo job can start"


def test_alerts_go_to_those_that_the_project_and_the_schedule_name(api, project, start):
    for name in ("chosen", "declared", "own", "unnamed"):
        named(name)
    Project.objects.update(declared_receivers=["declared", "chosen"])
    assert api.patch(f"/api/projects/{project.pk}/", {"receivers": ["chosen"]}, format="json").status_code == 200
    schedule = Schedule.objects.create(project=project, name="s", file="trivial.hpl", receivers=["own", "chosen"])
    finish(start(schedule=schedule), Status.FAILED, "Why")
    finish(start(project=None), Status.FAILED, "Why")
    report_trouble(project, "Gone", topic="sync")
    Project.objects.update(declared_receivers=[], receivers=["unnamed"])
    report_well(project, topic="sync")
    assert told() == [
        *((name, "failed") for name in ("chosen", "declared", "own")),
        *((name, event) for event in ("trouble", "resolved") for name in ("chosen", "declared")),
    ]


def test_only_a_receiver_that_exists_is_named_and_then_it_stays(api, admin_client, project):
    team, asked = named("team"), {"name": "nightly", "file": "trivial.hpl", "cron": "@daily"}
    for refused in (
        api.post("/api/schedules/", asked | {"receivers": ["taem"]}, format="json"),
        api.patch(f"/api/projects/{project.pk}/", {"name": "renamed", "receivers": ["taem"]}, format="json"),
    ):
        assert refused.status_code == 400 and "There is no receiver 'taem'" in refused.text
    assert Project.objects.get().name == project.name
    page = f"/schedules/{api.post('/api/schedules/', asked, format='json').json()['id']}/alerts/"
    version = re.search(r'name="version" value="(.+?)"', admin_client.get(page).text)[1]
    form = {"version": version, "receivers": ["team"], "finish_by": "07:00", "min_rows": "5"}
    assert [admin_client.post(page, form, headers=HTMX).status_code for _ in range(2)] == [204, 409]
    (saved,) = api.get("/api/schedules/").json()["results"]
    assert (saved["receivers"], saved["finish_by"], saved["min_rows"]) == (["team"], "07:00:00", 5)
    assert "named by the schedule nightly" in api.delete(f"/api/receivers/{team.pk}/").json()["detail"]
    report_trouble(Schedule.objects.get(), "Gone")
    admin_client.post(page, {}, headers=HTMX)
    assert api.delete(f"/api/receivers/{team.pk}/").status_code == 204
    assert not Alert.waiting().exists()


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("DBUS://", "own desktop"),
        ("syslog://", "own desktop"),
        ("workflow://127.0.0.1/flow/s3cret/?Templ%61te=/nowhere.json", "would read a file"),
        ("mailto://ann:s3cret@127.0.0.1/?pgpkey=/nowhere.asc", "would read a file"),
        ("https://127.0.0.1/s3cret", "json://"),
        ("slack://", "cannot use"),
        ("s3cret", "Enter an Apprise URL"),
    ],
)
def test_a_url_that_is_local_or_wrong_is_refused_without_being_quoted(url, cause):
    with pytest.raises(notifier.Unusable, match=cause) as refusal:
        notifier.service_for(url)
    assert "s3cret" not in str(refusal.value)


def test_apprise_has_no_other_way_to_the_servers_programs_and_files(tmp_path):
    notifier.service_for("json://127.0.0.1/")
    (tmp_path / "own.json").write_text("{}")
    with pytest.raises(KeyError, match="file"):
        apprise.AppriseAttachment().add(str(tmp_path / "own.json"))
    local = re.compile(r"^\s*(import|from) (subprocess|ctypes|dbus|gi|hid|syslog|win32\w+)\b|AF_UNIX", re.MULTILINE)
    plugins = apprise.NotificationManager()
    reaching = {
        scheme
        for scheme in plugins.schemas()
        if local.search(Path(sys.modules[plugins[scheme].__module__].__file__).read_text())
    }
    assert "macosx" in reaching and reaching <= notifier.LOCAL_SCHEMES


def test_a_jobs_text_stays_text_in_slack():
    slack = notifier.service_for("slack://T1/B2/c3")
    with web_server() as server:
        slack.webhook_url = server.url
        assert notifier.send(slack, "Title", HOSTILE, "failure")["sent"]
    body = json.loads(server.seen[0].body)
    assert body["mrkdwn"] is False
    assert body["attachments"][0]["text"] == (
        "&lt;!channel&gt; &lt;@\u200bU123&gt; &lt;at&gt;boss&lt;/at&gt; @\u200bhere "
        "*bold* [click](http://x.test) a&amp;b"
    )


def test_a_jobs_text_stays_text_in_teams(project, tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert.pem"))
    with web_server(make_certificate(tmp_path)) as server:
        named("teams", server.url.replace("https", "workflow") + "/flow/s3cret")
        Project.objects.update(name="<at>boss</at>", receivers=["teams"])
        report_trouble(Project.objects.get(), HOSTILE)
        send_due_alerts()
    card = json.loads(server.seen[0].body)["attachments"][0]["content"]
    title, text = (block["text"] for block in card["body"] if "text" in block)
    assert title == "Hop Control: trouble" and "entities" not in card["msteams"]
    assert r"\<at\>boss\</at\>" in text and r"\*bold\* \[click\]\(" in text
