"""What the transforms of fields, text, flow and expressions say of themselves, where no run can show it."""

import pytest

from engine.definitions.parsing import parse_definition
from engine.definitions.project import load_project, project_at
from engine.definitions.variables import Variables
from engine.errors import MissingField, WrongType
from engine.runtime.context import RunContext
from engine.runtime.description import Given
from engine.runtime.log import LogLevel
from engine.runtime.registry import class_of, options_of
from engine.values.datasets import Dataset
from engine.values.field import Field, Layout, OpenLayout
from engine.values.types import HopType
from tests.engine.support import action, pipeline, transform, workflow
from tests.engine.transforms.grids import listing

TABLE = Dataset("table", "people", "db")
TYPES = {"first": HopType.STRING, "last": HopType.STRING, "age": HopType.INTEGER, "bonus": HopType.INTEGER}
PEOPLE = Layout(Field(name, kind).read_from(TABLE) for name, kind in TYPES.items())


@pytest.fixture
def given(tmp_path):
    context = RunContext(load_project(project_at(tmp_path)), LogLevel.BASIC)
    return lambda streams: Given("It", context, Variables({"PROJECT_HOME": str(tmp_path)}), streams)


@pytest.fixture
def describe(given):
    def describe(type, options, layout=PEOPLE, **infos):
        (step,) = parse_definition(pipeline(transform("It", type, **options)).encode()).transforms
        return class_of("transform", type).describe(options_of("transform", step), given({"In": layout, **infos}))

    return describe


def columns(*fields):
    return {source.name for field in fields for source in field.sources}


def script(text, **field):
    return {"jsScripts": {"jsScript": {"jsScript_script": text}}, **listing({"name": "out", "type": "String", **field})}


def computed(text, name="out", **tags):
    return {"field_name": name, "formula_string": text, "value_type": "String", **tags}


def calculation(name, function, a, b="", **tags):
    return {"field_name": name, "calc_type": function, "field_a": a, "field_b": b, **tags}


# Each type with its options, the field to look at, and the columns that this comes from.
MADE = [
    ("SelectValues", {"fields": {"field": {"name": "age", "rename": "out"}}}, "out", "age"),
    (
        "SelectValues",
        {"fields": {"remove": {"name": "last"}, "meta": {"name": "age", "rename": "out", "type": "String"}}},
        "out",
        "age",
    ),
    (
        "Calculator",
        {
            "calculation": [
                calculation("two", "CONSTANT", "first"),
                calculation("sum", "ADD", "age", "bonus", remove=True),
                calculation("out", "MULTIPLY", "sum", "two"),
            ]
        },
        "out",
        "age bonus",
    ),
    (
        "Formula",
        {"formula": [computed("[age] + [bonus]", "sum", replace_field="age"), computed('[sum] & "[last]"')]},
        "out",
        "age bonus",
    ),
    ("Janino", {"formula": computed('first.trim() + Math.max(age, Long.MIN_VALUE) + "last"')}, "out", "first age"),
    (
        "ScriptValueMod",
        script("var lastly = {bonus_: Math.abs(age)}; var out = upper(first) + lastly.bonus_"),
        "out",
        "age first",
    ),
    ("ScriptValueMod", script("last = last + first", name="last", replace=True), "last", "first last"),
    ("ValueMapper", {"field_to_use": "age", "target_field": "out"}, "out", "age"),
    ("NumberRange", {"inputField": "age", "outputField": "out"}, "out", "age"),
    ("CheckSum", {"resultfieldName": "out", **listing({"name": "age"}, {"name": "last"})}, "out", "age last"),
    ("Coalesce", listing({"name": "out", "input": "first, last", "remove": True}), "out", "first last"),
    ("CreditCardValidator", {"fieldname": "last", "resultfieldname": "out"}, "out", "last"),
    ("FieldsChangeSequence", {"resultfieldName": "out", **listing({"name": "last"})}, "out", "last"),
    ("RepeatFields", {"repeats": {"field": {"source_field": "age", "target_field": "out"}}}, "out", "age"),
    ("SetValueField", listing({"name": "age", "replaceby": "bonus"}), "age", "bonus"),
    ("SetValueConstant", listing({"name": "age", "value": "1"}), "age", ""),
    (
        "ConcatFields",
        {
            "ConcatFields": {"targetFieldName": "out", "removeSelectedFields": True},
            **listing({"name": "first"}, {"name": "age"}),
        },
        "out",
        "first age",
    ),
    ("FieldSplitter", {"splitfield": "last", **listing({"name": "out"})}, "out", "last"),
    ("SplitFieldToRows3", {"splitfield": "last", "newfield": "out"}, "out", "last"),
    ("StringOperations", listing({"in_stream_name": "last", "out_stream_name": "out"}), "out", "last"),
    ("ReplaceString", listing({"in_stream_name": "last", "replace_field_by_string": "first"}), "last", "first last"),
    ("RegexEval", {"matcher": "last", "allowcapturegroups": True, **listing({"name": "out"})}, "out", "last"),
    ("TokenReplacementPlugin", {"output_field_name": "out", **listing({"field_name": "age"})}, "out", "age"),
]
USED = [
    ("SwitchCase", {"fieldname": "age"}, "age"),
    ("JavaFilter", {"condition": "age > bonus"}, "age bonus"),
    ("Delay", {"timeout_field": "age", "scaletime_field": "gone"}, "age"),
    ("SetVariable", listing({"field_name": "last"}), "last"),
    ("WriteToLog", listing({"name": "first"}), "first"),
    ("Validator", {"validator_field": {"name": "age"}}, "age"),
    ("IfNull", {"selectFields": True, **listing({"name": "bonus"})}, "bonus"),
    ("NullIf", listing({"name": "bonus"}), "bonus"),
]


