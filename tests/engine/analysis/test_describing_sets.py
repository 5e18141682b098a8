"""What the transforms that group, join, reshape and nest say of themselves, where no run can show it."""

import pytest

from engine.analysis.lineage import lineage_of
from engine.analysis.streams import describe_file
from engine.definitions.parsing import parse_definition
from engine.definitions.project import load_project, project_at
from engine.runtime.context import RunContext
from engine.values.datasets import ANY_COLUMN
from engine.values.types import HopType
from tests.engine.support import (
    FROM_RESULT,
    START,
    TO_RESULT,
    action,
    dummy,
    pipeline,
    save,
    save_metadata,
    transform,
    workflow,
)
from tests.engine.transforms.grids import listing

DATA_SETS = {
    "sales": {"shop": HopType.STRING, "day": HopType.INTEGER, "amount": HopType.INTEGER},
    "before": {"shop": HopType.STRING, "day": HopType.INTEGER, "amount": HopType.INTEGER},
    "shops": {"shop": HopType.STRING, "town": HopType.STRING},
}
SALES, BEFORE, SHOPS = (transform(name, "DataSetInput", dataSetName=name) for name in DATA_SETS)
# Its columns and their types are unknown.
QUERY = transform("query", "TableInput", connection="db", sql="SELECT * FROM orders")
SAVE = transform("Save", "DataSetOutput", dataSetName="out", folderName="${PROJECT_HOME}")
ENTRY, EXIT = transform("Entry", "MappingInput"), transform("Exit", "MappingOutput")
TOTALS = {"group": {"field": {"name": "shop"}}, **listing({"aggregate": "total", "subject": "amount", "type": "SUM"})}
TOWNS = {"from": "shops", "lookup": {"key": {"name": "shop", "field": "shop"}, "value": {"name": "town"}}}


@pytest.fixture
def context(tmp_path):
    for name, types in DATA_SETS.items():
        fields = [{"field_name": field, "field_type": kind.id} for field, kind in types.items()]
        where = {"folder_name": "${PROJECT_HOME}", "base_filename": name}
        save_metadata(tmp_path, "dataset", name, dataset_fields=fields, **where)
    save_metadata(tmp_path, "rdbms", "db", rdbms={"POSTGRESQL": {"pluginId": "POSTGRESQL"}})
    return RunContext(load_project(project_at(tmp_path)), only_checks=True)


@pytest.fixture
def steps(context):
    return lambda definition: describe_file(parse_definition(definition.encode()), context).steps


@pytest.fixture
def describe(steps):
    def describe(type, options, *inputs):
        inputs = inputs or [SALES]
        hops = [(each["name"], "It") for each in inputs]
        return steps(pipeline(*inputs, transform("It", type, **options), hops=hops))["It"]

    return describe


@pytest.fixture
def edges(context, tmp_path):
    def edges(name, definition):
        save(tmp_path, name, definition)
        lineage = lineage_of([context.project.locate(str(tmp_path / name))], context)
        assert not lineage.gaps
        return {(named(edge.source), named(edge.target)) for edge in lineage.edges}

    return edges


def named(column):
    return f"{column.dataset.name}.{column.name}"


def columns(*fields):
    return " ".join(sorted({named(source) for field in fields for source in field.sources}))


def sources(stream):
    return {field.name: columns(field) for field in stream.layout}


def mapping(filename, **options):
    return transform("Map", "SimpleMapping", filename=filename, **options)


@pytest.mark.parametrize("kind", ["GroupBy", "MemoryGroupBy"])
def test_an_aggregate_comes_from_its_subject(describe, kind):
    step = describe(kind, TOTALS)
    assert sources(step.output) == {"shop": "sales.shop", "total": "sales.amount"}
    assert columns(*step.description.uses) == "sales.shop"


@pytest.mark.parametrize("kind", ["GroupBy", "MemoryGroupBy"])
def test_the_sum_of_an_unknown_type_has_a_name_and_a_source_but_no_type(describe, kind):
    output = describe(kind, TOTALS, QUERY).output
    assert sources(output) == {"shop": "orders.shop", "total": "orders.amount"}
    assert output.has_names
    assert output.layout["total"].type is HopType.NONE


def test_a_percentile_that_a_launch_sets_is_no_problem(describe):
    step = describe(
        "GroupBy", listing({"aggregate": "p", "subject": "day", "type": "PERCENTILE", "valuefield": "${P}"})
    )
    assert (step.output.layout.names, step.failure) == (["p"], None)


def test_a_lookup_uses_the_keys_of_both_streams(describe):
    step = describe("StreamLookup", TOWNS, SALES, SHOPS)
    assert sources(step.output)["town"] == "shops.town"
    assert columns(*step.description.uses) == "sales.shop shops.shop"
    assert not step.warnings


