import pytest

from engine.analysis.files import Checker
from engine.definitions.project import load_project, project_at
from engine.locations import LocalLocation
from engine.transforms.text.string_cut import StringCut
from tests.engine.support import (
    FROM_RESULT,
    OUT,
    START,
    action,
    dummy,
    grid,
    pipeline,
    run,
    save,
    save_metadata,
    transform,
    workflow,
)

PEOPLE = grid("People", ["name", "age:Integer"], [["Ann", "30"]])
MISSPELT = "Field 'nmae' is not in the stream. Did you mean 'name'? Its fields are: name, age"


def cut(field, name="Cut"):
    return transform(name, "StringCut", fields={"field": [{"in_stream_name": field, "cut_from": 0, "cut_to": 1}]})


def select(*names):
    return transform("Select", "SelectValues", fields={"field": [{"name": each} for each in names]})


def meeting(other, *after):
    steps = [dummy("Meet"), *after]
    hops = [("People", "Meet"), (other["name"], "Meet"), *(("Meet", each["name"]) for each in after)]
    return pipeline(PEOPLE, other, *steps, hops=hops)


@pytest.fixture
def check(tmp_path):
    def checked(definition, name="main.hpl"):
        save(tmp_path, name, definition)
        verdict = Checker(load_project(project_at(tmp_path))).check(LocalLocation(tmp_path / name))
        return verdict.problems, verdict.warnings

    return checked


def test_a_misspelt_field_is_named_once_with_the_nearest(check):
    definition = pipeline(PEOPLE, dummy("Between"), cut("nmae"), cut("nmae", "Again"))
    assert check(definition) == ([f"transform 'Cut': {MISSPELT}"], [])
    run(definition, succeeds=False)


def test_a_wrong_type_is_named(check):
    problem = "transform 'Cut': Field 'age' should be a String, but its type is Integer"
    assert check(pipeline(PEOPLE, cut("age"))) == ([problem], [])


def test_clashing_types_fail_the_first_transform_that_wants_one_layout(check):
    pets = grid("Pets", ["name", "age"], [["Rex", "old"]])
    layouts = "(name String, age Integer) from 'People', and (name String, age String) from 'Pets'"
    finding = f"Streams of different layouts meet here: {layouts}"
    assert check(meeting(pets)) == ([], [f"transform 'Meet': {finding}"])
    run(meeting(pets))
    assert check(meeting(pets, cut("name")))[0] == [f"transform 'Cut': {finding}"]
    run(meeting(pets, cut("name")), succeeds=False)
    direct = pipeline(PEOPLE, pets, cut("name"), hops=[("People", "Cut"), ("Pets", "Cut")])
    assert check(direct) == ([f"transform 'Cut': {finding}"], [])


@pytest.mark.parametrize("fields", [["pet", "years:Integer"], ["name"], ["name", "age:Integer", "kind"]])
def test_streams_that_differ_only_in_names_or_length_run_with_a_warning(check, fields):
    definition = meeting(grid("Pets", fields, [["Rex", "3", "dog"][: len(fields)]]))
    problems, [warning] = check(definition)
    assert not problems
    assert warning.startswith("transform 'Meet': Streams of different layouts meet here")
    run(definition)


def test_behind_streams_of_other_names_either_name_may_be_there(check):
    problems, _ = check(meeting(grid("Pets", ["pet", "age:Integer"], []), cut("pet")))
    assert not problems


def test_behind_an_error_hop_it_is_a_warning(check):
    definition = pipeline(PEOPLE, select("name", "age"), cut("nmae"), errors=[("Select", "Cut")])
    problems, [warning] = check(definition)
    assert not problems
    assert warning.startswith("transform 'Cut': Field 'nmae' is not in the stream. Did you mean 'name'?")
    run(definition)


LAST = transform("Last", "DetectLastRow", resultfieldname="${FIELD}")
QUERY = transform("Query", "TableInput", sql="SELECT * FROM people")


