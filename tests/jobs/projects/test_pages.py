from engine.masking import MASK
from jobs.models import AuditEntry, Project, ProjectSettings, Repository
from jobs.projects.repositories import change_project
from tests.jobs.support import HTMX, someone

FORM = {"sync_seconds": 60}


def test_a_bad_field_is_named_on_the_form_and_adds_nothing(admin_client):
    reply = admin_client.post("/projects/new/", FORM | {"url": "ext::sh -c id"}, headers=HTMX)
    assert "not a git URL" in reply.json()["errors"]["url"]
    assert not Project.objects.exists()


def test_a_renamed_project_keeps_its_masked_token_and_its_name_stays_text(admin_client, git_project, origin):
    change_project(git_project, token="hunter2", by=someone())
    changes = FORM | {"url": origin.url, "name": "<b>ETL</b>", "token": MASK}
    page = admin_client.post(f"/projects/{git_project.pk}/repository/", changes, follow=True).text
    assert "The repository has no commit yet" in page
    assert Repository.objects.get().token == "hunter2"
    for text in (page, admin_client.get("/projects/").text):
        assert "&lt;b&gt;ETL" in text and "<b>" not in text


def test_a_connection_is_saved_edited_without_its_password_and_deleted(admin_client, git_project):
    address = f"/projects/{git_project.pk}/connection/"
    fields = {"name": "a & b", "type": "MYSQL", "host": "old", "password": "hunter2"}
    admin_client.post(address, fields)
    assert "hunter2" not in admin_client.get(address, {"name": "a & b"}).text
    admin_client.post(f"{address}?name=a+%26+b", fields | {"host": "new", "password": MASK})
    stored = ProjectSettings.of(git_project).connections["a & b"]
    assert (stored["host"], stored["password"]) == ("new", "hunter2")
    admin_client.post(f"{address}delete/?name=a+%26+b")
    assert not ProjectSettings.of(git_project).connections
    assert AuditEntry.objects.filter(action="project.connection").count() == 3
