import json
from datetime import timedelta
from pathlib import Path

import pytest
from django.utils import timezone
from jsonschema import Draft202012Validator
from referencing import Registry, Resource

from engine.connectors.databases.kinds import find_dialect
from engine.masking import MASK
from jobs.alerts.sending import send_due_alerts
from jobs.models import Alert, AuditEntry, Status, Worker
from jobs.process.dataset_names import name_of_file, name_of_table
from jobs.process.specification import Specification, open_project
from jobs.queue.transitions import cancel_queued, claim, finish
from tests.engine.support import save_metadata
from tests.servers.web import answer, web_server

SCHEMAS = [json.loads(file.read_text()) for file in (Path(__file__).parent / "openlineage_spec").glob("*.json")]
REGISTRY = Registry().with_resources((schema["$id"], Resource.from_contents(schema)) for schema in SCHEMAS)


def valid(part):
    """The event and each of its facets, against the schema that it names."""
    if isinstance(part, dict) and (url := part.get("schemaURL") or part.get("_schemaURL")):
        checker = Draft202012Validator.FORMAT_CHECKER
        Draft202012Validator({"$ref": url}, registry=REGISTRY, format_checker=checker).validate(part)
    for each in part.values() if isinstance(part, dict) else part if isinstance(part, list) else ():
        valid(each)
    return part


@pytest.fixture
def receiver(api):
    with web_server() as server:
        wanted = {"openlineage_url": server.url, "openlineage_key": "s3cret-key"}
        assert api.patch("/api/preferences/", wanted, format="json").json()["openlineage_key"] == MASK

        def events():
            Alert.waiting().update(next_attempt_at=timezone.now())
            send_due_alerts()
            return [valid(json.loads(seen.body)) for seen in server.seen]

        server.events = events
        yield server


@pytest.fixture
def start(make_job):
    worker = Worker.objects.create(name="one")
    return lambda file="all.hwf": make_job(Status.QUEUED, file=file) and claim(worker)


def test_a_job_sends_its_start_and_its_end_with_counts_and_columns(receiver, trace, start, run, home):
    trace()
    job = run("all.hwf", start())
    started, ended = receiver.events()
    assert [each["eventType"] for each in (started, ended)] == ["START", "COMPLETE"]
    assert started["run"]["runId"] == ended["run"]["runId"] == str(job.uuid)
    assert (ended["job"]["namespace"], ended["job"]["name"]) == ("sample", "all.hwf")
    source, table = (
        {"namespace": "file", "name": f"{home}/in.csv"},
        {"namespace": f"sqlite://{home}/dwh.db", "name": "orders"},
    )
    assert [
        ({key: each[key] for key in source}, each["inputFacets"]["inputStatistics"]["rowCount"])
        for each in ended["inputs"]
    ] == [(source, 3), (table, 1)]
    orders, totals = ended["outputs"]
    assert totals["outputFacets"]["outputStatistics"]["rowCount"] == 1 and Path(totals["name"]).exists()
    for output, column, origin in ((orders, "Größe", source), (totals, "total", table)):
        [field] = output["facets"]["columnLineage"]["fields"][column]["inputFields"]
        assert field.items() >= (origin | {"field": "Größe"}).items()
    assert {(seen.path, seen.headers["Authorization"]) for seen in receiver.seen} == {
        ("/api/v1/lineage", "Bearer s3cret-key")
    }
    assert "s3cret" not in str([list(model.objects.values()) for model in (Alert, AuditEntry)])


def test_a_file_that_changed_since_it_was_traced_has_no_column_lineage(receiver, trace, run, home):
    run("all.hwf")
    trace()
    (home / "load.hpl").write_text((home / "load.hpl").read_text() + "\n")
    run("load.hpl")
    [output] = receiver.events()[-1]["outputs"]
    assert not output["facets"] and output["outputFacets"]["outputStatistics"]["rowCount"] == 3


def test_events_wait_in_order_for_a_receiver_that_is_down_or_has_moved(receiver, start, make_job, api):
    finish(start(), Status.FAILED, "No luck")
    finish(job := start(), Status.CANCELLED, "Enough")
    cancel_queued(make_job(Status.QUEUED), "It never started")
    job.delete()
    Alert.objects.update(created_at=timezone.now() - timedelta(days=40), attempts=40_000)
    receiver.answers = [answer(status=503), answer(status=302, Location="/login")]
    assert len(receiver.events()) == 1 and len(receiver.events()) == 2
    [state] = api.get("/api/alerts/receivers/").json()
    assert (state["name"], state["waiting"], state["error"]) == (
        "OpenLineage",
        4,
        "The OpenLineage receiver answered 302",
    )
    api.patch("/api/preferences/", {"openlineage_url": f"{receiver.url}/own/path?a=1"}, format="json")
    events = receiver.events()[2:]
    assert [each["eventType"] for each in events] == ["START", "FAIL", "START", "ABORT"]
    assert events[1]["run"]["facets"]["errorMessage"]["message"] == "No luck"
    assert receiver.seen[-1].path == "/own/path?a=1"


def test_nothing_is_stored_while_it_is_off(start):
    finish(start(), Status.COMPLETED, "")
    assert not Alert.objects.exists()


@pytest.mark.parametrize(
    ("location", "expected"),
    [
        ("s3://bucket/a/b.csv", ("s3://bucket", "a/b.csv")),
        ("sftp://ann@files:2222/in/a.csv", ("file://files:2222", "/in/a.csv")),
        ("https://example.org/feed", ("https://example.org", "/feed")),
    ],
)
def test_files_are_named_after_the_conventions(location, expected):
    assert name_of_file(location, str) == expected


@pytest.mark.parametrize(
    ("kind", "table", "expected"),
    [
        ("POSTGRESQL", "orders", ("postgres://db:5432", "dwh.public.orders")),
        ("POSTGRESQL", "sales.orders", ("postgres://db:5432", "dwh.sales.orders")),
        ("MYSQL", "orders", ("mysql://db:3306", "dwh.orders")),
        ("MYSQL", "other.orders", ("mysql://db:3306", "other.orders")),
        ("MSSQLNATIVE", "other.dbo.orders", ("mssql://db:1433", "other.dbo.orders")),
        ("ORACLE", "ORDERS", ("oracle://db:1521", "dwh.ANN.ORDERS")),
    ],
)
def test_tables_are_named_after_the_conventions(tmp_path, kind, table, expected):
    save_metadata(tmp_path, "rdbms", "c", rdbms={kind: {"hostname": "DB", "databaseName": "dwh", "username": "ann"}})
    project = open_project(Specification(tmp_path))
    assert name_of_table(table, find_dialect("c", project, project.variables), str) == expected
