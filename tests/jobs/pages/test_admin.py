from django.contrib.auth.models import User
from django.test import Client

from engine.masking import MASK
from jobs.access.audit import record
from jobs.models import AuditEntry, Preferences, Worker
from tests.jobs.access.fixtures import PASSWORD


def test_signing_in_is_throttled_and_audited(client, make_user):
    make_user("viewer")
    right, wrong = ({"username": "viewer", "password": password} for password in (PASSWORD, "guess"))
    assert Client().post("/login/?next=/workers/", right).url == "/workers/"
    assert Client().post("/login/?next=http://elsewhere.test/", right).url == "/"
    assert all("password is wrong" in client.post("/login/", wrong).text for _ in range(5))
    locked = client.post("/login/", right)
    assert (locked.status_code, "Too many failed logins" in locked.text) == (429, True)
    assert AuditEntry.objects.filter(action="login").count() == 2


def test_a_live_update_after_the_session_has_ended_sends_the_page_to_the_login(client, db):
    reply = client.get("/jobs/3/live/", headers={"HX-Current-URL": "http://testserver/jobs/3/?step=x"})
    assert reply["HX-Redirect"] == "/login/?next=/jobs/3/%3Fstep%3Dx"


def test_a_post_without_the_csrf_token_is_refused(admin_user):
    client = Client(enforce_csrf_checks=True)
    client.force_login(admin_user)
    assert client.post("/queue/", {"max_parallel": 2}).status_code == 403


def test_a_new_password_keeps_this_session_and_ends_the_others(client_as):
    here, elsewhere = client_as("viewer"), Client()
    elsewhere.force_login(User.objects.get())
    change = {"current_password": PASSWORD, "password": "a new password", "repeated": "a new passwort"}
    assert "The two differ." in here.post("/account/password/", change).text
    here.post("/account/password/", change | {"repeated": "a new password"})
    assert (here.get("/").status_code, elsewhere.get("/").status_code) == (200, 302)


def test_the_last_admin_is_told_why_they_cannot_step_down(admin_client, admin_user):
    reply = admin_client.post(f"/users/{admin_user.pk}/", {"role": "viewer", "is_active": "on"})
    assert "admin is the only admin" in reply.text
    assert User.objects.get().is_superuser


def test_the_audit_page_filters_by_user_and_action(admin_client):
    for user, action, subject in [("ana", "job.cancel", "First"), ("ana", "login", "Second"), ("bo", "login", "Third")]:
        record(user, action, subject)
    page = admin_client.get("/audit/?username=ana&action=login").text
    assert [subject for subject in ("First", "Second", "Third") if subject in page] == ["Second"]


def test_the_webhook_is_never_shown_and_stays_until_it_is_cleared(admin_client):
    saved = {"alert_emails": "ops@example.org", "alert_webhook": "https://chat.test/hook/s3cret", "keep_days": 30}
    admin_client.post("/settings/", saved)
    assert "s3cret" not in admin_client.get("/settings/").text + admin_client.get("/audit/").text
    admin_client.post("/settings/", saved | {"alert_webhook": MASK, "keep_days": 7})
    assert (Preferences.load().alert_webhook, Preferences.load().keep_days) == (saved["alert_webhook"], 7)
    admin_client.post("/settings/", saved | {"alert_webhook": ""})
    assert Preferences.load().alert_webhook == ""
    assert "valid email" in admin_client.post("/settings/", saved | {"alert_emails": "ops"}).text


def test_the_page_of_workers_says_why_one_takes_no_jobs(admin_client):
    Worker.objects.create(name="full", holding="Its disk is full")
    page = admin_client.get("/workers/").text
    assert "Its disk is full" in page and "Taking jobs" not in page
