"""A project's pages say what will happen, and that is what happens."""

import json

import pytest
from playwright.sync_api import expect

from engine.masking import MASK
from tests.engine.support import START, say, workflow
from tests.servers.git import Origin

NAME = "a-project-with-a-very-long-name-" * 6
VARIABLES = [{"name": "WHO", "value": "moon"}, {"name": "DB_PASSWORD", "value": "hunter22"}]
FILES = {
    "project-config.json": json.dumps({"config": {"variables": VARIABLES}}),
    "metadata/workflow-run-configuration/far.json": json.dumps(
        {"configurationVariables": [{"name": "WHO", "value": "mars"}]}
    ),
    "metadata/rdbms/sales.json": json.dumps({"rdbms": {"POSTGRESQL": {"hostname": "laptop", "password": "hunter33"}}}),
    "hello.hwf": workflow(
        START, say("Hello ${WHO}", "Say"), parameters={"WHO": "world", "DB_PASSWORD": ""}, name="hello"
    ),
    "z-cut.hwf": "<workflow>",
    **{f"many/{number:02}.hwf": workflow(START) for number in range(25)},
}


@pytest.fixture(scope="module")
def project(shared_service, tmp_path_factory):
    origin = Origin(tmp_path_factory.mktemp("origin"))
    origin.push(FILES)
    made = shared_service.api("POST", "projects/", name=NAME, repository={"url": origin.url, "sync_seconds": 0})
    yield made["id"]
    shared_service.request("DELETE", f"/api/projects/{made['id']}/")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def questions_on(page):
    asked = []
    page.on("dialog", lambda dialog: asked.append(dialog.message))
    return asked


def test_the_launch_form_shows_the_values_that_will_run(page, service, project):
    listed = service.api("GET", f"projects/{project}/files/?limit=1")["results"][0]["parameters"]
    assert [(each["default"], each["value"]) for each in listed] == [("world", "moon"), ("", MASK)]
    page.locator("#files").get_by_text("hello", exact=True).click()
    who = page.get_by_label("Value of WHO")
    expect(who).to_have_value("moon")
    expect(page.get_by_label("Value of DB_PASSWORD")).to_have_value(MASK)
    assert "hunter22" not in page.content()

    def launched():
        with page.expect_response("**/launch/") as answer:
            press(page, "Launch")
        job = service.ended(answer.value.headers["hx-trigger"].rpartition(" ")[2].strip('"}'))
        assert f"Hello {who.input_value()}" in service.log(job["id"])
        return job["parameters"]

    page.get_by_label("Run configuration").select_option("far")
    expect(who).to_have_value("mars")
    assert launched() == {}
    who.fill("world")
    assert launched() == {"WHO": "world"}

    page.goto("/schedules/new/")
    page.get_by_label("File", exact=True).select_option(f"{project}:hello.hwf")
    expect(who).to_have_value("moon")


def test_the_files_are_listed_and_a_long_name_hides_no_column(page, project):
    page.goto(f"/projects/{project}/")
    rows = page.locator("#file-list .item")
    expect(rows.first).to_have_text("hello.hwf Can run")
    page.get_by_role("link", name="Next").click()
    expect(rows).to_have_count(7)
    page.get_by_label("Only those that cannot run").check()
    expect(rows).to_have_count(1)
    expect(rows).to_contain_text("is not well-formed")
    page.goto("/projects/")
    for width in (1280, 375):
        page.set_viewport_size({"width": width, "height": 800})
        expect(page.get_by_role("cell", name="26 of 27")).to_be_in_viewport(ratio=0.99)


def test_adding_a_connection_under_the_name_of_the_projects_own_asks(page, service, project):
    page.goto(f"/projects/{project}/connection/")
    asked = questions_on(page)
    page.get_by_label("Name", exact=True).fill("sales")
    page.get_by_label("Type").select_option(label="SQLite")
    page.get_by_label("Database").fill("${PROJECT_HOME}/mistyped.db")
    press(page, "Test")
    expect(page.locator("#tested")).to_contain_text("No connection to sales.")
    press(page, "Save and check")
    expect(page.locator("#connections")).to_contain_text("from these settings")
    assert asked == ["There is a connection sales already. Replace it? Its password stays."]
    assert service.api("GET", f"projects/{project}/connections/")["results"][0]["password"] == MASK


def test_the_webhooks_secret_outlasts_a_reload_and_a_stale_page_and_can_be_turned_off(page, service, project):
    def works(secret):
        return service.request("POST", f"/projects/{project}/push/", headers={"X-Gitlab-Token": secret}).status == 202

    page.goto(f"/projects/{project}/webhook/")
    press(page, "Make a new secret")
    first = page.locator("#webhook-secret").inner_text()
    page.reload()
    expect(page.get_by_text("The webhook is on")).to_be_visible()
    assert works(first) and first not in page.content()

    second = service.api("POST", f"projects/{project}/webhook-secret/")["webhook_secret"]
    for count, button in enumerate(("Make a new secret", "Turn off"), start=1):
        press(page, button)
        expect(page.get_by_text("changed since you opened it")).to_have_count(count)
    assert works(second)
    page.reload()
    press(page, "Turn off")
    expect(page.locator("#source")).to_contain_text("Off · Set up the webhook")
    assert not works(second)

    third = service.api("POST", f"projects/{project}/webhook-secret/")["webhook_secret"]
    service.api("DELETE", f"projects/{project}/webhook-secret/")
    assert not works(third)


def test_deleting_a_project_names_the_schedules_and_queued_jobs_that_go(page, service, project):
    schedule = service.api("POST", "schedules/", name="nightly", project=project, file="hello.hwf", cron="0 2 29 2 *")
    service.api("PATCH", "queue/", max_parallel=0)
    page.goto(f"/projects/{project}/")
    job, asked = service.launch("hello.hwf", project=project), questions_on(page)
    press(page, "Delete project")
    page.wait_for_url("**/projects/")
    [question] = asked
    assert f"1 schedule (nightly) and 1 queued job (#{job} hello) will be deleted too" in question
    for path in (f"projects/{project}", f"schedules/{schedule['id']}", f"jobs/{job}"):
        assert service.request("GET", f"/api/{path}/").status == 404
