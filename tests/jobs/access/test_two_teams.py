"""Two teams share a service. One walks every URL, and neither sees nor changes anything of the other's."""

import json
import re
from base64 import b64encode

import pytest
from django.apps import apps
from django.db import transaction
from django.test import Client
from django.urls import get_resolver

from hopapi.models import PostedExecution, Registration
from jobs.alerts.troubles import report_trouble
from jobs.models import Job, Queue, Role
from tests.engine.support import grid, pipeline
from tests.hopapi.client import Hop, configuration
from tests.jobs.access.fixtures import PASSWORD
from tests.jobs.access.teams import Team, set_up
from tests.jobs.access.test_every_url import addresses

OURS, THEIRS, NOBODYS = Team("walnut", 110011), Team("quince", 770077), Team("medlar", 990099)
# What the ids in a URL's path do not reach. See Team.fill.
LISTS = [
    "/?project=#",
    "/?schedule=#",
    "/?file=@.hpl",
    "/?parameter=@=@",
    "/?schedule_search=@",
    "/live/?held=#",
    "/schedules/live/?held=#",
    "/timeline/?project=#",
    "/timeline/?text=@",
    "/schedules/new/?target=#:@.hpl",
    "/lineage/?text=@",
    "/lineage/?text=orders",
    "/lineage/?project=#&dataset=orders-copy.csv",
    "/api/lineage/dataset/?project=#&dataset=orders-copy.csv",
    "/api/lineage/search/?text=@",
    "/api/lineage/search/?text=orders",
    "/api/lineage/flows/?project=@",
    "/api/timeline/?project=@",
    "/api/jobs/?project=@",
    "/api/jobs/?schedule=#",
    "/api/schedules/?project=@",
    "/api/backfills/?schedule=#",
    "/jobs/#1/",
    "/jobs/#2/",
    "/jobs/#3/",
    "/jobs/#4/",
    "/jobs/#5/",
    "/api/jobs/#3/",
    "/schedules/#0/",
    "/schedules/#0/edit/",
    "/schedules/#1/",
    "/api/schedules/#0/waiting/",
    "/hop/status/?xml=Y",
    "/hop/status/?json=Y",
    "/hop/pipelineStatus/?name=@",
    "/hop/pipelineStatus/?id=~0&json=Y",
    "/hop/workflowStatus/?name=@&xml=Y",
    "/hop/pipelineImage/?id=~6",
    "/hop/workflowImage/?id=~1",
    "/hop/asyncStatus/?service=@&id=~1",
]
LISTS += [
    f"/hop/getExecInfo/?location={query}"
    for query in [
        "@&type=IDS",
        "hopcontrol&type=IDS&children=Y",
        "hopcontrol&type=EXECUTION&id=@",
        "hopcontrol&type=STATE&id=~0",
        "hopcontrol&type=LAST_EXECUTION&execType=Pipeline&name=@",
        "hopcontrol&type=DATA&parentId=@&id=@",
        "hopcontrol&type=CHILDREN&id=~1",
        "hopcontrol&type=CHILD_IDS&execType=Pipeline&id=@",
    ]
]
SERVLET_CALLS = [
    "prepareExec/?id=~6",
    "startExec/?id=~0",
    "startPipeline/?name=@",
    "startWorkflow/?id=~1",
    "pausePipeline/?id=~2",
    "stopPipeline/?id=~2",
    "stopWorkflow/?name=@",
    "removePipeline/?id=~5",
    "removeWorkflow/?id=~1",
    "sniffTransform/?id=~2&transform=@&lines=1",
    "execPipeline/?pipeline=@.hpl",
    "execWorkflow/?workflow=@.hwf&HOP_PROJECT_NAME=@",
    "webService/?service=@",
    "asyncRun/?service=@",
    "asyncRun/?service=@&HOP_PROJECT_NAME=@",
    "deleteExecInfo/?location=hopcontrol&id=@",
    "getExecInfo/?location=hopcontrol&type=DELETE&id=~0",
]
NEW = {"name": "new", "file": "walnut.hpl", "cron": "0 0 * * *"}
FORM = {"name": "new", "kind": "after", "when": "succeeded", "time_zone": "UTC", "overlap": "queue"}
FORM |= {"catch_up": "latest", "log_level": "Basic", "priority": 0, "retries": 0, "retry_delay_seconds": 0}
BODIES = [
    ("POST", "/api/jobs/", {"project": "@", "file": "@.hpl"}),
    ("POST", "/api/jobs/", {"file": "walnut.hpl", "pools": ["@"]}),
    ("POST", "/api/jobs/bulk/", {"action": "cancel", "ids": ["#2", "#3"]}),
    ("POST", "/api/schedules/", NEW | {"project": "#", "file": "@.hpl"}),
    ("POST", "/api/schedules/", NEW | {"cron": "", "after": ["@/@"]}),
    ("POST", "/api/schedules/", NEW | {"pools": ["@"]}),
    ("POST", "/api/schedules/", NEW | {"receivers": ["@"]}),
    ("PATCH", "/api/schedules/110011/", {"project": "@", "file": "@.hpl"}),
    ("PATCH", "/api/schedules/110011/", {"after": ["@"]}),
    ("POST", "/api/tokens/", {"name": "new", "project": "@"}),
    ("POST", "/jobs/bulk/", {"action": "delete", "ids": ["#"]}),
    ("POST", "/files/branch/", {"project": "#", "branch": "main"}),
    ("POST", "/schedules/new/", FORM | {"target": "#:@.hpl", "after": ["walnut"]}),
    ("POST", "/schedules/new/", FORM | {"target": "110011:walnut.hpl", "after": ["@/@"]}),
    ("POST", "/schedules/110011/alerts/", {"receivers": ["@"]}),
]
# These tell of no row, and are slow.
LEFT_OUT = ("/api/schema/", "/api/docs/")


