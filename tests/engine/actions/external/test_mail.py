import io
import re
import socket
import zipfile

import pytest

from tests.engine.support import START, action, prepare, run, save_metadata, workflow
from tests.servers.smtp import PASSWORD, TOKEN, USER, smtp_server

LOGIN = {"use_auth": True, "auth_user": USER, "auth_password": PASSWORD}

REPORT = """Hi

Workflow:
-----
JobName    : test
Action   : Mail


Message date: T

Previous results:
-----------------
Action Nr         : 1
Errors               : 0
Lines read           : 0
Lines written        : 0
Lines input          : 0
Lines output         : 0
Lines updated        : 0
Lines rejected       : 0
Script exist status  : 3
Result               : false

Contact information :
---------------------
Person to contact : Bob
Telephone number  : null

Path to this action:
------------------------
test
  test :  : Start : Start of workflow execution (T)
  test :  : Start : Start : Start of action (T)
  test :  : Start : [nr=0, errors=0, exit_status=0, result=true] : End of action (T)
  test :  : Fail : Followed unconditional link : Start of action (T)
  test :  : Fail : [nr=1, errors=1, exit_status=3, result=false] : End of action (T)
  test :  : Mail : Followed link after failure : Start of action (T)
"""


def mail(port, **options):
    usual = {"server": "127.0.0.1", "port": port, "replyto": "me@x.org", "destination": "a@x.org", "comment": "Hi"}
    return action("Mail", "MAIL", **(usual | options))


def test_the_body_reports_on_the_workflow(smtp):
    fail = action("Fail", "SHELL", insertScript=True, script="exit 3")
    report = mail(smtp.port, include_date=True, contact_person="Bob")
    run(workflow(START, fail, report, hops=[("Start", "Fail", "always"), ("Fail", "Mail", "failure")]))
    body = smtp.mail[0].message.get_body().get_content().replace("\r\n", "\n")
    assert re.sub(r"\d{4}/\d\d/\d\d [\d:.]{12}", "T", body) == REPORT


def test_the_failure_that_was_mailed_is_the_reason_and_not_the_abort(smtp):
    fail = action("Fail", "SHELL", insertScript=True, script="exit 3")
    hops = [("Start", "Fail", "always"), ("Fail", "Mail", "failure"), ("Mail", "Abort", "success")]
    result = run(workflow(START, fail, mail(smtp.port), action("Abort", "ABORT"), hops=hops), succeeds=False).result
    assert (result.reason, result.errors) == ("Action 'Fail': The script ended with exit status 3", 1)
    assert len(smtp.mail) == 1


def test_blind_copies_stay_hidden_and_the_priority_is_set(smtp):
    people = {"destination": "a@x.org b@x.org", "destinationCc": "c@x.org", "destinationBCc": "d@x.org"}
    run(workflow(START, mail(smtp.port, replytoname="Zoë, B.", use_Priority=True, priority="low", **people)))
    [sent] = smtp.mail
    assert sent.recipients == ["a@x.org", "b@x.org", "c@x.org", "d@x.org"]
    assert (sent.message["Bcc"], sent.message["X-Priority"]) == (None, "3")
    assert [(each.display_name, each.addr_spec) for each in sent.message["From"].addresses] == [("Zoë, B.", "me@x.org")]


@pytest.mark.parametrize("between", [", ", "; ", ",", "  "])
def test_addresses_are_listed_as_people_list_them(smtp, between):
    run(workflow(START, mail(smtp.port, destination=f"a@x.org{between}b@x.org{between}")))
    assert smtp.mail[0].recipients == ["a@x.org", "b@x.org"]


def test_html_keeps_every_character_and_embeds_the_images_that_it_shows(smtp, tmp_path):
    (tmp_path / "logo.png").write_bytes(b"\x89PNG")
    images = {"embeddedimage": [{"image_name": tmp_path / "logo.png", "content_id": id} for id in ("logo", "unused")]}
    html = mail(smtp.port, use_HTML=True, comment='é€<img src="cid:logo">', embeddedimages=images)
    run(workflow(START, html | {"name": "<b>"}))
    message = smtp.mail[0].message
    text, image = message.iter_parts()
    assert message.get_content_type() == "multipart/related"
    assert text.get_content().startswith('é&#8364;<img src="cid:logo"><br><br>Workflow:<br>')
    assert "Action   : &lt;b&gt;" in text.get_content()
    assert (image["Content-ID"], image.get_content()) == ("<logo>", b"\x89PNG")


@pytest.mark.parametrize(("kind", "zips", "count"), [("LOG", False, 1), ("LOG", True, 1), ("GENERAL", False, 0)])
def test_result_files_of_the_chosen_kinds_are_attached(smtp, tmp_path, kind, zips, count):
    logged = action("Log", "SHELL", insertScript=True, script="echo é", set_logfile=True, logfile=tmp_path / "run.log")
    files = {"include_files": True, "filetypes": {"filetype": kind}, "zip_files": zips, "zip_name": "all.zip"}
    run(workflow(START, logged, mail(smtp.port, **files)))
    contents = [part.get_payload(decode=True) for part in smtp.mail[0].message.iter_attachments()]
    if zips:
        contents = [zipfile.ZipFile(io.BytesIO(each)).read("run.log") for each in contents]
    assert contents == [(tmp_path / "run.log").read_bytes()] * count


@pytest.mark.parametrize(("security", "argument"), [("TLS", "starttls"), ("TLS 1.2", "starttls"), ("SSL", "ssl")])
def test_a_secure_server_has_to_be_trusted(tls, security, argument):
    with smtp_server(**{argument: tls}) as smtp:
        secure = mail(smtp.port, use_secure_auth=True, secureconnectiontype=security, **LOGIN)
        assert "is not trusted" in run(workflow(START, secure), succeeds=False).result.reason
        run(workflow(START, secure | {"trusted_hosts": "127.0.0.1"}))
    assert [(each.encrypted, each.logged_in) for each in smtp.mail] == [(True, True)]


def test_a_connection_names_the_server(tls, tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert.pem"))
    with smtp_server(starttls=tls) as smtp:
        server = {"serverHost": "127.0.0.1", "serverPort": str(smtp.port), "username": USER, "password": PASSWORD}
        save_metadata(tmp_path, "MailServerConnection", "office", protocol="SMTP", **server)
        run(workflow(START, mail("", server="", connectionName="office")), home=tmp_path)
    assert [(each.encrypted, each.logged_in) for each in smtp.mail] == [(True, True)]


def test_with_xoauth2_the_password_is_a_token(smtp):
    oauth = {"auth_password": TOKEN, "usexoauth2": True, "use_secure_auth": True, "secureconnectiontype": "TLS"}
    run(workflow(START, mail(smtp.port, **(LOGIN | oauth))))
    assert smtp.mail[0].logged_in


def test_a_wrong_password_fails_and_is_not_logged(smtp):
    outcome = run(workflow(START, mail(smtp.port, **(LOGIN | {"auth_password": "guess"}))), succeeds=False)
    assert "refused the login of hop" in outcome.result.reason
    assert "guess" not in outcome.log


def test_a_stop_does_not_wait_for_a_silent_server():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        outcome = prepare(workflow(START, mail(silent.getsockname()[1])))
        outcome.execution.start()
        with silent.accept()[0]:
            outcome.execution.stop()
            assert outcome.execution.wait(2).stopped
