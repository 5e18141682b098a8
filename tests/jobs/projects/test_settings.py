import json
import sqlite3
from contextlib import closing

import pytest
from django.db import connection
from lxml import html

from engine.definitions.metadata import Metadata
from engine.masking import MASK
from jobs.models import AuditEntry, Inspection, ProjectSettings, Repository
from jobs.process.connections import Connection, add_connection
from jobs.projects.catalog import refresh_changed, serve_folder
from tests.engine.support import START, action, pipeline, say, transform, workflow
from tests.jobs.projects.support import run_here, saying
from tests.jobs.support import launch
from tests.servers.git import make_ssh_key, write_files
from tests.servers.postgresql import running_postgresql

FILES = {
    "main.hwf": workflow(
        START,
        action("Read", "PIPELINE", filename="C:\\Users\\ada\\etl\\flows\\read.hpl"),
        action("More", "WORKFLOW", filename="${FLOWS}/more.hwf"),
        say("${STAGE} ${REGION} ${KEY}", "Say"),
    ),
    "flows/read.hpl": pipeline(transform("In", "TableInput", connection="sales", sql="SELECT 1 AS n")),
    "flows/more.hwf": saying("more"),
    "env/prod.json": json.dumps({"variables": [{"name": name, "value": "prod"} for name in ("STAGE", "REGION")]}),
    "data/other.json": "[]",
}


@pytest.fixture
def incomplete(db, tmp_path):
    write_files(tmp_path / "etl", FILES)
    project = serve_folder(tmp_path / "etl")
    project.address = f"/api/projects/{project.pk}/"
    return project


def stored_text():
    with connection.cursor() as cursor:
        models = (ProjectSettings, Repository, Inspection, AuditEntry)
        return str([cursor.execute(f"SELECT * FROM {model._meta.db_table}").fetchall() for model in models])


def test_each_obstacle_names_its_remedy_and_the_settings_remove_it(incomplete, api):
    refresh_changed()
    findings = api.get(f"{incomplete.address}findings/").json()
    assert findings["environment_files"] == ["env/prod.json"]
    assert [(each["remedy"], each["subject"], each["blocks"], each["files"]) for each in findings["obstacles"]] == [
        ("connection", "sales", True, ["flows/read.hpl"]),
        ("prefix", "C:\\Users\\ada\\etl\\", True, ["main.hwf"]),
        ("variable", "FLOWS", False, ["main.hwf"]),
    ]
    with closing(sqlite3.connect(incomplete.home / "sales.db")) as database:
        database.execute("CREATE TABLE t (n)")
    api.post(
        f"{incomplete.address}connections/", {"name": "sales", "type": "SQLITE", "database": "${PROJECT_HOME}/sales.db"}
    )
    settings = {
        "environment_file": "env/prod.json",
        "variables": {"FLOWS": "${PROJECT_HOME}/flows", "REGION": "eu"},
        "secrets": {"KEY": "hunter2"},
        "path_prefixes": {
            "C:\\": "/nowhere",
            str(incomplete.home.parent): "/nowhere",
            "C:\\Users\\ada\\etl\\": "${PROJECT_HOME}/",
        },
    }
    shown = api.patch(f"{incomplete.address}settings/", settings).json()
    assert shown == settings | {"secrets": {"KEY": MASK}, "environment_files": ["env/prod.json"]}
    assert api.patch(f"{incomplete.address}settings/", shown).json() == shown
    assert api.get(f"{incomplete.address}findings/").json()["obstacles"] == []
    assert "prod eu hunter2" in run_here(launch("main.hwf"))
    assert "hunter2" not in stored_text()


def test_a_secret_in_a_problem_is_masked_and_a_change_of_metadata_is_noticed(incomplete, api, client_as, admin_client):
    api.patch(f"{incomplete.address}settings/", {"secrets": {"FLOWS": "/srv/hunter2"}})
    page = client_as("viewer").get(f"/projects/{incomplete.pk}/").text
    assert f"{MASK}/more.hwf does not exist" in page and "hunter2" not in page
    assert "Define the connection" not in page

    own = {
        "name": "sales",
        "rdbms": {"POSTGRESQL": {"hostname": "${DB_HOST}", "username": "${DB_USER}", "password": "in the file"}},
    }
    write_files(incomplete.home, {"metadata/rdbms/sales.json": json.dumps(own)})
    refresh_changed()
    obstacles = api.get(f"{incomplete.address}findings/").json()["obstacles"]
    assert [each["subject"] for each in obstacles if each["remedy"] == "variable"] == ["DB_HOST", "DB_USER"]
    form = admin_client.get(f"/projects/{incomplete.pk}/connection/?name=sales").text
    assert 'value="${DB_HOST}"' in form and "in the file" not in form


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"environment_file": "../../secret-key"}, "not a path inside"),
        ({"variables": {"PROJECT_HOME": "/tmp"}}, "cannot be set"),
        ({"variables": {"A": "1"}, "secrets": {"A": "2"}}, "both a variable and a secret"),
        ({"secrets": {"RENAMED": MASK}}, "Type it again"),
        ({"path_prefixes": {"C:\\etl": ""}}, "needs a replacement"),
        ({"variable": {}}, "is not one of"),
    ],
)
def test_bad_settings_are_refused_and_change_nothing(incomplete, api, changes, message):
    reply = api.patch(f"{incomplete.address}settings/", changes)
    assert reply.status_code == 400 and message in reply.text
    assert not ProjectSettings.objects.exists()