@pytest.fixture
def projects(db, tmp_path):
    return [set_up(team, tmp_path) for team in (OURS, THEIRS)]


@pytest.fixture
def walker(projects, make_user):
    """With the highest role that there is in one project."""
    user = make_user(Role.ADMIN, "walker", projects[0])
    client = Client(headers={"Authorization": "Basic " + b64encode(f"walker:{PASSWORD}".encode()).decode()})
    client.force_login(user)
    return client


def every_url():
    for address in addresses(get_resolver().url_patterns):
        if address not in LEFT_OUT:
            address = re.sub(r"(projects/1/files)/1", r"\1/@.hpl", address)
            yield re.sub(r"(executions|jobs/1/files)/1", r"\1/0", address).replace("/1/", "/#/")


def answer(client, team, method, address, body=None):
    address, body = team.fill(address), body and json.loads(team.fill(json.dumps(body)))
    if body and not address.startswith("/api/"):
        response = client.post(address, body, headers={"HX-Request": "true"})
    else:
        response = client.generic(method, address, json.dumps(body) if body else "", "application/json")
    text = response.getvalue().decode()
    assert response.status_code < 500 or address.startswith("/hop/"), address
    return response.status_code, text + " ".join(response.headers.values())


def everything_stored():
    models = (each for each in apps.get_models() if each._meta.app_label in ("jobs", "hopapi"))
    return {each.__name__: list(each._base_manager.order_by("pk").values()) for each in models}


def test_no_answer_tells_of_the_other_team(walker):
    report_trouble(None, "No job can start", topic="worker")
    reads = [*every_url(), *LISTS]
    answers = {address: answer(walker, OURS, "GET", address) for address in reads}
    assert [address for address, (_, text) in answers.items() if THEIRS.is_in(text)] == []
    # The walk is only worth something if it gets in, and finds our own.
    assert [address for address in LISTS if answers[address][0] != 200] == []
    for address in ("/", "/timeline/", "/workers/", "/metrics", "/api/troubles/", "/api/receivers/", "/hop/status/"):
        assert OURS.is_in(answers[address][1]), address
    assert "other projects" in answers["/api/jobs/#3/"][1]
    assert "No job can start" in answers["/api/troubles/"][1]
    metrics = answers["/metrics"][1].splitlines()
    counts = ["jobs_queued 2.0", 'jobs_ended_total{status="completed"} 2.0', 'pool_jobs_running{pool="shared"} 1.0']
    assert {f"hopcontrol_{each}" for each in counts} <= set(metrics)


