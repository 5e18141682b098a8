from tests.engine.support import START, action, assign, pipeline, run, save, say, transform, workflow

GROW = workflow(START, assign(S="${S}x"), say("${S}"), parameters={"S": ""})


def repeat(home, name, child, **options):
    return action("Repeat", "Repeat", filename=save(home, name, child), **options)


def test_kept_values_grow_until_the_variable_has_its_value_in_any_case(tmp_path):
    start = {"parameter": {"name": "S", "value": "a"}}
    loop = repeat(tmp_path, "c.hwf", GROW, keep_values=True, variable_name="S", variable_value="AXX", parameters=start)
    assert run(workflow(START, loop), home=tmp_path).said == ["ax", "axx"]


def test_nothing_runs_if_the_variable_is_set_already(tmp_path):
    loop = repeat(tmp_path, "c.hwf", GROW, variable_name="DONE")
    assert run(workflow(START, loop), home=tmp_path, parameters={"DONE": "Y"}).said == []


def test_end_repeat_ends_the_loop(tmp_path):
    loop = repeat(tmp_path, "c.hwf", workflow(START, say("once"), action("End", "EndRepeat")))
    assert run(workflow(START, loop), home=tmp_path).said == ["once"]


def test_a_failure_ends_the_loop_and_fails_the_action(tmp_path):
    loop = repeat(tmp_path, "c.hwf", workflow(START, action("End", "ABORT", message="Broken")))
    outcome = run(workflow(START, loop), home=tmp_path, succeeds=False)
    assert outcome.result.reason == "Action 'End': Broken (in action 'Repeat')"


def test_a_pipeline_sees_what_the_last_one_set_and_each_can_have_a_log_file(tmp_path):
    grow = transform("Grow", "GetVariable", fields={"field": {"name": "s", "variable": "${S}x"}})
    assignment = {"field_name": "s", "variable_name": "S", "variable_type": "PARENT_WORKFLOW"}
    child = pipeline(grow, transform("Set", "SetVariable", fields={"field": assignment}))
    log = {"logfile_enabled": True, "logfile_base": "${PROJECT_HOME}/logs/r", "logfile_add_date": False}
    loop = repeat(tmp_path, "c.hpl", child, variable_name="S", variable_value="xx", logfile_add_repetition=True, **log)
    assert run(workflow(START, assign(S=""), loop, say("${S}")), home=tmp_path).said == ["xx"]
    assert sorted(file.name for file in (tmp_path / "logs").iterdir()) == ["r_0001.log", "r_0002.log"]
    assert "Set variable S to value [xx]" in (tmp_path / "logs/r_0002.log").read_text()
