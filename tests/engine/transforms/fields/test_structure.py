"""Schema mapping, and Metadata structure of stream."""

import pytest

from tests.engine.support import grid, pipeline, run, save_metadata, transform
from tests.engine.transforms.grids import failure, listing, through


def test_the_structure_has_a_row_for_each_field_with_its_origin():
    constant = transform("Add", "Constant", **listing({"name": "k", "type": "Number", "length": 6, "precision": 2}))
    structure = transform("It", "TransformMetaStructure", includeCommentsField=False, rowcountField="rows")
    outcome = run(
        pipeline(grid("Rows", ["day:Date:yyyy"], [[2000], [2001]]), constant, transform("Pass", "Dummy"), structure)
    )
    assert outcome.names("It") == [
        "Position",
        "Fieldname",
        "Type",
        "Length",
        "Precision",
        "FormatMask",
        "Origin",
        "rows",
    ]
    assert outcome.rows("It") == [
        (1, "day", "Date", -1, -1, "yyyy", "Rows", 2),
        (2, "k", "Number", 6, 2, None, "Add", 2),
    ]


def test_where_like_streams_meet_the_origin_is_the_one_whose_fields_go_on():
    steps = grid("A", ["k"], [["a"]]), grid("B", ["k"], [["b"]]), transform("Merge", "SortedMerge")
    hops = [("A", "Merge"), ("B", "Merge"), ("Merge", "It")]
    outcome = run(pipeline(*steps, transform("It", "TransformMetaStructure"), hops=hops))
    assert outcome.batch("It").values("Origin") == ["B"]


def test_no_rows_have_no_structure():
    assert through(["a"], [], "TransformMetaStructure", {}).rows("It") == []


@pytest.fixture
def home(tmp_path):
    fields = [
        {"name": "note", "hopType": "String"},
        {"name": "price", "hopType": "Number", "formatMask": "0.00", "decimalSymbol": ",", "groupingSymbol": "."},
    ]
    save_metadata(tmp_path, "schema-definition", "sale", fieldDefinitions=fields)
    return tmp_path


def mapped_to(*schema_fields):
    mappings = [{"fieldStream": "p", "fieldSchemaDefinition": name} for name in schema_fields]
    return {"schemaName": "sale", "mappings": {"mapping": mappings}}


def test_mapped_fields_are_read_with_the_schemas_format_and_the_rest_are_null(home):
    outcome = through(["p", "unused"], [["1,5", "x"]], "SchemaMapping", mapped_to("price"), home=home)
    assert (outcome.names("It"), outcome.rows("It")) == (["note", "price"], [(None, 1.5)])


def test_a_field_that_is_mapped_twice_takes_the_format_of_the_later_mapping(home):
    outcome = through(["p:Number"], [["1.5"]], "SchemaMapping", mapped_to("note", "price"), home=home)
    assert outcome.rows("It") == [("1,50", 1.5)]


def test_a_field_that_the_schema_lacks_is_named(home):
    assert "'sale' has no field 'cost'" in failure(["p"], [], "SchemaMapping", mapped_to("cost"), home=home)
