"""The Remote engine against our own service and, where HOP_HOME names one, against a real Hop Server."""

import json
from urllib.parse import urlsplit

import pytest
import urllib3
from lxml import etree

from engine.engines.remote import run as remote_run
from engine.errors import DefinitionError
from tests.engine.support import (
    START,
    action,
    grid,
    pipeline,
    prepare,
    run,
    save,
    say,
    transform,
    variables,
    wait_until,
    workflow,
)
from tests.hopapi.client import Hop
from tests.hopapi.real_hop import hop_server, needs_hop, point_at
from tests.jobs.sample_project import FILES, write_sample_project
from tests.jobs.service import PASSWORD, USER, eventually
from tests.servers.programs import HOST, free_port

FIELDS = [
    "s",
    "i:Integer",
    "n:Number:#.#",
    "b:BigNumber:#.#",
    "d:Date:yyyy-MM-dd",
    "t:Timestamp:yyyy-MM-dd",
    "y:Boolean",
]
ROWS = grid(
    "Rows", FIELDS, [["één\n<&>", 42, "0.1", "12345678901234567890.1", "2024-02-29", "9999-12-31", "Y"], [None] * 7]
)
TO_RESULT = transform("Keep", "RowsToResult")


def call(file, run_configuration="local", name="Call"):
    kind = "PIPELINE" if file.endswith(".hpl") else "WORKFLOW"
    return action(name, kind, filename=file, run_configuration=run_configuration, wait_until_finished=True)


@pytest.fixture(scope="module")
def real_server(tmp_path_factory):
    with hop_server(tmp_path_factory.mktemp("hop-server")) as port:
        yield port, "cluster", "cluster"


@pytest.fixture
def our_server(service):
    return urlsplit(service.url).port, USER, PASSWORD


