import pytest

from jobs.models import Repository
from jobs.projects import webhooks

GITHUB = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
BITBUCKET = "sha256=a4771c39fbe90f317c7824e83ddef3caae9cb3d976c214ace1f2937e133263c9"


@pytest.mark.parametrize(
    ("body", "headers"),
    [("Hello, World!", {"X-Hub-Signature-256": GITHUB}), ("Hello World!", {"X-Hub-Signature": BITBUCKET})],
)
def test_the_examples_that_the_hosts_publish_are_accepted(git_project, client, monkeypatch, body, headers):
    monkeypatch.setattr(webhooks, "start_due_syncs", lambda now: [])
    Repository.objects.update(webhook_secret="It's a Secret to Everybody")
    for sent, status in ((f"{body}\n", 403), (body, 202)):
        assert (
            client.post(f"/projects/{git_project.pk}/push/", sent, "text/plain", headers=headers).status_code == status
        )
