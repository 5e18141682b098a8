import json

import lxml.html
import pytest
from django.test import Client

from engine.definitions.parsing import parse_definition
from engine.editing import outline
from jobs.drafts.opening import open_draft
from jobs.models import Project
from tests.engine.support import START, dummy, pipeline, transform, workflow, xml
from tests.servers.git import write_files

NOTE = xml("notepads", {"notepad": {"note": "\nUse https://ann:hunter22@host/\r\n", "fontbold": True}})
FILE = (
    pipeline(
        transform("Call", "Rest", httpPassword="a<b&hunter22", url="https://ann:hunter22@host/", description="x\ny"),
        dummy("Out"),
        dummy("Bad"),
        hops=[("Call", "Out")],
        parameters={"DB_PASSWORD": "hunter22", "DAY": " 1\n2"},
        description="two\nlines",
        pipeline_status=0,
    )
    .replace("</pipeline>", NOTE + "</pipeline>")
    .encode()
)


class Editor:
    def __init__(self, project, user, path):
        self.draft, self.client = open_draft(project, path, user), Client(headers={"HX-Request": "true"})
        self.client.force_login(user)

    @property
    def content(self):
        self.draft.refresh_from_db()
        return bytes(self.draft.content)

    def get(self, name, **query):
        text = self.client.get(f"/drafts/{self.draft.pk}/{name}/", query).text
        assert "hunter22" not in text
        return text

    def post(self, name, values):
        self.draft.refresh_from_db()
        response = self.client.post(f"/drafts/{self.draft.pk}/{name}/", values | {"version": self.draft.version})
        return response.json()["detail"] if response.status_code >= 400 else None

    def form(self, subject, step=""):
        """Its values, as a browser sends them."""
        page = lxml.html.fromstring(self.get(f"settings/{subject}", step=step))
        for blank in page.xpath("//template"):
            blank.drop_tree()
        for area in page.xpath("//textarea"):
            area.text = area.text.replace("\r\n", "\n").removeprefix("\n").replace("\n", "\r\n")
        for line in page.xpath("//input[@value]"):
            line.set("value", line.get("value").replace("\n", ""))
        values = {}
        for name, value in page.form_values():
            values.setdefault(name, []).append(value)
        return values

    def apply(self, subject, step="", **changes):
        return self.post(f"settings/{subject}", self.form(subject, step) | changes)


@pytest.fixture
def project(db, tmp_path):
    write_files(tmp_path / "etl", {"a.hpl": FILE, "b.hwf": workflow(START)})
    return Project.objects.create(name="etl", folder=str(tmp_path / "etl"))


@pytest.fixture
def editor(project, make_user):
    return Editor(project, make_user("developer", "ann", project), "a.hpl")


def test_a_form_applied_as_it_is_changes_no_byte(editor):
    for subject in ("description", "copies", "partitioning", "errors", "logging", "properties", "note"):
        assert editor.apply(subject, "0" if subject == "note" else "Call") is None
    assert editor.content == FILE


def test_a_steps_settings(editor):
    assert "whole number" in editor.apply("copies", "Out", copies="0")
    assert "field to partition" in editor.apply("partitioning", "Out", method="ModPartitioner", schema="four")
    assert "no error handling" in editor.get("settings/errors", step="Out")
    editor.apply("copies", "Out", copies="${N}")
    editor.apply("partitioning", "Out", method="Mirror", schema="four")
    editor.apply("logging", "Out", log_level="Rowlevel", end_row="5")
    editor.apply("errors", "Call", target="Bad", max_errors="3")
    definition = parse_definition(editor.content)
    step, handling = definition.transform("Out"), definition.error_hop_of("Call")
    assert (step.copies, step.partitioning.mirrors, handling.target, handling.max_errors) == ("${N}", True, "Bad", "3")
    assert definition.attribute("debug_plugin", "Out : end_row") == "5"
    editor.apply("logging", "Out", log_level="")
    editor.apply("errors", "Call", target="")
    assert (b"Out : " in editor.content, len(outline(editor.content)["hops"])) == (False, 1)


def test_a_workflow_has_its_own_logging_and_no_monitoring(project, editor):
    editor = Editor(project, editor.draft.user, "b.hwf")
    assert "capture_every_ms" not in editor.form("properties")
    editor.apply("logging", "Start", action_log_level="Basic", action_log_result="on")
    editor.apply("properties", file_version="7", status="2")
    definition = parse_definition(editor.content)
    assert definition.attribute("debug_plugin", "Start : action_log_result") == "Y"
    assert (b"<workflow_version>7" in editor.content, definition.properties.status_name) == (True, "Production")


def test_hidden_passwords_outlast_an_edit_and_a_stale_form_is_refused(editor):
    values = editor.form("properties")
    assert "given twice" in editor.post("settings/properties", values | {"parameters-name": ["A", "A"]})
    assert editor.post("settings/properties", values | {"parameters-name": ["PASSWORD", "DAY"]}) is None
    assert "have changed since" in editor.post("settings/properties", values)
    editor.apply("note", "0", text="See https://ann:********@other/")
    definition = parse_definition(editor.content)
    assert [(each.name, each.default) for each in definition.properties.parameters] == [
        ("PASSWORD", "hunter22"),
        ("DAY", " 1\n2"),
    ]
    assert definition.notes[0].text == "See https://ann:hunter22@other/"
    assert "Call" in editor.get("outline")


def test_a_copied_password_opens_only_in_its_users_paste(project, editor, make_user):
    pasting = {"edit": json.dumps({"do": "paste", "text": editor.get("clipboard", steps="Call")})}
    assert editor.post("edit", pasting) is None
    source = parse_definition(editor.content).transform("Call 2").source
    assert (source.get("httpPassword"), source.get("url")) == ("a<b&hunter22", "https://ann:hunter22@host/")
    assert "another user" in Editor(project, make_user("developer", "bob", project), "a.hpl").post("edit", pasting)
