import time

import pytest

from tests.engine.support import (
    FROM_RESULT,
    START,
    TO_RESULT,
    action,
    assign,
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

TWO_ROWS = pipeline(grid("In", ["a"], [["x"], ["y"]]), TO_RESULT)


@pytest.fixture
def call(tmp_path):
    def calling(name, definition, **options):
        return action(name, "PIPELINE", filename=save(tmp_path, f"{name}.hpl", definition), **options)

    return calling


@pytest.mark.parametrize(("pass_all", "blank", "kept"), [(True, "outer", "outer"), (False, "", "d")])
def test_parameters_come_from_the_list_then_the_caller_then_their_default(tmp_path, call, pass_all, blank, kept):
    names = ("LISTED", "UNDECLARED", "BLANK", "KEPT", "DEFAULT")
    child = pipeline(variables(*names), TO_RESULT, parameters={"LISTED": "d", "BLANK": "", "KEPT": "d", "DEFAULT": "d"})
    listed = [{"name": "LISTED", "value": "${KEPT}!"}, {"name": "UNDECLARED", "value": "u"}]
    child = call("child", child, parameters={"pass_all_parameters": pass_all, "parameter": listed})
    outcome = run(workflow(START, assign(BLANK="outer", KEPT="outer"), child, say("${UNDECLARED}")), home=tmp_path)
    assert outcome.result_rows == [("outer!", "u", blank, kept, "d")]
    assert outcome.said == ["${UNDECLARED}"]


def test_a_listed_value_sees_the_fields_and_the_values_before_it(tmp_path, call):
    listed = [{"name": "A", "value": "1"}, {"name": "B", "value": "${A}${F}"}, {"name": "F", "stream_name": "a"}]
    each = call("each", pipeline(variables("B"), TO_RESULT), exec_per_row=True, parameters={"parameter": listed})
    outcome = run(workflow(START, assign(A="outer", F="outer"), call("rows", TWO_ROWS), each), home=tmp_path)
    assert outcome.result_rows == [("1y",)]


def test_it_runs_once_for_each_row_and_a_value_beats_a_field(tmp_path, call):
    child = pipeline(FROM_RESULT, transform("Log", "WriteToLog", logmessage="got ${A} ${B}"))
    listed = [{"name": "A", "stream_name": "a"}, {"name": "B", "stream_name": "a", "value": "fixed"}]
    each = call("each", child, exec_per_row=True, parameters={"parameter": listed})
    log = run(workflow(START, call("rows", TWO_ROWS), each), home=tmp_path).log
    assert [line.split(" - ")[-1] for line in log.splitlines() if " got " in line] == ["got x fixed", "got y fixed"]


def test_runs_for_each_row_end_at_the_first_failure_and_need_rows(tmp_path, call):
    fail = transform("Fail", "Abort", abort_option="ABORT_WITH_ERROR", message="Bad row")
    each = call("each", pipeline(FROM_RESULT, fail), exec_per_row=True)
    outcome = run(workflow(START, call("rows", TWO_ROWS), each), home=tmp_path, succeeds=False)
    assert outcome.log.count("ERROR: Bad row") == 1
    assert outcome.result.reason == "Transform 'Fail': Bad row (in action 'each')"
    assert "pipeline [each]" not in run(workflow(START, each), home=tmp_path).log


@pytest.mark.parametrize(("clear", "rows"), [(False, [("x",), ("y",)]), (True, [])])
def test_rows_outlast_a_pipeline_that_gives_none_unless_they_are_cleared(tmp_path, call, clear, rows):
    second = call("second", pipeline(FROM_RESULT), clear_rows=clear)
    outcome = run(workflow(START, call("rows", TWO_ROWS), second), home=tmp_path)
    assert (outcome.result_rows, outcome.result.lines.read) == (rows, len(rows))


def test_its_own_log_file_has_its_own_level_and_joins_the_result_files(tmp_path, call):
    own = {"set_logfile": True, "logfile": "${PROJECT_HOME}/logs/run", "logext": "txt", "loglevel": "Basic"}
    first = call("first", TWO_ROWS, **own, create_parent_folder=True, add_date=True)
    second = call("second", TWO_ROWS, **own, set_append_logfile=True, add_date=True)
    outcome = run(workflow(START, first, second), home=tmp_path, level="Error")
    (file,) = outcome.result.files.values()
    assert (file.location.name, file.kind) == (time.strftime("run_%Y%m%d.txt"), "LOG")
    assert file.location.read_bytes().count(b"To.0 - Finished processing") == 2
    assert not run(workflow(START, first, call("last", TWO_ROWS, clear_files=True)), home=tmp_path).result.files


def test_a_log_file_in_a_missing_folder_fails_the_action(tmp_path, call):
    child = call("child", TWO_ROWS, set_logfile=True, logfile="${PROJECT_HOME}/logs/run")
    assert "logs does not exist" in run(workflow(START, child), home=tmp_path, succeeds=False).result.reason


def test_without_waiting_the_workflow_goes_on_but_its_job_outlasts_the_pipeline(tmp_path, call):
    endless = pipeline(transform("In", "RowGenerator", never_ending=True, interval_in_ms=1000))
    outcome = prepare(workflow(START, call("child", endless, wait_until_finished=False), say("on")), home=tmp_path)
    outcome.execution.start()
    wait_until(lambda: "Workflow execution finished" in outcome.log)
    assert [each.name for each in outcome.execution.running()] == ["test", "child"]
    outcome.execution.stop()
    assert outcome.execution.wait(10)
    assert outcome.said == ["on"]


def test_a_workflow_file_is_not_run_as_a_pipeline(tmp_path):
    child = action("Child", "PIPELINE", filename=save(tmp_path, "child.hwf", workflow(START)))
    assert "is a workflow, but a pipeline" in run(workflow(START, child), home=tmp_path, succeeds=False).result.reason


def test_a_pipeline_that_outlasts_the_maximum_wait_is_stopped_and_fails(tmp_path, call):
    endless = pipeline(transform("In", "RowGenerator", never_ending=True, interval_in_ms=1000))
    steps = (call("quick", TWO_ROWS, wait_timeout=60000), call("slow", endless, wait_timeout=50))
    result = run(workflow(START, *steps), home=tmp_path, succeeds=False).result
    assert result.reason == "Action 'slow': Maximum wait time of 50 ms reached, stopping the pipeline"