def test_a_join_keeps_the_sides_apart_behind_unknown_columns(describe):
    step = describe("MergeJoin", {"keys_1": {"key": "shop"}, "keys_2": {"key": "shop"}}, QUERY, SHOPS)
    assert sources(step.output) == {"shop": "orders.shop", "shop_1": "shops.shop", "town": "shops.town"}
    assert not step.output.has_names


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("Append", {"head_name": "sales", "tail_name": "before"}),
        ("MergeRows", {"reference": "before", "compare": "sales", "flag_field": "flag"}),
        ("SortedMerge", listing({"name": "day"})),
        ("SortedSchemaMerge", {"sort_keys": {"sort_key": {"name": "day"}}}),
        ("StreamSchema", {"transforms": {"transform": [{"name": "sales"}, {"name": "before"}]}}),
    ],
)
def test_a_merged_field_comes_from_each_stream(describe, kind, options):
    assert sources(describe(kind, options, SALES, BEFORE).output)["amount"] == "before.amount sales.amount"


def test_appending_unknown_columns_is_no_problem(describe):
    step = describe("Append", {"head_name": "query", "tail_name": "shops"}, QUERY, SHOPS)
    assert (sources(step.output)["town"], step.failure) == ("orders.town shops.town", None)


def test_a_normalised_field_comes_from_each_field_that_fills_it(describe):
    fields = listing(*({"name": name, "value": name, "norm": "n"} for name in ("day", "amount")))
    step = describe("Normaliser", {"typefield": "what", **fields})
    assert sources(step.output) == {"shop": "sales.shop", "what": "", "n": "sales.amount sales.day"}


def test_a_denormalised_field_comes_from_the_values_and_not_the_key(describe):
    step = describe("Denormaliser", {"key_field": "day", **listing({"field_name": "amount", "target_name": "first"})})
    assert sources(step.output) == {"shop": "sales.shop", "first": "sales.amount"}
    assert columns(*step.description.uses) == "sales.day"


@pytest.mark.parametrize(
    ("kind", "options", "inputs"),
    [
        ("SortRows", listing({"name": "shpo"}), [SALES]),
        ("Unique", listing({"name": "shpo"}), [SALES]),
        ("UniqueRowsByHashSet", listing({"name": "shpo"}), [SALES]),
        ("GroupBy", {"group": {"field": {"name": "shpo"}}}, [SALES]),
        ("MemoryGroupBy", listing({"aggregate": "n", "subject": "shpo", "type": "COUNT_ALL"}), [SALES]),
        ("AnalyticQuery", listing({"aggregate": "last", "subject": "shpo"}), [SALES]),
        ("Flattener", {"field_name": "shpo", **listing({"name": "a"})}, [SALES]),
        ("PipelineExecutor", {"filename": "c.hpl", "group_field": "shpo"}, [SALES]),
        ("StreamLookup", {"from": "shops", "lookup": {"key": {"name": "shop", "field": "shpo"}}}, [SALES, SHOPS]),
        ("MergeJoin", {"keys_1": {"key": "shop"}, "keys_2": {"key": "shpo"}}, [SALES, SHOPS]),
        ("JoinRows", {"compare": {"condition": {"leftvalue": "shpo", "function": "IS NULL"}}}, [SALES, SHOPS]),
    ],
)
def test_a_misspelt_field_is_named(describe, kind, options, inputs):
    (problem,) = describe(kind, options, *inputs).problems
    assert "Field 'shpo' is not in the stream. Did you mean 'shop'?" in problem


@pytest.mark.parametrize(
    ("kind", "options", "inputs"),
    [
        ("GroupBy", listing({"aggregate": "n", "subject": "gone", "type": "COUNT_ANY"}), [SALES]),
        ("MergeJoin", {"keys_1": {"key": ["shop", "gone"]}, "keys_2": {"key": "shop"}}, [SALES, SHOPS]),
        ("PipelineExecutor", {"filename": "c.hpl", "group_size": 1, "group_field": "gone"}, [SALES]),
    ],
)
def test_a_field_that_a_run_never_looks_for_may_be_missing(describe, kind, options, inputs):
    assert describe(kind, options, *inputs).failure is None


def test_a_target_that_cannot_hold_its_aggregate_is_named(describe):
    target = {"field_name": "shop", "target_name": "mean", "target_aggregation_type": "AVERAGE"}
    step = describe("Denormaliser", {"key_field": "day", **listing(target)})
    assert step.problems == ["The String field 'mean' cannot hold the aggregate AVERAGE"]


def test_a_data_set_is_written_from_unknown_columns_as_a_whole(edges):
    assert edges("p.hpl", pipeline(QUERY, SAVE)) == {(f"orders.{ANY_COLUMN}", f"out.csv.{ANY_COLUMN}")}


def test_a_data_set_that_is_validated_has_to_have_the_inputs_fields(describe):
    (problem,) = describe(
        "DataSetOutput", {"dataSetName": "shops", "recreateDataSet": False, "validateDataSet": True}
    ).problems
    assert problem.startswith("Data set 'shops' has the fields (shop String, town String), but the input has")


