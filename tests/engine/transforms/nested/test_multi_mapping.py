import pytest

from engine.errors import UnsupportedError
from engine.values.sizes import BATCH_ROWS
from tests.engine.support import dummy, grid, numbers, pipeline, run, save, transform


def dummies(*names):
    return [dummy(name) for name in names]


def stream(source="", target="", main=False, renames=(), **tags):
    connectors = [{"parent": old, "child": new} for old, new in renames]
    return {"input_transform": source, "output_transform": target, "main_path": main, "connector": connectors, **tags}


def multi(home, child, inputs=(), outputs=()):
    mappings = {"input": {"mapping": list(inputs)}, "output": {"mapping": list(outputs)}}
    return transform("Map", "MultiMapping", filename=save(home, "m.hpl", child), mappings=mappings)


def two_lanes():
    ends = [transform(f"{way} {lane}", f"Mapping{way}") for way in ("Input", "Output") for lane in "AB"]
    return pipeline(*ends, hops=[("Input A", "Output A"), ("Input B", "Output B")])


@pytest.mark.parametrize("rows", [[["x"]], []])
def test_each_stream_has_its_own_way_in_and_out(tmp_path, rows):
    inputs = [
        stream(target="Input A", main=True, renames=[("a", "inner")], rename_on_output=True),
        stream("Info", "Input B", renames=[("b", "c")]),
    ]
    outputs = [stream("Output A", main=True), stream("Output B", "Aside", renames=[("c", "d")])]
    steps = [grid("Main", ["a"], rows), grid("Info", ["b"], [["y"]]), multi(tmp_path, two_lanes(), inputs, outputs)]
    hops = [("Main", "Map"), ("Info", "Map"), ("Map", "Aside"), ("Map", "Out"), ("Map", "Also")]
    outcome = run(pipeline(*steps, *dummies("Aside", "Out", "Also"), hops=hops), home=tmp_path)
    assert (outcome.names("Aside"), outcome.rows("Aside")) == (["d"], [("y",)])
    for name in ("Out", "Also"):
        assert (outcome.names(name), outcome.rows(name)) == (["a"], [("x",)] * len(rows))


def test_a_single_input_and_output_need_no_settings(tmp_path):
    child = pipeline(transform("First", "MappingInput"), transform("Last", "MappingOutput"))
    outcome = run(pipeline(*numbers(2), multi(tmp_path, child), *dummies("Out")), home=tmp_path)
    assert outcome.rows("Out") == [(1,), (2,)]


def test_one_source_may_feed_both_the_info_stream_and_the_main_one(tmp_path):
    count = 6 * BATCH_ROWS
    inputs = [stream("Numbers", "Input A", main=True), stream("Info", "Input B")]
    mapped = multi(tmp_path, two_lanes(), inputs, [stream("Output A", "A"), stream("Output B", "B")])
    hops = [("Numbers rows", "Numbers"), ("Numbers", "Info"), ("Numbers", "Map"), ("Info", "Map")]
    steps = [*numbers(count, distribute=False), mapped, *dummies("Info", "A", "B")]
    outcome = run(pipeline(*steps, hops=[*hops, ("Map", "A"), ("Map", "B")]), home=tmp_path)
    assert [outcome.copy(name).counters.written for name in ("A", "B", "Map")] == [count, count, 2 * count]


def test_one_output_may_be_read_to_its_end_before_the_other(tmp_path):
    count = 6 * BATCH_ROWS
    inputs = [stream("Info", "Input A"), stream(target="Input B", main=True)]
    mapped = multi(tmp_path, two_lanes(), inputs, [stream("Output A", "A"), stream("Output B", "B")])
    append = transform("Both", "Append", head_name="A", tail_name="B")
    steps = [grid("Info", ["n:Integer"], [["0"]]), *numbers(count), mapped, *dummies("A", "B"), append]
    hops = [("Numbers rows", "Numbers"), ("Numbers", "Map"), ("Info", "Map")]
    hops += [hop for name in "AB" for hop in (("Map", name), (name, "Both"))]
    assert run(pipeline(*steps, hops=hops), home=tmp_path).copy("Both").counters.written == count + 1


def test_an_input_that_is_not_there_is_named(tmp_path):
    mapped = multi(tmp_path, two_lanes(), [stream(target="Input C")])
    outcome = run(pipeline(mapped), home=tmp_path, succeeds=False)
    assert "runs no MappingInput transform named 'Input C'" in outcome.result.reason


def test_two_outputs_may_lead_to_one_place(tmp_path):
    count = 3 * BATCH_ROWS
    inputs = [stream("Info", "Input A"), stream(target="Input B", main=True)]
    outputs = [stream("Output A", renames=[("m", "both")]), stream("Output B", renames=[("n", "both")])]
    steps = [grid("Info", ["m:Integer"], [["0"]]), *numbers(count), multi(tmp_path, two_lanes(), inputs, outputs)]
    hops = [("Numbers rows", "Numbers"), ("Numbers", "Map"), ("Info", "Map"), ("Map", "Out")]
    outcome = run(pipeline(*steps, *dummies("Out"), hops=hops), home=tmp_path)
    assert outcome.batch("Out").column("both").sort().to_list() == list(range(count + 1))


def test_two_inputs_from_one_place_are_refused(tmp_path):
    inputs = [stream(target="Input A"), stream(target="Input B")]
    with pytest.raises(UnsupportedError, match="2 inputs from the main data path"):
        run(pipeline(multi(tmp_path, two_lanes(), inputs)), home=tmp_path)
