import codecs

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.definitions.parsing import parse_definition
from engine.errors import DefinitionError, HopError
from engine.runtime.refusals import obstacles
from tests.engine.support import OUT, START, action, grid, pipeline, run, workflow

CITIES = pipeline(grid("Cities", ["name"], [["São Paulo"]]), OUT)


@pytest.mark.parametrize(
    "content",
    [
        codecs.BOM_UTF8 + CITIES.encode(),
        CITIES.encode("utf-16"),
        ('<?xml version="1.0" encoding="windows-1252"?>\r\n' + CITIES.replace("><", ">\r\n<")).encode("cp1252"),
        ("<!-- Licensed to you -->" + CITIES).encode(),
        CITIES.replace("DataGrid", "DATAGRID").replace("fields>", "Fields>").encode(),
    ],
    ids=["byte order mark", "UTF-16", "Windows", "comment", "other letter case"],
)
def test_a_file_runs_the_same_however_it_was_saved(tmp_path, content):
    (tmp_path / "cities.hpl").write_bytes(content)
    assert run(tmp_path / "cities.hpl").rows("Out") == [("São Paulo",)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "a.hpl is not well-formed XML"),
        (b"<pipeline>\n<<<<<<< HEAD\n</pipeline>", "a.hpl is not well-formed XML.*line 2"),
        (b"<transformation/>", "neither a Hop pipeline nor a workflow: it starts with <transformation>"),
        (b"<pipeline>" + b"<a>" * 5000 + b"</a>" * 5000 + b"</pipeline>", "nests its elements more than 256 deep"),
        (b"<pipeline>" + b"x" * 11_000_000 + b"</pipeline>", "a single text of more than 10 MB, at line 1. Split it"),
        (b"<pipeline><info><pipeline_status>x</pipeline_status></info></pipeline>", "<pipeline_status> is 'x'"),
    ],
    ids=["empty", "merge conflict", "Kettle", "too deep", "too long", "bad number"],
)
def test_a_malformed_file_is_named_with_its_fault(content, message):
    with pytest.raises(DefinitionError, match=message):
        parse_definition(content, "file:///a.hpl")


def test_entities_are_never_expanded(tmp_path):
    (tmp_path / "secret").write_text("hunter2")
    content = f'<!DOCTYPE p [<!ENTITY x SYSTEM "file://{tmp_path}/secret">]><pipeline><info><name>&x;</name></info></pipeline>'
    with pytest.raises(DefinitionError, match="Entities are not expanded"):
        parse_definition(content.encode())


def test_a_file_is_named_after_itself_only_when_it_asks_to_be():
    synced = pipeline(name="Old name", name_sync_with_filename=True).encode()
    assert parse_definition(synced, "file:///etl/new%20orders.hpl").name == "new orders"
    assert parse_definition(pipeline(name="Own name").encode(), "file:///etl/orders.hpl").name == "Own name"


def test_the_earliest_dummy_action_is_not_taken_for_start():
    definition = parse_definition(workflow(action("Idle", "SPECIAL", dummy=True), START).encode())
    assert definition.start().name == "Start"
    assert definition.action("idle").type == "DUMMY"


@settings(max_examples=150, deadline=None)
@given(st.data())
def test_a_damaged_file_gives_a_hop_error_or_a_definition(data):
    parts = CITIES.replace("><", ">\n<").split("\n")
    for _ in range(data.draw(st.integers(1, 3))):
        at = data.draw(st.integers(0, len(parts) - 1))
        name, closed, _ = parts[at].partition(">")
        text = data.draw(st.text("0123456789-YN${}% é", max_size=6))
        parts[at] = data.draw(st.sampled_from(["", parts[at] * 2, f"{name}{closed}{text}</{name[1:]}>"]))
    try:
        found = list(obstacles(parse_definition("".join(parts).encode())))
    except HopError as error:
        found = [error]
    assert all(isinstance(error, HopError) and str(error) for error in found)
