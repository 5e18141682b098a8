"""tests/jobs/access/test_every_url.py has the roles."""

import pytest
from django.test import Client

from jobs.models import Handback, Job, Status
from tests.hopapi.client import Hop

BROWSER = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"
POWERSHELL = "Mozilla/5.0 (Windows NT; Windows NT 10.0; en-US) WindowsPowerShell/5.1.19041.1"


def test_without_a_login_there_is_a_challenge_on_a_page_with_a_title(db):
    reply = Hop.of_client(Client())("status")
    assert (reply.status, reply.headers["WWW-Authenticate"]) == (401, 'Basic realm="Hop"')
    assert "<title>Give a user name and password</title>" in reply.text


@pytest.mark.parametrize(
    ("headers", "allowed"),
    [
        ({"User-Agent": POWERSHELL}, True),
        ({"User-Agent": BROWSER, "Sec-Fetch-Site": "none"}, True),
        ({"User-Agent": BROWSER, "Referer": "http://testserver/hop/status"}, True),
        ({"User-Agent": BROWSER}, False),
        ({"Sec-Fetch-Site": "cross-site"}, False),
        ({"Sec-Fetch-Site": "same-site"}, False),
        ({"Origin": "http://elsewhere.example"}, False),
        ({"Referer": "http://testserver.example/hop/"}, False),
        ({"Sec-Fetch-Site": "same-origin", "Referer": "http://testserver/login/?next=/hop/"}, False),
    ],
)
def test_a_remembered_password_changes_nothing_for_another_site(idle_hop, make_job, headers, allowed):
    job = make_job(Status.QUEUED)
    assert idle_hop("stopPipeline", id=job.uuid, headers=headers).status == (200 if allowed else 403)
    assert Job.objects.get().is_active != allowed
    deletion = idle_hop("getExecInfo", type="DELETE", id="a", location="hopcontrol", headers=headers)
    assert deletion.status == (200 if allowed else 403)
    assert idle_hop("status", headers=headers).status == 200


def test_a_session_looks_but_changes_things_only_with_its_csrf_token(make_user, make_job):
    client = Client(enforce_csrf_checks=True)
    client.force_login(make_user("operator"))
    hop, job = Hop.of_client(client), make_job(Status.QUEUED)
    assert "Initializing" in hop("pipelineStatus", id=job.uuid, xml=None).text
    assert {hop("stopPipeline", id=job.uuid, method=method).status for method in ("GET", "POST")} == {403}

    form = f"id={job.uuid}&csrfmiddlewaretoken={client.cookies['csrftoken'].value}".encode()
    hop.ok("stopPipeline", form, headers={"Content-Type": "application/x-www-form-urlencoded"})

    assert Job.objects.get().status == Status.CANCELLED


def test_a_viewer_gets_no_result_rows(hop_as, make_job):
    job = make_job()
    Handback.objects.create(job=job, result={"result-rows": {"row-data": [{"value-data": ["salary"]}]}})
    shown = {
        role: hop_as(role)("pipelineStatus", id=job.uuid, sendResult="Y").all(".//value-data")
        for role in ("viewer", "operator")
    }
    assert shown == {"viewer": [], "operator": ["salary"]}