@pytest.mark.parametrize(
    "definition",
    [
        pipeline(QUERY, cut("nmae")),
        pipeline(FROM_RESULT | {"fields": {"field": {"name": "name", "type": "String"}}}, cut("other")),
        pipeline(transform("In", "Injector", fields={"field": {"name": "name", "type": "Integer"}}), cut("name")),
        pipeline(transform("In", "MappingInput"), cut("name")),
        pipeline(dummy("Fed by a test"), cut("name")),
        pipeline(cut("name"), OUT),
        pipeline(PEOPLE, cut("name"), OUT, hops=[("People", "Cut", False), ("Cut", "Out")]),
        pipeline(PEOPLE, LAST, cut("is_last"), parameters={"FIELD": "set_at_launch"}),
    ],
)
def test_where_it_cannot_know_it_says_nothing(check, definition):
    problems, warnings = check(definition)
    assert not [text for text in problems + warnings if "Field" in text]


def test_names_are_known_again_behind_a_step_that_lists_them(check):
    problems, _ = check(pipeline(QUERY, select("name", "age"), cut("nmae")))
    assert f"transform 'Cut': {MISSPELT}" in problems


@pytest.mark.parametrize("template", ["${PROJECT_HOME}/main.hpl", "${TEMPLATE}"])
def test_a_template_may_lack_what_is_injected(check, tmp_path, template):
    mapping = {"target_transform_name": "Empty", "target_attribute_key": "name", "source_field": "name"}
    save(
        tmp_path,
        "fill.hpl",
        pipeline(transform("Fill", "MetaInject", filename=template, mappings={"mapping": mapping})),
    )
    hops = [("Empty", "Filled"), ("People", "Cut")]
    definition = pipeline(grid("Empty", ["x"], [["1"]]), cut("name", "Filled"), PEOPLE, cut("nmae"), hops=hops)
    assert check(definition) == ([f"transform 'Cut': {MISSPELT}"], [])


@pytest.mark.parametrize(("supplied", "problems"), [("nmae", []), ("name", [f"transform 'Cut': {MISSPELT}"])])
def test_a_unit_test_may_supply_what_a_placeholder_lacks(check, tmp_path, supplied, problems):
    attached = {"transform_name": "People", "field_mappings": [{"transform_field": supplied}]}
    save_metadata(tmp_path, "unit-test", "test", pipeline_filename="main.hpl", input_data_sets=[attached])
    assert check(pipeline(PEOPLE, cut("nmae"))) == (problems, [])


def mapping_of(file):
    return transform("Map", "SimpleMapping", filename=file)


def mapped(*steps):
    return pipeline(transform("In", "MappingInput"), *steps, transform("Back", "MappingOutput"))


def test_fields_are_followed_through_a_mapping(check, tmp_path):
    file = save(tmp_path, "mapped.hpl", mapped())
    assert check(pipeline(PEOPLE, mapping_of(file), cut("nmae"))) == ([f"transform 'Cut': {MISSPELT}"], [])


def test_a_caller_is_told_of_a_field_that_it_does_not_pass(check, tmp_path):
    file = save(tmp_path, "mapped.hpl", mapped(cut("nmae")))
    warning = f"transform 'Map': in mapped.hpl, transform 'Cut': {MISSPELT}"
    assert check(pipeline(PEOPLE, mapping_of(file))) == ([], [warning])


def test_mappings_that_call_each_other_without_end_are_given_up(check, tmp_path):
    itself = mapping_of("${PROJECT_HOME}/main.hpl")
    assert check(mapped(itself)) == ([], [])


def test_a_workflow_can_run_if_it_handles_the_failure(check, tmp_path):
    call = action("Call", "PIPELINE", filename=save(tmp_path, "child.hpl", pipeline(PEOPLE, cut("nmae"))))
    finding = ["action 'Call': it calls child.hpl, which cannot run"]
    assert check(workflow(START, call), "main.hwf") == (finding, [])
    hops = [("Start", "Call", "always"), ("Call", "Fine", "failure")]
    assert check(workflow(START, call, action("Fine", "SUCCESS"), hops=hops), "main.hwf") == ([], finding)


def test_a_fault_in_one_type_leaves_the_rest_checked(check, monkeypatch):
    monkeypatch.setattr(StringCut, "describe", lambda options, given: 1 / 0)
    hops = [("People", "Cut"), ("People", "Select")]
    definition = pipeline(PEOPLE, cut("name"), select("nmae"), hops=hops)
    assert check(definition) == ([f"transform 'Select': {MISSPELT}"], [])
