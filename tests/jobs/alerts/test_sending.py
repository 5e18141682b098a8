"""Each receiver gets its alerts in order, whatever is down when."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from jobs.alerts.sending import send_due_alerts
from jobs.housekeeping.retention import clean_up
from jobs.models import Alert, AuditEntry, Job, Status
from jobs.queue.transitions import finish
from tests.jobs.service import eventually
from tests.servers.web import answer, web_server


def age(**time):
    Alert.objects.update(created_at=timezone.now() - timedelta(**time))


def subjects(mailbox, user):
    return [mail.message["Subject"].split()[3] for mail in mailbox.mail if mail.recipients == [f"{user}@example.org"]]


class Held(list):
    """Answers that keep the first request waiting."""

    def __init__(self):
        super().__init__([answer()])
        self.release = threading.Event()

    def pop(self, index):
        first = super().pop(index)
        assert self.release.wait(30)
        return first


def another_worker():
    try:
        send_due_alerts()
    finally:
        connection.close()


def test_a_backlog_goes_at_once_and_in_order_though_its_jobs_are_gone(end, webhook, mailbox, try_again, api):
    webhook.answers.append(answer(status=503))
    told = [(event, end(status)) for status, event in [("failed", "failed"), ("completed", "recovered")] * 3]
    assert webhook.heard() == told[:1] and subjects(mailbox, "ann") == [event for event, _ in told]
    assert b"hopcontrol_alerts_pending 6.0" in api.get("/metrics").content
    state = api.get("/api/alerts/receivers/").json()[1]
    assert (state["name"], state["error"], state["waiting"]) == ("Webhook", "The webhook answered 503", 6)
    assert state["next_alert"]["job"] == told[0][1]
    Job.objects.all().delete()
    clean_up(timezone.now() + timedelta(days=90))
    try_again()
    assert webhook.heard()[1:] == told
    assert b"hopcontrol_alerts_pending 0.0" in api.get("/metrics").content


def test_a_receiver_that_has_long_been_down_is_still_tried_often(end, webhook, try_again):
    webhook.answers += [answer(status=500)] * 2
    end("failed")
    age(days=2)
    Alert.objects.update(attempts=5000)
    try_again()
    assert timedelta(0) < Alert.objects.get().next_attempt_at - timezone.now() <= timedelta(seconds=30)


@pytest.mark.parametrize(("status", "waited"), [(503, {"days": 4}), (413, {"minutes": 11})])
@pytest.mark.parametrize("recovers_first", [True, False])
def test_no_recovery_follows_a_failure_that_was_given_up(end, webhook, try_again, api, status, waited, recovers_first):
    webhook.answers += [answer(status=status)] * 2
    lost = end("failed")
    if recovers_first:
        end("completed")
    age(**waited)
    try_again()
    end("completed")
    other = end("failed", file="greet.hwf")
    assert webhook.heard() == [("failed", lost), ("failed", lost), ("failed", other)]
    assert Alert.objects.get(event="recovered").error == "The alert of the failure did not arrive"
    assert api.get("/api/alerts/receivers/").json()[0]["given_up"] == 1


def test_a_recovery_follows_if_any_of_its_failures_arrived(end, webhook, try_again):
    end("failed")
    webhook.answers += [answer(status=400)] * 2
    end("failed")
    age(hours=1)
    try_again()
    assert ("recovered", end("completed")) == webhook.heard()[-1]


def test_a_receiver_that_hangs_holds_up_no_other_and_keeps_its_order(transactional_db, start, webhook, mailbox):
    webhook.answers = Held()
    finish(failed := start(), Status.FAILED, "Why")
    with ThreadPoolExecutor() as workers:
        first = workers.submit(another_worker)
        eventually(lambda: webhook.seen and Alert.objects.get(channel="email").sent_at)
        hung = Alert.objects.get(channel="webhook")
        finish(mended := start(), Status.COMPLETED, "Done")
        eventually(lambda: subjects(mailbox, "ann") == ["failed", "recovered"])
        assert Alert.objects.get(pk=hung.pk).held_until > hung.held_until
        send_due_alerts()
        assert len(webhook.seen) == 1
        webhook.answers.release.set()
    first.result()
    assert webhook.heard() == [("failed", failed.pk), ("recovered", mended.pk)]


def test_workers_that_race_send_each_alert_once_and_in_order(transactional_db, start, webhook):
    jobs = [start() for _ in range(10)]
    for job in jobs:
        finish(job, Status.FAILED, "Why")
    with ThreadPoolExecutor(4) as workers:
        for worker in [workers.submit(another_worker) for _ in range(4)]:
            worker.result()
    assert webhook.heard() == [("failed", job.pk) for job in jobs]


def test_what_a_dead_worker_held_is_sent_first_once_its_hold_has_run_out(start, end, webhook):
    finish(failed := start(), Status.FAILED, "Why")
    Alert.objects.update(attempts=1, held_until=timezone.now() + timedelta(seconds=30))
    mended = end("completed")
    assert not webhook.seen
    Alert.objects.filter(attempts=1).update(held_until=timezone.now())
    send_due_alerts()
    assert webhook.heard() == [("failed", failed.pk), ("recovered", mended)]


def test_a_refused_address_is_shown_and_the_other_is_sent_it_once(end, mailbox, configure, try_again, api):
    configure(alert_emails="bob@example.org, ann@example.org; Ann@example.org ann@example.org")
    mailbox.refused.add("bob")
    end("failed")
    end("completed")
    try_again()
    assert [(each["name"], each["error"]) for each in api.get("/api/alerts/receivers/").json()] == [
        ("bob@example.org", "The mail server refused this address: 550 No such user"),
        ("ann@example.org", ""),
    ]
    mailbox.refused.clear()
    try_again()
    assert subjects(mailbox, "ann") == subjects(mailbox, "bob") == ["failed", "recovered"]


def test_a_receiver_that_is_removed_or_changed_gets_nothing_more(end, webhook, mailbox, configure, try_again):
    webhook.answers.append(answer(status=503))
    mailbox.answers.append("451 Later")
    end("failed")
    with web_server() as successor:
        configure(alert_webhook=successor.url, alert_emails="bob@example.org")
        end("completed")
        try_again()
    assert (len(webhook.seen), successor.seen, mailbox.mail) == (1, [], [])
    assert [alert.error for alert in Alert.objects.all()] == ["Its receiver was removed or changed"] * 2


def test_a_test_is_audited_made_once_and_has_the_backlog_tried(end, webhook, api):
    webhook.answers.append(answer(status=503))
    failed = end("failed")
    for key in ("one", "two"):
        assert api.post("/api/alerts/test/", headers={"Idempotency-Key": key}).status_code == 202
    send_due_alerts()
    assert api.post("/api/alerts/test/", headers={"Idempotency-Key": "one"}).status_code == 202
    send_due_alerts()
    assert webhook.heard()[1:] == [("failed", failed), ("test", None)]
    assert list(AuditEntry.objects.filter(action="alerts.test").values_list("detail", flat=True)) == ["Webhook"] * 2
    assert [each["job"] for each in api.get("/api/alerts/").json()["results"]] == [None, failed]


def test_a_test_that_fails_holds_nothing_up(end, webhook, configure, api):
    webhook.answers.append(answer(status=500))
    api.post("/api/alerts/test/")
    failed = end("failed")
    assert webhook.heard() == [("test", None), ("failed", failed)]
    configure(alert_webhook="")
    assert "There is no receiver" in api.post("/api/alerts/test/").json()["detail"]
