import pytest

from tests.engine.support import (
    FROM_RESULT,
    START,
    TO_RESULT,
    action,
    dummy,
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

ROWS = grid("In", ["k", "n:Integer", "b:Boolean"], [["a", 1, "Y"], ["a", 2, "Y"], [None, 3, "N"], ["b", 4, "Y"]])
TARGETS = {
    "execution_result_target_transform": "Outcomes",
    "result_rows_target_transform": "Rows",
    "result_files_target_transform": "Files",
    "executors_output_transform": "Inputs",
}


def executing(kind, source=ROWS, **options):
    fields = {
        "execution_result_field": "ok",
        "execution_lines_read_field": "read",
        "result_files_file_name_field": "file",
    }
    executor = transform("Run", f"{kind}Executor", **TARGETS, **fields, **options)
    hops = [("In", "Run"), *(("Run", name) for name in TARGETS.values())]
    return pipeline(source, executor, *(dummy(name) for name in TARGETS.values()), hops=hops)


class TestPipelineExecutor:
    @pytest.mark.parametrize(
        ("grouping", "sizes"),
        [
            ({"group_size": 1}, [1, 1, 1, 1]),
            ({"group_size": 3, "group_field": "k"}, [3, 1]),
            ({"group_size": 0}, [4]),
            ({"group_field": "k"}, [2, 1, 1]),
            ({"group_time": 60000}, [4]),
            ({}, [4]),
        ],
    )
    def test_rows_are_grouped(self, tmp_path, grouping, sizes):
        child = save(tmp_path, "c.hpl", pipeline(FROM_RESULT, TO_RESULT))
        outcome = run(executing("Pipeline", filename=child, **grouping), home=tmp_path)
        assert outcome.rows("Outcomes") == [(True, size) for size in sizes]
        assert outcome.rows("Rows") == outcome.rows("Inputs") == outcome.rows("In")

    def test_a_parameter_takes_the_last_rows_field_then_the_value_then_its_default(self, tmp_path):
        child = save(tmp_path, "c.hpl", pipeline(variables("K", "V", "B"), TO_RESULT, parameters={"K": "default"}))
        passed = [
            {"variable": "K", "field": "k"},
            {"variable": "V", "field": "k", "input": "${K}"},
            {"variable": "B", "field": "b"},
        ]
        definition = executing("Pipeline", filename=child, group_size=3, parameters={"variable_mapping": passed})
        rows = run(definition, home=tmp_path, parameters={"K": "outer"}).rows("Rows")
        assert rows == [("default", "default", "N"), ("b", "b", "true")]

    def test_the_file_may_be_named_by_a_field(self, tmp_path):
        files = [save(tmp_path, f"{n}.hpl", pipeline(variables("Internal.Pipeline.Name"), TO_RESULT)) for n in "ab"]
        source = grid("In", ["f"], [[files[0]], [files[0]], [files[1]]])
        definition = executing("Pipeline", source, filenameInField=True, filenameField="f", group_size=5)
        assert run(definition, home=tmp_path).rows("Rows") == [("a",), ("b",)]

    def test_a_failed_run_is_told_of_in_the_results(self, tmp_path):
        fail = transform("Fail", "Abort", abort_option="ABORT_WITH_ERROR", message="Broken")
        child = save(tmp_path, "c.hpl", pipeline(FROM_RESULT, fail))
        definition = executing("Pipeline", filename=child, execution_errors_field="e", execution_log_text_field="log")
        ((ok, errors, _, log),) = run(definition, home=tmp_path).rows("Outcomes")
        assert (ok, errors) == (False, 1)
        assert "Fail.0 - ERROR: Broken" in log

    def test_a_target_with_no_fields_does_not_get_those_of_another(self, tmp_path):
        definition = executing("Pipeline", filename=save(tmp_path, "c.hpl", pipeline(FROM_RESULT)))
        assert run(definition, home=tmp_path).names("Rows") == []

    def test_each_target_has_its_own_layout_without_rows(self):
        definition = executing("Pipeline", grid("In", ["k"], []), filename="c.hpl", result_rows_field={"name": "r"})
        outcome = run(definition)
        assert [outcome.names(name) for name in TARGETS.values()] == [["ok", "read"], ["r"], ["file"], ["k"]]

    def test_a_stop_reaches_the_nested_run(self, tmp_path):
        child = save(tmp_path, "c.hpl", pipeline(transform("In", "RowGenerator", never_ending=True, interval_in_ms=50)))
        outcome = prepare(executing("Pipeline", filename=child, group_size=1), home=tmp_path)
        outcome.execution.start()
        wait_until(lambda: len(outcome.execution.running()) == 2)
        outcome.execution.stop()
        assert outcome.execution.wait(10).stopped
        assert outcome.log.count("Executing this pipeline") == 2


class TestWorkflowExecutor:
    def test_it_runs_for_each_row_and_adds_the_outcome_to_it(self, tmp_path):
        child = save(tmp_path, "c.hwf", workflow(START, say("${K}"), parameters={"K": "default"}))
        passed = {"variablemapping": {"variable": "K", "field": "k"}}
        outcome = run(executing("Workflow", filename=child, parameters=passed), home=tmp_path)
        assert outcome.said == ["a", "a", "default", "b"]
        assert outcome.rows("Outcomes")[0] == ("a", 1, True, True, 0)

    def test_result_rows_take_the_declared_names_and_need_the_declared_types(self, tmp_path):
        child = save(tmp_path, "c.hwf", workflow(START))
        as_text = executing("Workflow", filename=child, result_rows_field={"name": "key", "type": "String"})
        outcome = run(as_text, home=tmp_path)
        assert (outcome.names("Rows"), outcome.rows("Rows")) == (["key"], [("a",), ("a",), (None,), ("b",)])
        as_date = executing("Workflow", filename=child, result_rows_field={"name": "key", "type": "Date"})
        assert "'key' is declared as Date" in run(as_date, home=tmp_path, succeeds=False).result.reason

    def test_result_files_are_listed(self, tmp_path):
        inner = save(tmp_path, "inner.hwf", workflow(START))
        logged = action("Inner", "WORKFLOW", filename=inner, set_logfile=True, logfile="${PROJECT_HOME}/log")
        definition = executing("Workflow", filename=save(tmp_path, "c.hwf", workflow(START, logged)), group_size=0)
        assert run(definition, home=tmp_path).rows("Files") == [(f"file://{tmp_path}/log",)]