def test_what_the_other_team_has_is_missing_and_stays_as_it_is(walker):
    named = [address for address in every_url() if "#" in address]
    asked = [("GET", address) for address in (*named, *LISTS) if re.search("[#@~]", address)]
    asked += [("POST", address) for address in (*named, *(f"/hop/{each}" for each in SERVLET_CALLS))]
    asked += [(method, address) for address in named if "/api/" in address for method in ("PATCH", "DELETE")]
    Queue.load()
    before, told_apart = everything_stored(), []
    for request in (*asked, *BODIES):
        status, text = answer(walker, THEIRS, *request)
        if status in (404, 405) and not THEIRS.is_in(text):
            continue
        usual, missing = answer(walker, NOBODYS, *request)
        # An answer may repeat what it was asked, but no more often than for what is not there.
        repeats = [(text.count(THEIRS.fill(mark)), missing.count(NOBODYS.fill(mark))) for mark in "#@"]
        if status != usual or any(theirs != nobodys for theirs, nobodys in repeats):
            told_apart.append(request)
    assert told_apart == []
    assert everything_stored() == before


def test_the_same_requests_work_for_the_teams_own(walker):
    """Or the walk above would pass on mistakes of its own."""
    refused = []
    for request in BODIES:
        with transaction.atomic():
            refused += [request] if answer(walker, OURS, *request)[0] >= 400 else []
            transaction.set_rollback(True)
    # It cannot follow itself, and a served folder has no branches.
    assert [address for _, address, _ in refused] == ["/api/schedules/110011/", "/files/branch/"]


def test_what_a_team_posts_is_of_a_project_in_which_it_develops(projects, walker):
    ours, theirs = projects
    hop, rows = Hop.of_client(walker), pipeline(grid("Rows", ["n"], [["1"]]))
    # As Hop's client posts it, with the name of the project that is open there.
    assert Job.objects.get(registration=hop.start(rows, variables=_open(theirs))).project == ours
    refused = hop("registerPipeline", configuration(rows), HOP_PROJECT_NAME=theirs.name)
    assert refused["message"].endswith("there is no such project. There are: walnut")
    hop.ok("registerExecInfo", json.dumps({"id": theirs.name}), type="execution", location="hopcontrol")
    stored = PostedExecution.objects.filter(uid=theirs.name).values_list("project", "name")
    assert set(stored) == {(theirs.pk, theirs.name), (ours.pk, "")}

    grants = walker.get("/").wsgi_request.user.grants
    grants.create(project=theirs, role=Role.VIEWER)
    assert Registration.objects.get(pk=hop.register(rows)).project == ours
    assert hop("registerPipeline", configuration(rows, variables=_open(theirs))).status == 403
    assert hop("pipelineStatus", id=THEIRS.uuid(0))["status_desc"] == "Finished"
    assert {hop(servlet, id=THEIRS.uuid(2)).status for servlet in ("stopPipeline", "sniffTransform")} == {403}
    assert hop("getExecInfo", type="STATE", id=THEIRS.uuid(0), location="hopcontrol").json is None

    grants.update(role=Role.DEVELOPER)
    assert "several projects: quince, walnut" in hop("registerPipeline", configuration(rows))["message"]
    projectless = Registration.objects.create(kind="pipeline", name="of the service")
    assert str(projectless.pk) not in hop.listed()


def _open(project):
    return {"HOP_PROJECT_NAME": project.name, "PROJECT_HOME": "C:\\etl"}