def test_a_mapping_gives_what_its_pipeline_makes_of_the_renamed_fields(steps, tmp_path):
    child = save(tmp_path, "c.hpl", pipeline(ENTRY, transform("Sum", "GroupBy", **TOTALS), EXIT))
    renames = {"rename_on_output": True, "connector": {"parent": "town", "child": "amount"}}
    output = {"connector": {"parent": "total", "child": "all"}}
    caller = pipeline(SHOPS, mapping(child, mappings={"input": {"mapping": renames}, "output": {"mapping": output}}))
    assert sources(steps(caller)["Map"].output) == {"shop": "shops.shop", "all": "shops.town"}


def test_a_mapping_that_calls_itself_is_unknown(steps, tmp_path):
    child = save(tmp_path, "c.hpl", pipeline(ENTRY, mapping("${PROJECT_HOME}/c.hpl"), EXIT))
    step = steps(pipeline(SALES, mapping(child)))["Map"]
    assert (step.output.has_names, step.problems) == (False, [])


def test_each_output_of_a_multi_mapping_has_its_own_fields(steps, tmp_path):
    inner = [ENTRY, EXIT, transform("Other", "MappingInput"), transform("Aside", "MappingOutput")]
    child = save(tmp_path, "c.hpl", pipeline(*inner, hops=[("Entry", "Exit"), ("Other", "Aside")]))
    inputs = [{"output_transform": "Entry"}, {"input_transform": "shops", "output_transform": "Other"}]
    outputs = [{"input_transform": "Exit"}, {"input_transform": "Aside", "output_transform": "Towns"}]
    streams = {"input": {"mapping": inputs}, "output": {"mapping": outputs}}
    caller = transform("Map", "MultiMapping", filename=child, mappings=streams)
    hops = [("sales", "Map"), ("shops", "Map"), ("Map", "Towns")]
    described = steps(pipeline(SALES, SHOPS, caller, dummy("Towns"), hops=hops))
    assert columns(*described["Map"].output.layout) == "sales.amount sales.day sales.shop"
    assert columns(*described["Towns"].output.layout) == "shops.shop shops.town"


@pytest.mark.parametrize("kind", ["MappingInput", "Injector", "RowsFromResult"])
def test_declared_fields_are_known_but_a_caller_may_send_more(steps, kind):
    entry = transform("Entry", kind, **listing({"name": "id", "type": "Integer"}))
    step = steps(pipeline(entry, transform("Sort", "SortRows", **listing({"name": "undeclared"}))))["Sort"]
    assert (step.inputs["Entry"].layout.names, step.problems) == (["id"], [])


@pytest.mark.parametrize("target", ["", "Elsewhere"])
def test_a_hop_that_is_no_target_of_an_executor_gets_no_row_and_so_no_problem(steps, target):
    executor = transform("Run", "PipelineExecutor", filename="c.hpl", execution_result_target_transform=target)
    sort = transform("Sort", "SortRows", **listing({"name": "a"}))
    assert not steps(pipeline(SALES, executor, sort))["Sort"].problems


def test_a_multi_mapping_without_outputs_sends_no_row_and_so_causes_no_problem(steps, tmp_path):
    caller = transform("Map", "MultiMapping", filename=save(tmp_path, "c.hpl", pipeline(ENTRY)))
    sort = transform("Sort", "SortRows", **listing({"name": "a"}))
    assert not steps(pipeline(SALES, caller, sort))["Sort"].problems


def test_lineage_passes_through_an_executor_and_back(edges, tmp_path):
    child = save(tmp_path, "c.hpl", pipeline(FROM_RESULT, transform("Sum", "GroupBy", **TOTALS), TO_RESULT))
    executor = transform("Run", "PipelineExecutor", filename=child, result_rows_target_transform="Save")
    found = edges("p.hpl", pipeline(SALES, executor, SAVE))
    assert found == {("sales.shop", "out.csv.shop"), ("sales.amount", "out.csv.total")}


def test_lineage_follows_the_result_into_a_nested_workflow(edges, tmp_path):
    read = action("Read", "PIPELINE", filename=save(tmp_path, "read.hpl", pipeline(SHOPS, TO_RESULT)))
    write = action("Write", "PIPELINE", filename=save(tmp_path, "write.hpl", pipeline(FROM_RESULT, SAVE)))
    inner = action("Inner", "WORKFLOW", filename=save(tmp_path, "inner.hwf", workflow(START, write)))
    found = edges("w.hwf", workflow(START, read, inner))
    assert found == {("shops.shop", "out.csv.shop"), ("shops.town", "out.csv.town")}


@pytest.mark.parametrize("kind", ["PIPELINE", "Repeat"])
def test_a_callers_parameter_names_what_the_called_file_writes(edges, tmp_path, kind):
    child = save(tmp_path, "c.hpl", pipeline(SHOPS, {**SAVE, "csvFilename": "${FILE}"}, parameters={"FILE": ""}))
    caller = action("Run", kind, filename=child, parameters={"parameter": {"name": "FILE", "value": "towns"}})
    assert ("shops.town", "towns.town") in edges("w.hwf", workflow(START, caller))
