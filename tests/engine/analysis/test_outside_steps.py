"""What the steps that handle whole files, and those that call servers, say of themselves."""

import pytest

from engine.definitions.parsing import parse_definition
from engine.definitions.project import load_project, project_at
from engine.errors import MissingField
from engine.runtime.context import RunContext
from engine.runtime.description import Given
from engine.runtime.log import LogLevel
from engine.runtime.registry import class_of, options_of
from engine.values.datasets import Dataset
from engine.values.field import Field, Layout, OpenLayout
from tests.engine.support import action, pipeline, save_metadata, transform, workflow

HOME = "${PROJECT_HOME}"
ORDERS = Dataset("table", "orders")
INPUT = Layout(Field(name).read_from(ORDERS) for name in ("id", "text", "path"))


@pytest.fixture
def describe(tmp_path):
    def describe(role, kind, /, layout=None, variables=None, **options):
        context = RunContext(load_project(project_at(tmp_path)), LogLevel.BASIC)
        if role == "action":
            [step] = parse_definition(workflow(action("Step", kind, **options)).encode()).actions
        else:
            [step] = parse_definition(pipeline(transform("Step", kind, **options)).encode()).transforms
        scope = context.project.variables.copy()
        scope.update(variables or {})
        given = Given("Step", context, scope, {} if layout is None else {"Before": layout})
        return class_of(role, kind).describe(options_of(role, step), given)

    return describe


def flows(description):
    """Each whole write as (from, to)."""
    return [
        (", ".join(map(str, description.reads if write.origins is None else write.origins)), str(write.dataset))
        for write in description.writes
    ]


def sources(field):
    return sorted(f"{column.dataset}.{column.name}" for column in field.sources)


def transfers(*lines):
    tags = ("source_filefolder", "destination_filefolder", "wildcard")
    return {"field": [dict(zip(tags, line, strict=False)) for line in lines]}


def test_each_copied_file_comes_from_its_own_source(describe):
    lines = transfers(
        (f"EMPTY_SOURCE_URL-0-{HOME}/a.csv", f"EMPTY_DEST_URL-0-{HOME}/kept"),
        (f"{HOME}/in", f"{HOME}/out/", r"sales_.*\.csv"),
        (f"{HOME}/logs", "/backup"),
        (f"{HOME}/passed over.csv", ""),
    )
    copied = describe("action", "COPY_FILES", fields=lines)
    assert flows(copied) == [("a.csv", "kept/a.csv"), ("in/sales_*.csv", "out/sales_*.csv"), ("logs", "/backup/*")]
    assert list(map(str, copied.reads)) == ["a.csv", "in/sales_*.csv", "logs"]


@pytest.mark.parametrize(
    ("options", "targets"),
    [
        ({}, ["done/a.csv"]),
        ({"destination_is_a_file": True}, ["done"]),
        ({"add_date": True}, ["done/a.csv_*"]),
        ({"add_date": True, "add_time": True, "AddDateBeforeExtension": True}, ["done/a_*.csv"]),
        ({"iffileexists": "move_file", "destinationFolder": f"{HOME}/aside"}, ["done/a.csv", "aside/a.csv"]),
        ({"simulate": True}, []),
        ({"arg_from_previous": True}, []),
    ],
)
def test_a_moved_file_is_named_as_it_arrives(describe, options, targets):
    moved = describe("action", "MOVE_FILES", fields=transfers((f"{HOME}/a.csv", f"{HOME}/done")), **options)
    assert flows(moved) == [("a.csv", target) for target in targets]


def test_zipping_and_unzipping_name_the_archive_and_what_is_moved_afterwards(describe):
    files = {"sourcedirectory": f"{HOME}/out", "wildcard": r".*\.csv", "movetodirectory": f"{HOME}/done"}
    zipped = describe("action", "ZIP_FILE", zipfilename=f"{HOME}/all.zip", adddate=True, afterzip=2, **files)
    assert flows(zipped) == [("out/*.csv", "all_*.zip"), ("out/*.csv", "done/*.csv")]
    unzipped = describe("action", "UNZIP", zipfilename=f"{HOME}/all.zip", targetdirectory=f"{HOME}/in", rootzip=True)
    assert flows(unzipped) == [("all.zip", "in/*/*")]


@pytest.mark.parametrize("kind", ["FILE_EXISTS", "WAIT_FOR_FILE", "DELETE_FILE"])
def test_looking_for_a_file_or_deleting_it_moves_no_data(describe, kind):
    description = describe("action", kind, filename=f"{HOME}/a.csv")
    assert (list(description.reads), list(description.writes)) == ([], [])


def test_a_transformed_document_comes_from_the_stylesheet_too(describe):
    names = {"xmlfilename": f"{HOME}/a.xml", "xslfilename": f"{HOME}/a.xsl", "outputfilename": f"{HOME}/a.html"}
    assert flows(describe("action", "XSLT", **names)) == [("a.xml, a.xsl", "a.html")]
    assert flows(describe("action", "XSLT", filenamesfromprevious=True, **names)) == []


