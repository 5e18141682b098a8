import pytest

from tests.engine.support import START, action, grid, pipeline, run, save, say, transform, variables, workflow


def setting(rows, field="a:Number:0.00", scope="PARENT_WORKFLOW", **options):
    assignment = {"field_name": "a", "variable_name": "V", "variable_type": scope, "default_value": "none"}
    return pipeline(grid("In", [field], rows), transform("Set", "SetVariable", fields={"field": assignment}, **options))


def test_variables_become_typed_fields_of_one_row():
    fields = [
        {"name": "n", "variable": " ${N} ", "type": "Number", "decimal": ",", "format": "0.00", "trim_type": "both"},
        {"name": "unset", "variable": "${UNSET}"},
        {"name": "nothing", "type": "String"},
    ]
    outcome = run(pipeline(transform("Get", "GetVariable", fields={"field": fields})), parameters={"N": "1,5"})
    assert outcome.rows("Get") == [(1.5, "${UNSET}", "")]


@pytest.mark.parametrize("rows", [[], [["x"], ["y"]]])
def test_with_an_input_they_are_added_to_each_row(rows):
    outcome = run(pipeline(grid("In", ["a"], rows), variables("V")), parameters={"V": "v"})
    assert outcome.rows("Variables") == [(row[0], "v") for row in rows]


def test_a_value_that_does_not_fit_its_type_names_the_variable():
    get = transform("Get", "GetVariable", fields={"field": {"name": "n", "variable": "${N}", "type": "Integer"}})
    assert "(the value of ${N})" in run(pipeline(get), succeeds=False).result.reason


@pytest.mark.parametrize(
    ("rows", "formatted", "value"),
    [
        ([["12345678"]], True, "12345678.00"),
        ([["12345678"]], False, "1.2345678E7"),
        ([[None]], True, ""),
        ([], True, "none"),
    ],
)
def test_a_field_sets_a_variable_in_the_workflow(tmp_path, rows, formatted, value):
    child = action("Set", "PIPELINE", filename=save(tmp_path, "set.hpl", setting(rows, use_formatting=formatted)))
    assert run(workflow(START, child, say("<${V}>")), home=tmp_path).said == [f"<{value}>"]


@pytest.mark.parametrize(("scope", "seen"), [("PARENT_WORKFLOW", "${V}"), ("GP_WORKFLOW", "x"), ("ROOT_WORKFLOW", "x")])
def test_pipelines_that_run_each_other_are_one_level(tmp_path, scope, seen):
    inner = save(tmp_path, "inner.hpl", setting([["x"]], "a", scope))
    outer = pipeline(grid("In", ["a"], [["1"]]), transform("Run", "PipelineExecutor", filename=inner))
    middle = workflow(START, action("Outer", "PIPELINE", filename=save(tmp_path, "outer.hpl", outer)), say("${V}"))
    top = workflow(START, action("Middle", "WORKFLOW", filename=save(tmp_path, "middle.hwf", middle)), say("${V}"))
    assert run(top, home=tmp_path).said == ["x", seen]


def test_a_second_row_is_an_error():
    assert "more than one arrived" in run(setting([["1"], ["2"]]), succeeds=False).result.reason


def test_a_scope_that_hop_does_not_know_keeps_the_variable_in_the_pipeline(tmp_path):
    child = action("Set", "PIPELINE", filename=save(tmp_path, "set.hpl", setting([["x"]], "a", "ROOT_JOB")))
    outcome = run(workflow(START, child, say("${V}")), home=tmp_path)
    assert outcome.said == ["${V}"]
    assert "Variable V is set in this pipeline alone: Hop has no scope 'ROOT_JOB'" in outcome.log
