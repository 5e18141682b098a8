"""The alerts that a release stored are sent by this one, through a mail server with implicit TLS and a login."""

import sqlite3
from contextlib import closing
from pathlib import Path

from hopcontrol.data_folder import DATABASE_FILE
from tests.hopcontrol.stored.folders import thaw
from tests.hopcontrol.used_service import serve
from tests.jobs.service import eventually
from tests.servers.certificates import make_private_authority
from tests.servers.smtp import USER, smtp_server

# Job 2 is an open failure. Job 3 made up for job 4 while the mail server was down, and its alert is due first.
ALERTS = """
UPDATE jobs_preferences SET alert_emails = 'ann@example.org, bob@example.org';
UPDATE jobs_job SET status = 'failed' WHERE id = 2;
UPDATE jobs_job SET file = 'nested.hwf', created_at = '2026-12-30 00:00:00' WHERE id = 4;
INSERT INTO jobs_alert (id, job_id, event, channel, attempts, next_attempt_at, sent_at, error) VALUES
    (1, 2, 'failed', 'email', 1, NULL, '2026-12-30 00:00:00', ''),
    (2, 4, 'failed', 'email', 7, '2999-01-01 00:00:00', NULL, 'Connection refused'),
    (3, 4, 'failed', 'webhook', 8, NULL, NULL, 'The webhook answered 500'),
    (4, 3, 'recovered', 'email', 0, '2020-01-01 00:00:00', NULL, '');
"""


def test_waiting_alerts_and_open_failures_outlast_the_upgrade(tmp_path):
    data = thaw(Path(__file__).parent / "6233939" / "data-folder.json", tmp_path / "data")
    with closing(sqlite3.connect(data / DATABASE_FILE)) as database:
        database.executescript(ALERTS)
    with smtp_server(ssl=make_private_authority(tmp_path), password="p@ss/word") as mailbox:
        url = f"smtp+ssl://{USER}:p%40ss%2Fword@127.0.0.1:{mailbox.port}"
        service = serve(tmp_path, EMAIL_URL=url, SSL_CERT_FILE=str(tmp_path / "ca.pem"))
        try:
            alerts = {alert["id"]: alert for alert in service.ready().api("GET", "alerts/")["results"]}
            mended = service.ended(service.api("POST", "jobs/2/relaunch/")["id"])["id"]
            service.api("POST", "alerts/test/")
            eventually(lambda: len(mailbox.mail) == 8)
        finally:
            service.stop()
    assert [alerts[number]["job"] for number in (1, 2, 3, 4)] == [2, 4, 4, 3]
    assert alerts[1]["sent_at"] and (alerts[3]["attempts"], alerts[3]["error"]) == (8, "The webhook answered 500")
    assert all(mail.encrypted and mail.logged_in for mail in mailbox.mail)
    for address in ("ann@example.org", "bob@example.org"):
        assert [mail.message["Subject"].strip() for mail in mailbox.mail if mail.recipients == [address]] == [
            "[Hop Control] nested.hwf failed (job 4) in Café",
            "[Hop Control] nested.hwf recovered (job 3) in Café",
            f"[Hop Control] counts.hwf recovered (job {mended}) in Café",
            "[Hop Control] This is a test",
        ]
