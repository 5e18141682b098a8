"""How rows and files travel between the actions of a workflow."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.runtime import workflow as workflow_module
from engine.runtime.shared_dict import SharedDict
from tests.engine.support import (
    FROM_RESULT,
    OUT,
    START,
    TO_RESULT,
    action,
    grid,
    numbers,
    pipeline,
    prepare,
    run,
    save,
    transform,
    workflow,
)

TWO_ROWS = pipeline(grid("In", ["a"], [["x"], ["y"]]), TO_RESULT)
NO_ROWS = pipeline(grid("In", ["a"], []), TO_RESULT)


@pytest.fixture
def call(tmp_path):
    def calling(name, definition, **options):
        kind, suffix = ("PIPELINE", "hpl") if definition.startswith("<pipeline") else ("WORKFLOW", "hwf")
        return action(name, kind, filename=save(tmp_path, f"{name}.{suffix}", definition), **options)

    return calling


@pytest.mark.parametrize("depth", [0, 1, 2])
@pytest.mark.parametrize("per_row", [False, True])
def test_copying_no_rows_to_the_result_replaces_earlier_rows(tmp_path, call, depth, per_row):
    emptying = call("none", NO_ROWS, exec_per_row=per_row)
    for level in range(depth):
        emptying = call(f"level{level}", workflow(START, emptying, call("idle", pipeline(OUT))), exec_per_row=per_row)
    assert run(workflow(START, call("rows", TWO_ROWS), emptying), home=tmp_path).result_rows == []


def test_a_workflow_that_only_clears_its_rows_leaves_the_callers(tmp_path, call):
    clearing = call("child", workflow(START, call("idle", pipeline(OUT), clear_rows=True)))
    outcome = run(workflow(START, call("none", NO_ROWS), call("rows", TWO_ROWS), clearing), home=tmp_path)
    assert outcome.result_rows == [("x",), ("y",)]


def test_a_pipeline_that_fails_leaves_the_rows_for_the_failure_hop(tmp_path, call):
    failing = call(
        "fail", pipeline(FROM_RESULT, transform("Fail", "Abort", abort_option="ABORT_WITH_ERROR"), TO_RESULT)
    )
    outcome = run(workflow(START, call("rows", TWO_ROWS), failing), home=tmp_path, succeeds=False)
    assert outcome.result_rows == [("x",), ("y",)]


def test_a_workflow_executor_gets_no_rows_from_a_workflow_that_emptied_them(tmp_path, call):
    child = save(tmp_path, "c.hwf", workflow(START, call("none", NO_ROWS)))
    wanted = {"result_rows_target_transform": "Out", "result_rows_field": {"name": "a", "type": "String"}}
    executor = transform("Run", "WorkflowExecutor", filename=child, **wanted)
    assert run(pipeline(grid("In", ["a"], [["x"]]), executor, OUT), home=tmp_path).rows("Out") == []


def adding_a_file_for_each_row(home, call, rounds):
    for number in range(1, rounds + 1):
        (home / f"{number}.txt").touch()
    add = action("Add", "ADD_RESULT_FILENAMES", fields={"field": {"name": "${PROJECT_HOME}/${N}.txt"}})
    passed = {"parameter": {"name": "N", "stream_name": "n"}}
    each = call("each", workflow(START, add, parameters={"N": ""}), exec_per_row=True, parameters=passed)
    return prepare(workflow(START, call("rows", pipeline(*numbers(rounds), TO_RESULT)), each), home=home, level="Error")


def test_a_round_does_not_go_through_the_files_of_all_the_rounds_before(tmp_path, call, monkeypatch):
    rounds, passes, go_through = 400, [], SharedDict._all
    monkeypatch.setattr(SharedDict, "_all", lambda files: passes.append(len(files)) or go_through(files))
    result = adding_a_file_for_each_row(tmp_path, call, rounds).execution.run()
    assert 0 < len(passes) < rounds / 2
    assert [file.location.name for file in result.files.values()] == [f"{n}.txt" for n in range(1, rounds + 1)]


def test_a_snapshot_names_the_files_of_the_latest_actions_first(tmp_path, call, monkeypatch):
    monkeypatch.setattr(workflow_module, "MAX_TRAIL_FILES", 3)
    (tmp_path / "a.txt").touch()
    (tmp_path / "b.txt").touch()
    add = action("Add", "ADD_RESULT_FILENAMES", fields={"field": {"name": "${PROJECT_HOME}", "filemask": r".*\.txt"}})
    outcome = run(workflow(START, add, action("A", "DUMMY"), action("B", "DUMMY")), home=tmp_path)
    assert [len(each["result"]["files"]) for each in outcome.execution.snapshot()["actions"]] == [0, 0, 1, 2]


_WHICH, _KEYS = st.integers(0, 99), st.integers(0, 12)


@given(st.lists(st.tuples(st.sampled_from(["set", "set", "set", "pop", "copy", "merge"]), _WHICH, _WHICH, _KEYS)))
def test_shared_dicts_behave_as_separate_dicts_do(steps):
    pairs = [(SharedDict({}), {})]
    for step, one, other, key in steps:
        shared, plain = pairs[one % len(pairs)]
        if step == "set":
            shared[key] = plain[key] = other
        elif step == "pop":
            assert shared.pop(key, None) == plain.pop(key, None)
        elif step == "copy":
            pairs.append((SharedDict(shared), dict(plain)))
        else:
            other_shared, other_plain = pairs[other % len(pairs)]
            pairs.append((SharedDict(shared, other_shared), plain | other_plain))
    for shared, plain in pairs:
        assert (list(shared), list(shared.values()), len(shared)) == (list(plain), list(plain.values()), len(plain))


def test_an_executor_passes_a_row_on_only_when_its_turn_has_come(tmp_path):
    child = save(tmp_path, "c.hpl", pipeline(OUT))
    executor = transform("Run", "PipelineExecutor", filename=child, group_size=2, executors_output_transform="Out")
    outcome, passed_on = prepare(pipeline(*numbers(5), executor, OUT), home=tmp_path), []
    outcome.execution.context.observers.append(lambda _: passed_on.append(outcome.copy("Run").counters.written))
    assert outcome.execution.run().success
    assert passed_on == [0, 2, 4, 5]