@pytest.mark.parametrize("is_known", [True, False])
@pytest.mark.parametrize(("type", "options", "name", "expected"), MADE)
def test_a_field_tells_the_columns_that_it_comes_from(describe, is_known, type, options, name, expected):
    output = describe(type, options, PEOPLE if is_known else OpenLayout(datasets=[TABLE])).output
    assert name in output
    assert columns(output[name]) == set(expected.split())


@pytest.mark.parametrize(("type", "options", "expected"), USED)
def test_what_fills_no_field_is_named_as_used(describe, type, options, expected):
    description = describe(type, options)
    assert description.output == PEOPLE
    assert columns(*description.uses) == set(expected.split())


@pytest.mark.parametrize(
    ("type", "options", "needed"),
    [(type, options, needed) for type, options, *_, needed in MADE + USED if needed and type != "ScriptValueMod"],
)
def test_a_misspelt_field_is_named_with_the_nearest_one(describe, type, options, needed):
    name = needed.split()[0]
    with pytest.raises(MissingField, match=f"'{name}'.*Did you mean '{name}s'"):
        describe(type, options, PEOPLE.replaced(name, PEOPLE[name].but(name=f"{name}s")))


@pytest.mark.parametrize(
    ("type", "options"),
    [
        ("FieldSplitter", {"splitfield": "age"}),
        ("SplitFieldToRows3", {"splitfield": "age"}),
        ("StringOperations", listing({"in_stream_name": "age"})),
        ("ReplaceString", listing({"in_stream_name": "age"})),
        ("SetValueField", listing({"name": "last", "replaceby": "age"})),
    ],
)
def test_a_wrong_type_is_named_unless_it_is_unknown(describe, type, options):
    with pytest.raises(WrongType, match=r"'age'.*Integer"):
        describe(type, options)
    assert "first" in describe(type, options, PEOPLE.replaced("age", Field("age", HopType.NONE))).output


@pytest.mark.parametrize(
    ("type", "options"),
    [
        ("Formula", {"formula": computed("[age] + ${OFFSET} + [${FIELD}]")}),
        ("Formula", {"formula": computed("[age] +")}),
        ("Janino", {"formula": computed("new Socket(age)")}),
        ("Calculator", {"calculation": calculation("out", "NO_SUCH", "age", value_type="String")}),
    ],
)
def test_code_that_cannot_be_read_still_has_its_field(describe, type, options):
    assert describe(type, options).output["out"].type is HopType.STRING


@pytest.mark.parametrize(
    ("type", "options"),
    [
        ("Coalesce", listing({"name": "age", "input": "age, bonus"})),
        ("ValueMapper", {"field_to_use": "age", "target_type": "Integer"}),
    ],
)
def test_a_type_that_follows_from_an_unknown_one_is_unknown(describe, type, options):
    assert describe(type, options, OpenLayout(datasets=[TABLE])).output["age"].type is HopType.NONE


def test_select_values_closes_an_open_layout_only_if_it_lists_every_field(describe):
    def is_open(**tabs):
        return isinstance(describe("SelectValues", {"fields": tabs}, OpenLayout()).output, OpenLayout)

    assert not is_open(field={"name": "a"})
    assert is_open(field={"name": "a"}, select_unspecified=True, remove={"name": "b"})


def test_allowed_values_are_no_part_of_the_validators_output(describe):
    rule = {"name": "age", "is_sourcing_values": True, "sourcing_transform": "ages", "sourcing_field": "years"}
    ages = Layout([Field("years").read_from(Dataset("file", "ages.csv"))])
    description = describe("Validator", {"validator_field": rule}, ages=ages)
    assert description.output == PEOPLE
    assert columns(*description.uses) == {"age", "years"}


def test_token_replacement_names_its_template_and_the_files_that_it_writes(describe):
    options = {
        "input_type": "file",
        "input_filename": "${PROJECT_HOME}/letter.txt",
        "output_type": "file",
        "output_filename": "${PROJECT_HOME}/out/letter.txt",
        "output_split_every": 1,
    }
    description = describe("TokenReplacementPlugin", options)
    assert description.reads == [Dataset("file", "letter.txt")]
    assert [write.dataset for write in description.writes] == [Dataset("file", "out/letter*.txt")]


@pytest.mark.parametrize(("name", "read"), [("${PROJECT_HOME}/run.properties", ["run.properties"]), ("", [])])
def test_the_set_variables_action_reads_its_file(given, name, read):
    (step,) = parse_definition(workflow(action("Set", "SET_VARIABLES", filename=name)).encode()).actions
    description = class_of("action", step.type).describe(options_of("action", step), given({}))
    assert [dataset.name for dataset in description.reads] == read
