import sqlite3
from contextlib import closing

import pytest
from django.core.cache import cache
from lxml import html

from engine.masking import MASK
from jobs import limits
from jobs.models import Execution, ProjectSettings, StoredDefinition
from jobs.pages.step_settings import settings_context
from jobs.projects.catalog import refresh, serve_folder
from jobs.projects.repositories import add_project
from tests.engine.support import START, action, dummy, grid, pipeline, prepare, save_metadata, transform, workflow
from tests.jobs.projects.support import put_in_service
from tests.jobs.support import someone

SQL = "SELECT * FROM orders WHERE note <> '<script>' AND tag NOT IN ('of-the-settings', 'of-the-parameter')"
READ = transform("Read", "TableInput", connection="dwh", sql=SQL)
PRODUCE = transform("Produce", "KafkaProducerOutput", topic="orders", saslPassword="of-a-tag")
NOTE = "<notepads><notepad><note>Sign in with of-the-settings</note></notepad></notepads></pipeline>"
LOAD = pipeline(READ, PRODUCE, parameters={"API_TOKEN": "of-the-parameter"}).replace("</pipeline>", NOTE)


@pytest.fixture(autouse=True)
def nothing_remembered():
    cache.clear()


@pytest.fixture
def etl(db, tmp_path):
    (tmp_path / "a b").mkdir()
    (tmp_path / "a b/load.hpl").write_text(LOAD)
    calls = action("Load", "PIPELINE", filename="${PROJECT_HOME}/a b/load.hpl")
    (tmp_path / "daily.hwf").write_text(workflow(START, calls))
    with closing(sqlite3.connect(tmp_path / "dwh.db")) as database:
        database.execute("CREATE TABLE orders (id INTEGER, note TEXT, tag TEXT)")
    save_metadata(tmp_path, "rdbms", "dwh", rdbms={"SQLITE": {"databaseName": str(tmp_path / "dwh.db")}})
    project = serve_folder(tmp_path)
    ProjectSettings.objects.create(project=project, secrets={"ANY_NAME": "of-the-settings"})
    return project


def page_of(client, address):
    response = client.get(address)
    assert response.status_code == 200 and "of-the-" not in response.text and "of-a-tag" not in response.text
    return html.fromstring(response.text)


def texts(page, path):
    return [" ".join(each.text_content().split()) for each in page.xpath(path)]


def test_a_viewer_sees_a_file_that_never_ran_with_its_findings_and_callers_and_no_secret(etl, client_as, api):
    (etl.home / "line\nbreak.hpl").write_text(pipeline())
    refresh(etl)
    viewer, address = client_as("viewer"), f"/projects/{etl.pk}/files/a%20b/load.hpl"
    assert address in page_of(viewer, f"/projects/{etl.pk}/").xpath("//a/@href")

    page = page_of(viewer, f"{address}?step=Read")
    assert texts(page, "//pre") == [SQL.replace("of-the-settings", MASK).replace("of-the-parameter", MASK)]
    assert texts(page, "//pre/span[@class='code-k']")[0] == "SELECT"
    assert texts(page, "//*[@class='note']") == [f"Sign in with {MASK}"]
    assert texts(page, "//*[@id='step']//a[starts-with(@href, '/lineage/')]") == ["dwh:orders"]
    assert f"/projects/{etl.pk}/files/daily.hwf?step=Load" in page.xpath("//aside//a/@href")
    assert page.xpath("//*[contains(@class, 'node problem')]/@data-name") == ["Produce"]
    assert not page.xpath("//*[@id='step']//button")

    page = page_of(viewer, f"{address}/live/?step=Produce")
    assert texts(page, "//*[@id='step']//p[@class='callout failed']") == [
        "The type 'KafkaProducerOutput' is not supported"
    ]
    assert texts(page, "//*[@id='step']//dl/*") == ["topic", "orders", "saslPassword", MASK]

    answer = api.get(f"/api{address}/")
    told = answer.json()
    assert "of-the-" not in answer.text and told["callers"] == [{"path": "daily.hwf", "step": "Load"}]
    assert told["parameters"] == [{"name": "API_TOKEN", "default": MASK, "description": "", "value": MASK}]
    assert told["steps"][0]["outputs"] == [{"step": "", "fields": [], "is_whole": False}]


def test_the_database_tells_the_fields_of_a_query_and_of_the_steps_behind_it(etl, client_as):
    answer = client_as("developer").post(f"/projects/{etl.pk}/files/a%20b/load.hpl/fields/?step=Produce")
    cells = "//table[@aria-label='Fields that enter']//td[position() < 3]"
    assert texts(html.fromstring(answer.text), cells) == ["id", "Integer", "note", "String", "tag", "String"]


def test_the_address_outlasts_a_sync_and_a_broken_or_missing_file_says_why(db, admin_client, settings, tmp_path):
    settings.DATA_DIR = tmp_path / "data"
    settings.DATA_DIR.mkdir()
    project = add_project(url=(tmp_path / "origin").as_uri(), by=someone())
    address, rows = f"/projects/{project.pk}/files/load.hpl", [[row] for row in range(limits.SHOWN_ROWS + 2)]
    commit = put_in_service(project, {"load.hpl": pipeline(grid("Rows", ["id"], rows))})
    project.files.create(path="load.hpl", kind="pipeline")
    page = page_of(admin_client, f"{address}?step=Rows")
    assert commit.hash in page.xpath("//aside//code/@title")
    assert len(page.xpath("//table[@aria-label='Data']/tbody/tr")) == limits.SHOWN_ROWS
    assert "Cut here. The file has 2 more rows." in texts(page, "//p")

    put_in_service(project, {"load.hpl": "<pipeline>"})
    assert "load.hpl is not well-formed XML" in texts(page_of(admin_client, address), "//p[@class='callout failed']")[0]
    gone = admin_client.get(address.replace("load", "gone"))
    assert gone.status_code == 404 and "has no file" in gone.text


def test_a_job_shows_the_settings_that_it_ran_with_and_not_those_of_today(etl, admin_client, make_job):
    read = READ | {"sql": "SELECT 'then', 'of-the-settings', 'of-the-launch'", "description": "token: 'of-the-author'"}
    then = pipeline(read, description="Needs of-the-settings").replace("</pipeline>", NOTE)
    job = make_job(file="a b/load.hpl", project=etl, parameters={"PASSWORD": "of-the-launch"})
    stored = StoredDefinition.objects.create(digest="digest", content=then.encode())
    snapshot = prepare(pipeline(dummy("Read"))).execution.snapshot()
    Execution.objects.create(job=job, number=0, uid="run", stored_definition=stored, kind="pipeline", snapshot=snapshot)
    page = page_of(admin_client, f"/jobs/{job.pk}/?step=Read")
    assert texts(page, "//*[@class='note']") == [f"Sign in with {MASK}"]
    page = page_of(admin_client, f"/jobs/{job.pk}/settings/?step=Read")
    assert texts(page, "//pre") == [f"SELECT 'then', '{MASK}', '{MASK}'"]


@pytest.mark.parametrize("language", ["sql", "javascript", "java", "shell", "xml", "json", "formula"])
def test_code_stays_text_in_every_language(language):
    code = '</pre><img src="x"> &amp; \n  {{ 1 }}'
    setting = {"kind": "text", "text": code, "language": language, "is_default": False, "parts": []}
    [shown] = settings_context([setting])["settings"]
    block = html.fromstring(f"<pre>{shown['code']}</pre>")
    assert block.text_content().rstrip("\n") == code and not block.xpath("//img | //@style")
