"""What the readers and writers of text files, JSON, XML, spreadsheets and Parquet say of themselves."""

import pytest

from engine.analysis.streams import describe_pipeline
from engine.definitions.parsing import parse_definition
from engine.definitions.project import load_project, project_at
from engine.runtime.context import RunContext
from tests.engine.connectors.files.trees import fields
from tests.engine.support import OUT, pipeline, save_metadata, transform

HOME = "${PROJECT_HOME}"
SALES = transform("Read", "CSVInput", filename=f"{HOME}/sales.csv", fields=fields("id:Integer", "city"))
STAMPED = {"name": f"{HOME}/out/sales", "extention": "txt", "add_date": True, "split": True}


@pytest.fixture
def describe(tmp_path):
    def last_of(*transforms, **links):
        context = RunContext(load_project(project_at(tmp_path)))
        definition = parse_definition(pipeline(*transforms, **links).encode())
        return describe_pipeline(definition, context, context.variables)[transforms[-1]["name"]]

    return last_of


def sources(field):
    return sorted(f"{column.dataset}:{column.name}" for column in field.sources)


def lineage(step):
    return {field.name: sources(field) for field in step.output.layout}


def written(step):
    return {
        str(write.dataset): {name: sources(field) for name, field in write.columns.items()}
        for write in step.description.writes
    }


def read(step):
    return list(map(str, step.description.reads))


@pytest.mark.parametrize(
    ("wildcard", "dataset"),
    [
        ("", "in"),
        (r"^sales_.*\.csv$", "in/sales_*.csv"),
        (r"sales_\d{8}_[0-9]+.csv", "in/sales_*_*.csv"),
        (r"sales\.(csv|txt)", "in/sales.*"),
        (r"a\.csv|b\.csv", "in/*"),
        (r"${REGION}_.+\.csv", "in/${REGION}_*.csv"),
    ],
)
def test_a_wildcard_is_a_pattern_in_its_folder(describe, wildcard, dataset):
    listed = {"name": f"{HOME}/in/", "filemask": wildcard}
    step = describe(transform("Read", "TextFileInput2", file=listed, fields=fields("id"), shortFileFieldName="name"))
    assert read(step) == [dataset]
    assert lineage(step) == {"id": [f"{dataset}:id"], "name": []}


@pytest.mark.parametrize(
    ("kind", "options", "dataset"),
    [
        ("TextFileOutput", {"file": {"name": f"{HOME}/a", "extension": "csv", "splitevery": 0}}, "a.csv"),
        ("TextFileOutput", {"file": {"name": f"{HOME}/a", "extension": "csv", "splitevery": 9}}, "a_*.csv"),
        ("TextFileOutput", {"file": STAMPED, "compression": "GZip"}, "out/sales_*.txt.gz"),
        ("TextFileOutput", {"file": STAMPED, "compression": "Zip"}, "out/sales_*.zip"),
        ("XMLOutput", {"file": {**STAMPED, "SpecifyFormat": True, "date_time_format": "-yyyy"}}, "out/sales-*.txt"),
        ("XMLOutput", {"file": {**STAMPED, "zipped": True}}, "out/sales_*.zip"),
        ("TypeExitExcelWriterTransform", {"file": {"name": f"{HOME}/a", "extension": "xlsx"}}, "a.xlsx"),
        ("ParquetFileOutput", {"filename_base": f"{HOME}/a", "filename_include_copy": True}, "a-*.parquet"),
        ("ParquetFileOutput", {"filename_base": f"{HOME}/a", "compression_codec": "SNAPPY"}, "a.parquet.snappy"),
    ],
)
def test_a_writer_without_a_field_list_writes_every_field(describe, kind, options, dataset):
    step = describe(SALES, transform("Write", kind, **options))
    assert written(step) == {dataset: {"id": ["sales.csv:id"], "city": ["sales.csv:city"]}}


def writers(name):
    """Each writes the field `name` as the column `town`."""
    member = fields({"name": name, "element": "town"})
    return [
        transform("Write", "JsonOutput", file=STAMPED, fields=member),
        transform("Write", "EnhancedJsonOutput", file=STAMPED, fields=member),
        transform("Write", "XMLOutput", file=STAMPED, fields=member),
        transform("Write", "AdvancedXMLOutput", file=STAMPED, tree={"name": "town", "mapped_field": name}),
        transform(
            "Write", "TypeExitExcelWriterTransform", file=STAMPED, fields=fields({"name": name, "title": "town"})
        ),
        transform(
            "Write",
            "ParquetFileOutput",
            filename_base=STAMPED["name"],
            fields={"field": {"source_field": name, "target_field": "town"}},
        ),
    ]