def test_an_upload_goes_to_the_url_and_the_reply_to_the_target(describe):
    files = {"uploadfilename": f"{HOME}/a.json", "targetfilename": f"{HOME}/reply", "targetfilename_extension": "txt"}
    called = describe("action", "HTTP", url="https://example.org/in?key=1", date_time_added=True, **files)
    assert flows(called) == [("a.json", "https://example.org/in"), ("https://example.org/in", "reply_*.txt")]


def test_sftp_names_the_remote_files_as_a_reader_of_them_would(describe, tmp_path):
    save_metadata(tmp_path, "sftp-connection", "bank", serverName="example.org", serverPort="2222", password="hush")
    remote = {"sftpdirectory": "/drop/", "wildcard": r".*\.csv"}
    got = describe("action", "SFTP", connection="bank", targetdirectory=f"{HOME}/in", **remote)
    assert flows(got) == [("sftp://example.org:2222/drop/*.csv", "in/*.csv")]
    put = describe("action", "SFTPPUT", serverName="example.org", serverPort=22, localdirectory=f"{HOME}/out", **remote)
    assert flows(put) == [("out/*.csv", "sftp://example.org/drop/*.csv")]
    assert flows(describe("action", "SFTP", connection="${UNSET}", targetdirectory=f"{HOME}/in")) == [("", "in/*")]


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("https://ann:hush@example.org/rates?key=hush#top", "https://example.org/rates"),
        ("https://ann:hu?sh@example.org/rates", "https://example.org/rates"),
        ("https://example.org/bot${API_TOKEN}/send", "https://example.org/bot********/send"),
        ("${UNSET}/rates?key=hush", "${UNSET}/rates"),
    ],
)
def test_a_url_is_named_without_its_secrets(describe, url, name):
    assert describe("transform", "Http", url=url, variables={"API_TOKEN": "hush"}).reads == [Dataset("url", name)]


def test_a_reply_comes_from_the_url_and_the_fields_of_the_request(describe, tmp_path):
    save_metadata(tmp_path, "restconnection", "api", base_url="${BASE}")
    request = {"url": "/rates", "method": "GET", "parameters": {"parameter": {"field": "id", "name": "order"}}}
    request |= {"bodyField": "not sent with a GET", "result": {"name": "rate"}}
    called = describe("transform", "Rest", INPUT, {"BASE": "https://example.org/v1/"}, connection_name="api", **request)
    assert sources(called.output["rate"]) == ["https://example.org/v1/rates.rate", "orders.id"]
    assert not called.writes


@pytest.mark.parametrize(
    ("kind", "options"), [("Rest", {"method": "PUT", "bodyField": "text"}), ("HttpPost", {"requestEntity": "text"})]
)
def test_a_body_is_written_to_its_url_unless_a_field_names_that(describe, kind, options):
    options = options | {"url": "https://example.org/notes"}
    called = describe("transform", kind, INPUT, **options)
    [write] = called.writes
    assert (str(write.dataset), sources(write.columns["body"])) == ("https://example.org/notes", ["orders.text"])
    assert not called.reads
    assert not describe("transform", kind, INPUT, urlInField=True, urlField="path", **options).writes


def test_loaded_content_comes_from_the_listed_files_or_from_the_field_that_names_them(describe):
    options = {"file": {"name": f"{HOME}/in", "filemask": r".*\.txt"}, "fields": {"field": {"name": "page"}}}
    assert sources(describe("transform", "LoadFileInput", **options).output["page"]) == ["in/*.txt.content"]
    named = describe("transform", "LoadFileInput", INPUT, IsInFields=True, DynamicFilenameField="path", **options)
    assert (sources(named.output["page"]), named.reads) == (["orders.path"], [])


def test_a_serialized_file_has_whatever_columns_are_asked_of_it(describe):
    file = {"name": f"{HOME}/rows.cube"}
    assert list(describe("transform", "CubeOutput", INPUT, file=file).writes[0].columns) == INPUT.names
    assert sources(describe("transform", "CubeInput", file=file).output["id"]) == ["rows.cube.id"]


def test_a_fixed_ssh_command_passes_no_input_on(describe):
    assert describe("transform", "SSH", INPUT, command="date").output.names == ["stdOut", "stdErr"]


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("BinaryFileOutput", {"filenamefield": "path", "binaryfield": "txet"}),
        ("ExecProcess", {"processfield": "txet"}),
        ("Html2Text", {"htmlField": "txet"}),
        ("Http", {"lookup": {"header": {"name": "txet", "parameter": "Accept"}}}),
        ("HttpPost", {"requestEntity": "txet"}),
        ("Mail", {"subject": "txet"}),
        ("Rest", {"dynamicMethod": True, "methodFieldName": "txet"}),
        ("SFTPPut", {"sourceFileFieldName": "path", "remoteFilenameFieldName": "txet"}),
        ("SSH", {"dynamicCommandField": True, "commandfieldname": "txet"}),
        ("WebServiceAvailable", {"urlField": "txet"}),
        ("ZipFile", {"sourcefilenamefield": "path", "targetfilenamefield": "txet"}),
    ],
)
def test_a_misspelt_field_is_named_unless_the_input_may_have_it(describe, kind, options):
    with pytest.raises(MissingField, match="'txet' is not in the stream. Did you mean 'text'"):
        describe("transform", kind, INPUT, **options)
    assert isinstance(describe("transform", kind, OpenLayout(datasets=[ORDERS]), **options).output, OpenLayout)
