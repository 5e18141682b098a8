"""A running service mails its alerts through STARTTLS with a login, and its pages follow how that goes."""

import pytest
from playwright.sync_api import expect

from tests.jobs.sample_project import write_sample_project
from tests.servers.certificates import make_private_authority
from tests.servers.smtp import USER, smtp_server


@pytest.fixture
def mailbox(tmp_path):
    with smtp_server(starttls=make_private_authority(tmp_path), password="s3cret") as server:
        yield server


def test_the_pages_follow_each_receiver_without_a_reload(browse, start_service, mailbox, tmp_path):
    service = start_service(
        *("--project", write_sample_project(tmp_path / "sample")),
        EMAIL_URL=f"smtp+tls://{USER}:s3cret@127.0.0.1:{mailbox.port}",
        SSL_CERT_FILE=str(tmp_path / "ca.pem"),
    )
    settings = browse(service)
    settings.goto("/settings/")
    expect(settings.get_by_text("Alerts have no links until")).to_be_visible()
    settings.get_by_label("E-mail addresses").fill("ann@example.org, nobody@example.org")
    settings.get_by_role("button", name="Save").click()
    ann, nobody = (settings.locator(".receiver", has_text=name) for name in ("ann@", "nobody@"))
    expect(ann).to_contain_text("Not tried yet")

    job = service.run("fails.hwf")["id"]
    details = settings.context.new_page()
    details.goto(f"/jobs/{job}/")
    settings.get_by_role("button", name="Send a test").dblclick()
    expect(nobody).to_contain_text("The mail server refused this address: 550 No such user")
    expect(nobody).to_contain_text(f"fails.hwf failed (job {job}) in sample")
    expect(ann).to_contain_text("Working")
    expect(details.locator("#alerts dd")).to_contain_text(["Sent", "Not delivered yet. The mail server refused"])

    mailbox.refused.clear()
    settings.get_by_role("heading", name="Settings").click()
    settings.get_by_role("button", name="Send a test").click()
    expect(nobody).to_contain_text("Working")
    expect(settings.locator("#receivers")).not_to_contain_text("waiting")
    expect(details.locator("#alerts dd")).to_contain_text(["Sent", "Sent"])
    expect(details.locator("#job")).to_have_attribute("data-settled", "")
    failures = [mail.recipients for mail in mailbox.mail if "failed" in mail.message["Subject"]]
    assert failures == [["ann@example.org"], ["nobody@example.org"]]
    assert all(mail.encrypted and mail.logged_in for mail in mailbox.mail)
