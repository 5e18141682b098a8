import pytest

from tests.engine.support import (
    START,
    action,
    numbers,
    pipeline,
    prepare,
    run,
    save,
    save_metadata,
    say,
    transform,
    wait_until,
    workflow,
)

FAIL = transform("Fail", "Abort", abort_option="ABORT_WITH_ERROR", message="No logging today")


def add_log(home, kind, fields, *further, **settings):
    shown = transform("Shown", "WriteToLog", fields={"field": [{"name": name} for name in fields]})
    source = transform("Report", f"{kind.capitalize()}Logging", log_transforms=True)
    filename = save(home, "logger.hpl", pipeline(source, shown, *further))
    save_metadata(home, f"{kind}-log", "audit", pipelineFilename=filename, logLevel="Basic", **settings)


def reported(outcome):
    rows = (line.message for line in tuple(outcome.lines) if line.subject == "Shown.0" and "Linenr" in line.message)
    return [" ".join(message.splitlines()[2:-2]) for message in rows]


def test_a_pipeline_log_reports_the_start_and_each_transform_at_the_end(tmp_path):
    fields = ["loggingPhase", "pipelineName", "pipelineStatusDescription", "transformName", "transformLinesRead"]
    add_log(tmp_path, "pipeline", fields)
    assert reported(run(pipeline(*numbers(3)), home=tmp_path)) == [
        "start test Preparing executing null null",
        "end test Finished Numbers rows 0",
        "end test Finished Numbers 3",
    ]


def test_a_workflow_log_reports_each_action_with_its_log(tmp_path):
    add_log(
        tmp_path, "workflow", ["actionName", "actionNr", "actionResult", "actionLoggingText"], executingAtStart=False
    )
    start, hello = reported(run(workflow(START, say("Hello")), home=tmp_path))
    assert start.strip() == "Start 0 Y"
    assert hello.startswith("Hello 1 Y ")
    assert " - said - Hello" in hello


@pytest.mark.parametrize(
    ("settings", "names"),
    [
        ({}, ["test", "child"]),
        ({"enabled": False}, []),
        ({"loggingParentsOnly": True}, ["test"]),
        ({"workflowToLog": ["${PROJECT_HOME}/child.hwf"]}, ["child"]),
    ],
)
def test_a_log_covers_only_the_runs_that_it_names(tmp_path, settings, names):
    add_log(tmp_path, "workflow", ["workflowName"], executingAtEnd=False, **settings)
    child = action("Child", "WORKFLOW", filename=save(tmp_path, "child.hwf", workflow(START)))
    assert reported(run(workflow(START, child), home=tmp_path)) == names


@pytest.mark.parametrize("at_start", [True, False])
@pytest.mark.parametrize("fails_parent", [True, False])
def test_a_failing_log_fails_the_run_only_if_asked_to(tmp_path, at_start, fails_parent):
    add_log(tmp_path, "pipeline", [], FAIL, failParentOnLoggingFailure=fails_parent, executingAtStart=at_start)
    outcome = run(pipeline(*numbers(1)), home=tmp_path, succeeds=not fails_parent)
    assert f"The pipeline log 'audit' failed in its {'start' if at_start else 'end'} phase" in outcome.log


def test_a_long_run_is_reported_at_intervals_and_when_it_is_stopped(tmp_path):
    add_log(
        tmp_path,
        "pipeline",
        ["loggingPhase", "pipelineStatusDescription"],
        executingPeriodically=True,
        intervalInSeconds="1",
    )
    endless = transform("In", "RowGenerator", never_ending=True, interval_in_ms=1000)
    outcome = prepare(pipeline(endless), home=tmp_path)
    outcome.execution.start()
    wait_until(lambda: "interval Running" in reported(outcome))
    outcome.execution.stop()
    outcome.execution.wait(10)
    assert list(dict.fromkeys(reported(outcome)))[1:] == ["interval Running", "stop Halting", "end Finished"]


def test_a_pipeline_that_cannot_open_is_not_reported_as_stopped(tmp_path):
    add_log(tmp_path, "pipeline", ["loggingPhase"])
    outcome = run(pipeline(transform("In", "RowGenerator", limit="many")), home=tmp_path, succeeds=False)
    assert reported(outcome) == ["start", "end"]