@pytest.mark.parametrize("writer", writers("CITY"), ids=lambda each: each["type"])
def test_a_column_is_named_as_in_the_file(describe, writer):
    assert list(written(describe(SALES, writer)).values()) == [{"town": ["sales.csv:city"]}]


MISSPELT = [
    *writers("cty"),
    transform("Write", "TextFileOutput", file=STAMPED, fields=fields("cty")),
    transform("Write", "PropertyOutput", file=STAMPED, keyfield="id", valuefield="cty"),
    transform("Use", "AddXML", fields=fields("cty")),
    transform("Use", "XSLT", fieldname="cty"),
    transform("Use", "XSDValidator", xmlstream="cty"),
    transform("Use", "CSVInput", filename_field="cty", fields=fields("a")),
    transform("Use", "TextFileInput2", accept_filenames=True, accept_field="cty", accept_transform_name="Read"),
    transform("Use", "ExcelInput", accept_filenames=True, accept_field="cty"),
    transform("Use", "JsonInput", IsInFields=True, valueField="cty"),
    transform("Use", "getXMLData", IsInFields=True, XmlField="cty"),
    transform("Use", "XMLInputStream", filename="cty"),
    transform("Use", "PropertyInput", filefield=True, filename_Field="cty"),
    transform("Use", "ParquetFileInput", filename_field="cty"),
]


@pytest.mark.parametrize("step", MISSPELT, ids=lambda each: each["type"])
def test_a_misspelt_field_is_named_unless_only_the_data_can_tell(describe, step):
    (problem,) = describe(SALES, step).problems
    assert "'cty' is not in the stream. Did you mean 'city'?" in problem
    any_columns = transform("Read", "ParquetFileInput", filename_field="city")
    assert describe({**SALES, "name": "Names"}, any_columns, step).problems == []


@pytest.mark.parametrize(
    ("kind", "path", "column"),
    [
        ("JsonInput", "$.data[*].town", "town"),
        ("JsonInput", "$.data[?(@.id > 1)]['home town']", "home town"),
        ("JsonInput", "$.towns[*]", "towns"),
        ("YamlInput", "$", "place"),
        ("getXMLData", "address[1]/a:town/text()", "town"),
        ("getXMLData", "../@town", "town"),
        ("getXMLData", "concat(zip, town)", "place"),
    ],
)
def test_a_path_reads_the_column_that_it_ends_in(describe, kind, path, column):
    step = describe(transform("Read", kind, file={"name": f"{HOME}/a"}, fields=fields({"name": "place", "path": path})))
    assert lineage(step) == {"place": [f"a:{column}"]}


def test_a_document_in_a_field_passes_its_sources_on(describe):
    build = transform("Build", "AddXML", valueName="xml", fields=fields("id", "city"))
    parse = transform("Parse", "getXMLData", IsInFields=True, XmlField="xml", fields=fields("town"))
    step = describe(SALES, build, parse)
    assert lineage(step)["town"] == lineage(step)["xml"] == ["sales.csv:city", "sales.csv:id"]
    assert read(step) == []


@pytest.mark.parametrize(
    "step",
    [
        transform("Use", "CSVInput", filename="unused.csv", filename_field="city", fields=fields("a")),
        transform("Use", "JsonInput", IsInFields=True, IsAFile=True, valueField="city", file={"name": "unused"}),
        transform("Use", "TextFileOutput", file=STAMPED, fileNameInField=True, fileNameField="city"),
    ],
    ids=lambda each: each["type"],
)
def test_a_file_that_a_field_names_is_unknown(describe, step):
    described = describe(SALES, step)
    assert (read(described), written(described), described.description.uses[0].name) == ([], {}, "city")
    assert described.output.is_known


def test_a_schema_definition_gives_the_fields(describe, tmp_path):
    save_metadata(tmp_path, "schema-definition", "sales", fieldDefinitions=[{"name": "total", "hopType": "Number"}])
    step = describe({**SALES, "schemaDefinition": "sales", "ignoreFields": True})
    assert (repr(step.output.layout), lineage(step)) == ("total Number", {"total": ["sales.csv:total"]})


def test_fields_that_are_named_after_a_file_are_unknown(describe):
    reader = transform("Read", "TextFileInput2", file={"name": "in"}, prependFileName=True, fields=fields("id"))
    assert not describe(reader).output.has_names


def test_a_template_reads_and_writes_nothing_yet(describe):
    steps = transform("Read", "CSVInput"), transform("Write", "TextFileOutput", fields=fields("id"))
    assert (read(describe(steps[0])), written(describe(*steps)), describe(*steps).problems) == ([], {}, [])


def test_a_rejected_line_has_the_fields_of_the_file(describe):
    step = describe(SALES, OUT, errors=[("Read", "Out")])
    assert step.output.layout.names == ["id", "city", "error_row", "error_description", "error_code"]