def test_the_test_button_connects_with_what_is_typed_or_stored(incomplete, api, admin_client):
    with running_postgresql() as server:
        fields = {"name": "sales", "type": "POSTGRESQL", "host": server.host, "port": server.port}
        fields |= {"database": "postgres", "username": server.user}
        saved = api.post(f"{incomplete.address}connections/", fields | {"password": server.password})
        assert saved.json()["password"] == MASK
        assert api.post(f"{incomplete.address}connections/sales/test/").json()["version"].startswith("PostgreSQL")
        typed = fields | {"database": "absent", "password": MASK}
        reply = admin_client.post(f"/projects/{incomplete.pk}/connection/test/", typed)
        assert "No connection to sales" in reply.text and "absent&quot; does not exist" in reply.text
    assert api.get(f"{incomplete.address}connections/").json()["results"][0]["database"] == "postgres"


@pytest.mark.parametrize(
    "url",
    ["jdbc:mysql://h/db?user=a&password=hunter2&x=1", "jdbc:oracle:thin:ada/hunter2@h:1521/x", "jdbc:x://a:hunter2@h/"],
)
def test_a_password_in_a_jdbc_url_is_masked_and_kept(url):
    stored = Connection(url=url)
    assert stored.shown()["url"] == url.replace("hunter2", MASK) and stored.secrets() == ["hunter2"]
    assert Connection(**stored.shown()).unmasked(stored) == stored
    moved = Connection(url=stored.shown()["url"].replace("@h", "@new").replace("//h", "//new"))
    assert moved.unmasked(stored).url == url.replace("@h", "@new").replace("//h", "//new")


def test_a_connection_that_replaces_the_projects_own_keeps_its_password(incomplete, api, admin_client):
    with running_postgresql() as server:
        obscured = int.from_bytes(server.password.encode()) ^ 933910847463829827159347601486730416058
        login = {"hostname": "laptop", "username": server.user}
        url = f"jdbc:postgresql://laptop:{server.port}/postgres?password={server.password}"
        own = {
            "variable": login | {"password": "${KEY}"},
            "encrypted": login | {"password": f"Encrypted {obscured:x}"},
            "url": login | {"manualUrl": url},
        }
        files = {f"metadata/rdbms/{name}.json": json.dumps({"rdbms": {"POSTGRESQL": own[name]}}) for name in own}
        write_files(incomplete.home, files)
        refresh_changed()
        page, place = f"/projects/{incomplete.pk}/connection/", {"host": server.host, "port": server.port}
        for name in ("encrypted", "url"):
            shown = admin_client.get(page, {"name": name}).text
            assert server.password not in shown and f"{obscured:x}" not in shown
            form = {key: text or "" for key, text in html.fromstring(shown).xpath("//form[@hx-post]")[0].fields.items()}
            form |= place | {"database": "postgres", "url": form["url"].replace("laptop", server.host)}
            assert f"Connected to {name}." in admin_client.post(f"{page}test/?name={name}", form).text
            admin_client.post(f"{page}?name={name}", form)
    api.post(f"{incomplete.address}connections/", {"name": "variable", "type": "POSTGRESQL", "host": "newer"})
    stored = ProjectSettings.of(incomplete).connections
    assert [stored[name]["password"] for name in own] == ["${KEY}", own["encrypted"]["password"], ""]
    assert stored["url"]["url"] == url.replace("laptop", server.host)


def test_a_connection_that_replaces_the_projects_own_keeps_its_options():
    metadata, attributes = Metadata(), {"QUOTE_ALL_FIELDS": "Y"}
    metadata.add(
        "rdbms", {"name": "db", "rdbms": {"MYSQL": {"manualUrl": "jdbc:mysql://laptop", "attributes": attributes}}}
    )
    add_connection(metadata, "db", Connection("MYSQL", host="server"))
    members = metadata.require("rdbms", "db")["rdbms"]["MYSQL"]
    assert (members["hostname"], members["manualUrl"], members["attributes"]) == ("server", "", attributes)


def test_a_repositorys_secrets_are_encrypted_masked_and_kept_when_sent_back(api, origin, admin_client, tmp_path):
    key = make_ssh_key(tmp_path / "key").private
    secrets = {"token": "hunter2", "ssh_key": key, "webhook_secret": "hunter2"}
    project = api.post("/api/projects/", {"repository": {"url": origin.url, **secrets}}).json()
    assert project["repository"]["sync_error"] == "The repository has no commit yet"
    changed = api.patch(f"/api/projects/{project['id']}/", project | {"name": "renamed"})
    form = admin_client.get(f"/projects/{project['id']}/repository/")
    assert changed.json()["name"] == "renamed" and Repository.objects.values(*secrets).get() == secrets
    for text in (changed.text, form.text, stored_text()):
        assert "hunter2" not in text and key.splitlines()[3] not in text


def test_a_project_is_deleted_once_its_jobs_are_over_and_its_files_stay(incomplete, api):
    job = launch("main.hwf")
    assert api.delete(incomplete.address).status_code == 409
    api.post(f"/api/jobs/{job.pk}/cancel/")
    assert api.delete(incomplete.address).status_code == 204
    assert api.get("/api/projects/").json()["results"] == [] and (incomplete.home / "main.hwf").exists()


def test_a_windows_share_is_offered_as_a_prefix_which_then_serves(db, tmp_path, api):
    main = workflow(START, action("More", "WORKFLOW", filename=r"\\server\etl\flows\more.hwf"))
    write_files(tmp_path / "etl", {"main.hwf": main, "flows/more.hwf": saying("more")})
    address = f"/api/projects/{serve_folder(tmp_path / 'etl').pk}/"
    refresh_changed()
    (obstacle,) = api.get(f"{address}findings/").json()["obstacles"]
    assert (obstacle["remedy"], obstacle["subject"]) == ("prefix", "\\\\server\\etl\\")
    api.patch(f"{address}settings/", {"path_prefixes": {obstacle["subject"]: "${PROJECT_HOME}/"}})
    assert api.get(f"{address}findings/").json()["obstacles"] == []
