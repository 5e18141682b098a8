import pytest

from engine.values.sizes import BATCH_ROWS
from tests.engine.support import OUT, grid, numbers, pipeline, prepare, run, save, transform, variables, wait_until


def mapping(home, *inner, **mappings):
    child = pipeline(transform("First", "MappingInput"), *inner, transform("Last", "MappingOutput"))
    return transform("Map", "SimpleMapping", filename=save(home, "m.hpl", child), mappings=mappings)


@pytest.mark.parametrize(("back", "name"), [(True, "a"), (False, "inner")])
@pytest.mark.parametrize("rows", [[["x"]], []])
def test_fields_are_renamed_on_the_way_in_and_out(tmp_path, back, name, rows):
    mapped = mapping(
        tmp_path,
        variables("V"),
        input={"mapping": {"connector": {"parent": "a", "child": "inner"}, "rename_on_output": back}},
        output={"mapping": {"connector": {"parent": "V", "child": "value"}}},
        parameters={"variablemapping": {"variable": "V", "input": "${W}!"}},
    )
    outcome = run(pipeline(grid("In", ["a"], rows), mapped, OUT), home=tmp_path, parameters={"W": "w"})
    assert (outcome.names("Out"), outcome.rows("Out")) == ([name, "value"], [("x", "w!")] * len(rows))


def test_a_failure_inside_fails_the_outer_pipeline(tmp_path):
    fail = transform("Fail", "Abort", abort_option="ABORT_WITH_ERROR", message="Broken")
    outcome = run(pipeline(*numbers(20 * BATCH_ROWS), mapping(tmp_path, fail), OUT), home=tmp_path, succeeds=False)
    assert outcome.result.reason == "Transform 'Fail': Broken (in transform 'Map')"


def test_a_stream_that_splits_around_a_mapping_and_rejoins_finishes(tmp_path):
    count = 20 * BATCH_ROWS
    wait = transform("Wait", "BlockUntilTransformsFinish", transforms={"transform": {"name": "Out"}})
    hops = [("Numbers rows", "Numbers"), ("Numbers", "Map"), ("Map", "Wait"), ("Numbers", "Out")]
    outcome = prepare(
        pipeline(*numbers(count, distribute=False), mapping(tmp_path), wait, OUT, hops=hops), home=tmp_path
    )
    outcome.execution.start()
    assert outcome.execution.wait(30).success
    assert outcome.batch("Wait").column("n").is_sorted()
    assert len(outcome.batch("Wait")) == count


def test_rows_pass_while_the_input_goes_on_and_a_stop_ends_both(tmp_path):
    endless = transform("In", "RowGenerator", never_ending=True, interval_in_ms=60000, row_time_field="at")
    outcome = prepare(pipeline(endless, mapping(tmp_path), OUT), home=tmp_path)
    outcome.execution.start()
    wait_until(lambda: outcome.written["Out"])
    outcome.execution.stop()
    assert outcome.execution.wait(10).errors == 0


def test_the_run_ends_if_a_later_transform_fails_to_initialise(tmp_path):
    broken = transform("Broken", "Sequence")
    outcome = run(pipeline(*numbers(1), mapping(tmp_path), broken), home=tmp_path, succeeds=False)
    assert outcome.result.reason.startswith("Transform 'Broken'")


def test_the_nested_pipeline_needs_one_input(tmp_path):
    outcome = run(pipeline(mapping(tmp_path, transform("Second", "MappingInput"))), home=tmp_path, succeeds=False)
    assert "should run one MappingInput transform, not 2" in outcome.result.reason
