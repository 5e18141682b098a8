"""Apache Hop's own hop-run against a real service."""

from subprocess import TimeoutExpired
from urllib.parse import urlsplit

import pytest

from tests.engine.support import START, action, grid, pipeline, save, save_metadata, say, transform, workflow
from tests.hopapi.real_hop import hop_run, needs_hop, point_at
from tests.jobs.sample_project import FILES
from tests.jobs.service import PASSWORD, USER, eventually

pytestmark = needs_hop

ROWS = grid("Rows", ["n:Integer", "word"], [[1, "één"], [2, "two"]])
LOG = transform("Show", "WriteToLog", loglevel="log_level_basic", logmessage="For ${WHO}", displayHeader=True)


@pytest.fixture
def home(service, tmp_path):
    point_at(tmp_path, urlsplit(service.url).port, USER, PASSWORD, server_poll_delay="50", server_poll_interval="100")
    child = save(tmp_path, "rows.hpl", pipeline(ROWS, LOG, parameters={"WHO": "nobody"}))
    call = action(
        "Child",
        "PIPELINE",
        filename=child,
        run_configuration="local",
        wait_until_finished=True,
        parameters={"pass_all_parameters": True},
    )
    save(tmp_path, "my-flow.hwf", workflow(START, call, say("Done"), parameters={"WHO": "nobody"}))
    save(
        tmp_path,
        "fails.hpl",
        pipeline(ROWS, transform("No", "Abort", abort_option="ABORT_WITH_ERROR", message="No luck")),
    )
    save(tmp_path, "fails.hwf", FILES["fails.hwf"])
    return tmp_path


def outcome(process):
    output = process.communicate(timeout=120)[0]
    return process.returncode, output


def newest_job(service):
    return service.api("GET", "jobs/")["results"][0]


@pytest.mark.parametrize("run_configuration", ["remote", "export"])
@pytest.mark.parametrize("file", ["rows.hpl", "my-flow.hwf"])
def test_it_runs_a_file_here_and_shows_the_log(home, service, file, run_configuration):
    with hop_run(home, file, run_configuration, "-p", "WHO=Ada") as process:
        code, output = outcome(process)
    assert code == 0 and "For Ada" in output and "word = two" in output, output
    job = newest_job(service)
    assert (job["status"], job["trigger"], job["name"]) == ("completed", "hop", file[:-4])


@pytest.mark.parametrize("file", ["fails.hpl", "fails.hwf"])
def test_it_fails_with_the_job(home, file):
    with hop_run(home, file, "remote") as process:
        code, output = outcome(process)
    assert code == 1 and "No luck" in output, output


@pytest.mark.parametrize(
    ("file", "cancelled"), [(file, each) for file in ("rows.hpl", "my-flow.hwf") for each in (False, True)]
)
def test_it_waits_behind_a_full_queue_and_fails_if_cancelled_there(home, service, file, cancelled):
    blocker = service.started("endless.hpl")
    with hop_run(home, file, "remote") as process:
        eventually(lambda: service.api("GET", "queue/")["queued"], 120)
        with pytest.raises(TimeoutExpired):
            process.wait(3)
        service.api("POST", f"jobs/{newest_job(service)['id'] if cancelled else blocker}/cancel/")
        code, output = outcome(process)
    assert (code, "word = two" in output) == (int(cancelled), not cancelled), output


def test_it_passes_lazily_read_rows_to_a_pipeline_here(home):
    (home / "in.csv").write_text("n,day\n7,29-02-2024\n")
    fields = [{"name": "n", "type": "Integer", "format": "#"}, {"name": "day", "type": "Date", "format": "dd-MM-yyyy"}]
    csv = {"filename": home / "in.csv", "separator": ",", "header": True, "lazy_conversion": True, "buffer_size": 5000}
    read = save(
        home,
        "read.hpl",
        pipeline(transform("In", "CSVInput", fields={"field": fields}, **csv), transform("Keep", "RowsToResult")),
    )
    show = save(home, "show.hpl", pipeline(transform("Given", "RowsFromResult"), LOG))
    steps = [
        action(name, "PIPELINE", filename=file, run_configuration=name, wait_until_finished=True)
        for name, file in (("local", read), ("remote", show))
    ]
    save(home, "pass.hwf", workflow(START, *steps))
    with hop_run(home, "pass.hwf", "local") as process:
        code, output = outcome(process)
    assert code == 0 and "n = 7" in output and "day = 29-02-2024" in output, output


def test_it_reads_the_tracker_of_a_nested_workflow(home):
    call = action(
        "Inner", "WORKFLOW", filename="${PROJECT_HOME}/my-flow.hwf", run_configuration="local", wait_until_finished=True
    )
    save(home, "outer.hwf", workflow(START, call))
    with hop_run(home, "outer.hwf", "remote") as process:
        code, output = outcome(process)
    assert code == 0 and "word = two" in output and "ERROR" not in output, output


def test_it_keeps_its_execution_information_here(home, hop):
    location = {"remote-location": {"server": "there", "location": "hopcontrol"}}
    save_metadata(
        home,
        "execution-info-location",
        "far",
        dataLoggingDelay="2000",
        dataLoggingInterval="5000",
        executionInfoLocation=location,
    )
    save_metadata(
        home,
        "workflow-run-configuration",
        "audited",
        executionInfoLocationName="far",
        engineRunConfiguration={"Local": {}},
    )
    save(home, "audited.hwf", workflow(START, say("Done")))
    with hop_run(home, "audited.hwf", "audited") as process:
        code, output = outcome(process)
    assert code == 0, output
    execution = hop(
        "getExecInfo", type="LAST_EXECUTION", location="hopcontrol", name="audited", execType="Workflow"
    ).json
    assert len(hop("getExecInfo", type="CHILDREN", location="hopcontrol", id=execution["id"]).json) == 2
    assert "Done" in hop("getExecInfo", type="STATE_LOGGING", location="hopcontrol", id=execution["id"]).json