@pytest.fixture(params=["our_server", pytest.param("real_server", marks=needs_hop)])
def server(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def home(server, tmp_path):
    point_at(tmp_path, *server)
    return tmp_path


def tell(server, servlet, **query):
    port, username, password = server
    login = urllib3.make_headers(basic_auth=f"{username}:{password}")
    return urllib3.request(
        "GET", f"http://{HOST}:{port}/hop/{servlet}", fields={"xml": "Y", **query}, headers=login
    ).data.decode()


def running(home, definition=FILES["endless.hpl"]):
    save(home, "endless.hpl", definition)
    outcome = prepare(home / "endless.hpl", run_configuration="remote")
    outcome.execution.start()
    wait_until(lambda: any(copy["written"] for copy in outcome.execution.snapshot()["transforms"]), 60)
    return outcome, outcome.log.partition("knows it as ")[2].split()[0]


@pytest.mark.parametrize("run_configuration", ["remote", "export"])
def test_a_pipeline_runs_there_with_its_parameters_and_shows_its_log_and_counters_here(home, run_configuration):
    log = transform("Show", "WriteToLog", loglevel="log_level_basic", logmessage="${WHO} in ${Internal.Pipeline.Name}")
    save(home, "my-rows.hpl", pipeline(ROWS, log, name="stale", name_sync_with_filename=True, parameters={"WHO": ""}))
    outcome = run(home / "my-rows.hpl", run_configuration=run_configuration, parameters={"WHO": "Zoë"})
    assert "Show.0 - Zoë in my-rows" in outcome.log
    local = run(home / "my-rows.hpl").execution.snapshot()
    assert outcome.execution.snapshot()["transforms"][0].keys() == local["transforms"][0].keys()
    assert [(copy["name"], copy["written"]) for copy in outcome.execution.snapshot()["transforms"]] == [
        ("Rows", 2),
        ("Show", 2),
    ]


@pytest.mark.parametrize("run_configuration", ["remote", "export"])
def test_a_workflow_runs_there_with_what_it_calls(home, run_configuration):
    child = save(home, "child.hwf", workflow(START, say("From ${Internal.Workflow.Filename.Folder}")))
    save(home, "main.hwf", workflow(START, call(child)))
    outcome = run(home / "main.hwf", run_configuration=run_configuration)
    assert f"From file://{home}" in outcome.log
    actions = outcome.execution.snapshot()["actions"]
    assert [visit["name"] for visit in actions] == ["Start", "Call"]
    assert actions[0].keys() == run(home / "main.hwf").execution.snapshot()["actions"][0].keys()


def test_the_jobs_date_goes_there(home):
    save(home, "main.hwf", workflow(START, say("For ${Internal.HopControl.DueDate}")))
    dated = {"Internal.HopControl.DueDate": "2020-02-29"}
    assert "For 2020-02-29" in run(home / "main.hwf", run_configuration="remote", parameters=dated).log


def test_an_export_needs_none_of_its_files_there(home):
    child = save(home, "child.hpl", pipeline(ROWS))
    outcome = prepare(
        home / save(home, "main.hwf", workflow(START, call(child))).split("/")[1], run_configuration="export"
    )
    assert outcome.execution.prepare()
    (home / "child.hpl").unlink()
    assert outcome.execution.run().success, outcome.log


def test_rows_go_there_and_come_back_unchanged(home):
    make = save(home, "make.hpl", pipeline(ROWS, TO_RESULT))
    fields = [{"name": each.split(":")[0], "type": f"{each}:String".split(":")[1]} for each in FIELDS]
    given = transform("Given", "RowsFromResult", fields={"field": fields})
    echo = save(home, "echo.hpl", pipeline(given, variables("PROJECT_HOME"), TO_RESULT))
    outcome = run(workflow(START, call(make), call(echo, "remote", "Echo")), home=home)
    assert outcome.result_rows == [(*row, str(home)) for row in run(home / "make.hpl").result_rows]


@pytest.fixture
def real_server_with_full_results(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("HOP_OPTIONS", "-DHOP_COMPATIBILITY_SEND_RESULT_XML_WITH_FULL_STATUS=Y")
    with hop_server(tmp_path_factory.mktemp("hop-server")) as port:
        yield port, "cluster", "cluster"


@pytest.mark.parametrize(
    "server", ["our_server", pytest.param("real_server_with_full_results", marks=needs_hop)], indirect=True
)
def test_a_workflow_gives_its_result_rows_back(home):
    make = save(home, "make.hpl", pipeline(ROWS, TO_RESULT))
    child = save(home, "child.hwf", workflow(START, call(make)))
    outcome = run(workflow(START, call(child, "remote")), home=home)
    assert outcome.result_rows == run(home / "make.hpl").result_rows


@pytest.mark.parametrize(
    "definition",
    [pipeline(ROWS, transform("No", "Abort", abort_option="ABORT_WITH_ERROR", message="No luck")), FILES["fails.hwf"]],
    ids=["pipeline", "workflow"],
)
def test_a_failure_there_is_one_here(home, definition):
    outcome = run(definition, home=home, run_configuration="remote", succeeds=False)
    assert (
        outcome.result.errors and outcome.result.reason.startswith("On Hop server 'there'") and "No luck" in outcome.log
    )


def test_a_pause_and_a_stop_reach_the_server(home, server):
    outcome, hop_id = running(home)
    outcome.execution.pause()
    wait_until(lambda: "<status_desc>Paused" in tell(server, "pipelineStatus", id=hop_id))
    outcome.execution.resume()
    wait_until(lambda: "<status_desc>Running" in tell(server, "pipelineStatus", id=hop_id))
    outcome.execution.stop()
    result = outcome.execution.wait(20)
    assert (result.stopped, result.errors) == (True, 0)
    assert "<is_stopped>Y" in tell(server, "pipelineStatus", id=hop_id)


@pytest.mark.parametrize(
    ("servlet", "reason"), [("stopPipeline", "stopped there"), ("removePipeline", "no longer knows")]
)
def test_a_run_that_is_stopped_or_forgotten_there_is_no_success(home, server, servlet, reason):
    outcome, hop_id = running(home)
    tell(server, servlet, id=hop_id)
    result = outcome.execution.wait(20)
    assert not result.success and reason in result.reason


def test_an_abort_without_an_error_is_a_success_only_if_it_was_what_stopped_the_run(home, server):
    def aborting_after(rows):
        ticks = transform(
            "Rows", "RowGenerator", never_ending=True, interval_in_ms=20, row_time_field="now", last_time_field="before"
        )
        return pipeline(ticks, transform("Enough", "Abort", abort_option="ABORT", row_threshold=rows))

    run(aborting_after(2), home=home, run_configuration="remote")

    outcome, hop_id = running(home, aborting_after(100_000))
    tell(server, "stopPipeline", id=hop_id)
    result = outcome.execution.wait(20)
    assert not result.success and "stopped there" in result.reason


def test_a_run_is_stopped_there_however_early_its_job_is_killed(server, start_service, tmp_path):
    home = write_sample_project(tmp_path / "project")
    point_at(home, *server)
    service = start_service("--project", home)
    number = service.launch("endless.hpl", run_configuration="remote")
    [process] = eventually(service.job_processes, every=0.005)

    def running_there():
        return etree.fromstring(tell(server, "status").encode()).xpath("//*[status_desc='Running']/id/text()")

    [hop_id] = eventually(running_there, every=0.005)
    process.kill()

    assert "Cut off" in service.ended(number)["reason"]
    eventually(lambda: "<is_stopped>Y" in tell(server, "pipelineStatus", id=hop_id), every=0.2)


@needs_hop
def test_a_job_sends_a_file_that_needs_java_to_a_real_hop_server(real_server, start_service, tmp_path):
    home = write_sample_project(tmp_path / "project")
    point_at(home, *real_server)
    source = (
        'public boolean processRow() throws HopException { logBasic("Java " + 6 * 7); setOutputDone(); return false; }'
    )
    java = {"definition": {"class_type": "TRANSFORM_CLASS", "class_name": "Processor", "class_source": source}}
    save(home, "java.hpl", pipeline(transform("Mine", "UserDefinedJavaClass", definitions=java)))
    service = start_service("--project", home)
    job = service.run("java.hpl", run_configuration="remote")
    assert job["status"] == "completed" and "Mine.0 - Java 42" in service.log(job["id"]), job


def test_a_job_that_points_back_at_its_own_service_runs_in_its_own_slot(service, our_server, tmp_path):
    point_at(tmp_path, *our_server)
    folders = (tmp_path / "metadata").iterdir()
    metadata = {folder.name: [json.loads(file.read_text()) for file in folder.iterdir()] for folder in folders}
    before = service.run("trivial.hpl")["id"]

    definition = workflow(START, call("${PROJECT_HOME}/trivial.hpl", "export"))
    reply = Hop.of_service(service).run(definition, metadata=metadata, run_configuration="remote")

    assert reply["status_desc"] == "Finished" and reply.log.count("is this very service") == 2
    assert "Out.0 - Finished processing" in reply.log
    assert service.api("GET", "jobs/")["results"][1]["id"] == before


def test_a_configuration_that_leads_back_to_itself_is_refused_before_anything_is_sent(tmp_path):
    point_at(tmp_path, free_port(), "", "", run_config="remote")
    with pytest.raises(DefinitionError, match="leads back to itself: export -> remote -> remote"):
        prepare(FILES["trivial.hpl"], home=tmp_path, run_configuration="export")


def test_a_wrong_login_and_a_missing_server_are_named(our_server, tmp_path):
    for server, reason in [
        ((our_server[0], "stranger", "x"), "does not accept"),
        ((free_port(), "", ""), "cannot be reached"),
    ]:
        point_at(tmp_path, *server)
        assert (
            reason in run(FILES["trivial.hpl"], home=tmp_path, run_configuration="remote", succeeds=False).result.reason
        )


def test_a_server_that_stays_away_fails_the_run(start_service, tmp_path, monkeypatch):
    monkeypatch.setattr(remote_run, "OUTAGE_SECONDS", 0.1)
    service = start_service()
    point_at(tmp_path, urlsplit(service.url).port, USER, PASSWORD)
    outcome, _ = running(tmp_path)
    service.process.kill()
    result = outcome.execution.wait(20)
    assert not result.success and "cannot be reached" in result.reason
