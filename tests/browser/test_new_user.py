"""From an empty service to scheduled jobs, with nothing but a browser and `git push`."""

import json
import re
import sqlite3
from contextlib import closing

from playwright.sync_api import expect

from tests.engine.support import START, action, pipeline, say, transform, workflow
from tests.jobs.sample_project import FILES
from tests.servers.git import Origin, git_http, serving_http

TOKEN, API_KEY = "token-for-reading", "key-of-the-shop"


def nightly(version):
    export = action("Export", "PIPELINE", filename="C:\\etl\\pipelines\\export.hpl")
    return workflow(START, export, say(f"{version} in ${{STAGE}} with ${{SHOP}}", "Say"), name="nightly")


REPOSITORY = {
    "hop/project-config.json": "{}",
    "hop/environments/prod.json": json.dumps({"variables": [{"name": "STAGE", "value": "production"}]}),
    "hop/nightly.hwf": nightly("Version one"),
    "hop/endless.hpl": FILES["endless.hpl"],
    "hop/pipelines/export.hpl": pipeline(
        transform("Read", "TableInput", connection="warehouse", sql="SELECT name FROM customers"),
        transform("Write", "TextFileOutput", file={"name": "${PROJECT_HOME}/customers.txt", "append": True}),
        name="export",
    ),
}


def click(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()


def add_the_repository(page, url):
    click(page, "Add a project", "link")
    page.get_by_label("Git URL").fill(url)
    click(page, "Add and sync")
    expect(page.locator("#sync-error")).to_contain_text("give a token")
    click(page, "Edit the repository", "link")
    page.get_by_label("Access token").fill(TOKEN)
    click(page, "Save and sync")
    expect(page.get_by_role("heading", name="1 of 3 files can run")).to_be_visible()


def fill_in_what_it_lacks(page, database):
    click(page, "Define the connection", "link")
    expect(page.get_by_label("Name", exact=True)).to_have_value("warehouse")
    page.get_by_label("Type").select_option(label="SQLite")
    page.get_by_label("Database").fill(str(database))
    click(page, "Test")
    expect(page.locator("#tested")).to_contain_text("Connected")
    click(page, "Save and check")

    click(page, "Remap the path", "link")
    expect(page.get_by_label("Value of C:\\etl\\")).to_have_value("${PROJECT_HOME}/")
    page.get_by_label("Environment files").fill("environments/prod.json")
    click(page, "Add a secret")
    for label, text in {"Name": "SHOP", "Value": API_KEY}.items():
        page.get_by_role("group", name="Secrets").get_by_label(label).fill(text)
    click(page, "Save and check")
    expect(page.get_by_role("heading", name="3 of 3 files can run")).to_be_visible()


def launch(page, name):
    page.locator("#files").get_by_text(name, exact=True).click()
    expect(page.locator("#launch-form h3")).to_have_text(name)
    rows = page.locator("#history tbody tr[id]")
    before = rows.count()
    click(page, "Launch")
    expect(rows).to_have_count(before + 1)


def test_a_new_user_adds_a_repository_completes_it_launches_schedules_pushes_and_cancels(
    browse, start_service, tmp_path
):
    origin, database = Origin(tmp_path), tmp_path / "warehouse.db"
    origin.push(REPOSITORY)
    with closing(sqlite3.connect(database)) as warehouse:
        warehouse.executescript("CREATE TABLE customers (name TEXT); INSERT INTO customers VALUES ('Ada')")
    service = start_service()
    page = browse(service)

    with serving_http(git_http(tmp_path, TOKEN)) as server:
        add_the_repository(page, f"{server}/etl.git")
        fill_in_what_it_lacks(page, database)
        click(page, "Set up the webhook", "link")
        click(page, "Make a new secret")
        hook, secret = (page.locator(f"#webhook-{part}").inner_text() for part in ("url", "secret"))

        click(page, "Hop Jobs", "link")
        launch(page, "nightly")
        expect(page.locator("#job-1")).to_contain_text("Completed")
        assert "Version one in production with ********" in service.log(1)

        click(page, "New schedule", "link")
        page.locator("#id_name").fill("Every night")
        page.get_by_label("File", exact=True).select_option(label="nightly.hwf")
        page.get_by_label("Cron").check()
        page.get_by_label("Expression").fill("0 2 29 2 *")
        click(page, "Save schedule")
        expect(page.locator("#schedules")).to_contain_text("Every night")

        page.goto("/projects/1/")
        commit = origin.push({"hop/nightly.hwf": nightly("Version two")}, "Say two")
        service.request("POST", hook.removeprefix(service.url), json={}, headers={"X-Gitlab-Token": secret})
        expect(page.locator("#source")).to_contain_text("Say two")

    click(page, "Hop Jobs", "link")
    click(page, "Run Every night now")
    expect(page.locator("#job-2")).to_contain_text("Completed")
    assert service.job(2)["commit"] == commit and "Version two" in service.log(2)
    assert (service.data_dir / "projects/1/home/customers.txt").read_text().split() == ["Ada", "Ada"]

    for number in (3, 4):
        launch(page, "endless")
        page.get_by_label(f"Select job {number}", exact=True).check()
    page.locator("#bulk").get_by_role("button", name="Cancel").click()
    expect(page.locator("#job-3, #job-4")).to_have_text([re.compile("Cancelled")] * 2)

    stored = b"".join(file.read_bytes() for file in service.data_dir.rglob("*") if file.is_file())
    for secret in (TOKEN, API_KEY):
        assert secret.encode() not in stored and secret not in service.output
