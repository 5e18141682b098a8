import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from lxml import etree

from jobs import limits
from jobs.models import Submission
from tests.engine.support import xml
from tests.hopapi.client import configuration, package, packed
from tests.jobs.sample_project import FILES

TRIVIAL = FILES["trivial.hpl"]
PREVIOUS = {
    "nr_errors": 0,
    "result-file": {"result-file": {"file": "file:///a"}},
    "result-rows": {
        "row-meta": {
            "value-meta": [{"name": kind, "type": kind} for kind in ("Integer", "Date", "BigNumber", "Binary")]
        },
        "row-data": {"value-data": [1, "2024/01/01 00:00:00.000", "1.5", packed(b"a")]},
    },
}
BODY = configuration(
    TRIVIAL, metadata={}, variables={"A": "${A}"}, parameters={"B": "2"}, log_level="Basic", result=PREVIOUS
)
ZIP = package({"main.hpl": TRIVIAL})

fuzzed = settings(max_examples=60, deadline=None, suppress_health_check=list(HealthCheck))
XML_TEXT = st.text(st.characters(min_codepoint=32, max_codepoint=0xD7FF), max_size=12) | st.sampled_from(
    ["${A}", "-1", "9" * 30, "1e99", "NaN", "x" * 3000, "s3://[", "Boolean"]
)
KEYS = st.sampled_from(
    ["id", "parentId", "ownerId", "name", "loggingText", "lastLogLineNr", "executionType", "executionStartDate"]
    + ["pipeline-run-configuration", "engineRunConfiguration", "Remote", "Local", "configurationVariables", "value"]
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["local", "\0", "\ud800", "${A}", ""]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=10,
)


def with_metastore(text):
    return configuration(TRIVIAL).replace(b"</pipeline_conf", xml("metastore_json", text).encode() + b"</pipeline_conf")


@st.composite
def damaged(draw, content):
    content = bytearray(content)
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(content)))
        content[at : at + draw(st.integers(0, 4))] = draw(st.binary(max_size=4))
    return bytes(content)


@st.composite
def edited(draw):
    root = etree.fromstring(BODY)
    for _ in range(draw(st.integers(1, 3))):
        element = draw(st.sampled_from(root.xpath(".//*") or [root]))
        element.clear()
        element.text = draw(XML_TEXT)
    return etree.tostring(root)


@st.composite
def with_odd_metadata(draw):
    local = {"name": "local", **draw(st.dictionaries(KEYS, JSON, max_size=3))}
    return configuration(TRIVIAL, metadata=draw(st.just({"pipeline-run-configuration": [local]}) | JSON) or {})


def takes_it_calmly(hop, reply):
    replies = [reply]
    if reply["result"] == "OK":
        replies += [hop(servlet, id=reply["id"]) for servlet in ("startPipeline", "pipelineStatus", "pipelineImage")]
    else:
        assert reply["message"]
    assert all(each.status < 500 and "Traceback" not in each.text for each in replies)


@fuzzed
@given(damaged(BODY) | edited() | with_odd_metadata())
def test_no_configuration_breaks_the_server(idle_hop, body):
    takes_it_calmly(idle_hop, idle_hop("registerPipeline", body))


@fuzzed
@given(damaged(ZIP))
def test_no_zip_breaks_the_server(idle_hop, body):
    takes_it_calmly(idle_hop, idle_hop("registerPackage", body, load="main.hpl"))


@fuzzed
@given(st.sampled_from(["execution", "state", "data"]), st.dictionaries(KEYS, JSON, max_size=4))
def test_no_execution_information_breaks_the_server(idle_hop, kind, document):
    body = json.dumps({"id": "a", "parentId": "a", **document}).encode()
    assert idle_hop("registerExecInfo", body, type=kind, location="hopcontrol").status in (200, 400)
    for query in ("STATE_LOGGING", "LAST_EXECUTION", "CHILDREN"):
        assert (
            idle_hop(
                "getExecInfo", type=query, location="hopcontrol", id="a", name="local", execType="Action", limit=1
            ).status
            == 200
        )


@fuzzed
@given(
    st.sampled_from(
        [
            "pipelineStatus",
            "workflowStatus",
            "sniffTransform",
            "startPipeline",
            "removeWorkflow",
            "execPipeline",
            "webService",
        ]
    ),
    st.dictionaries(
        st.sampled_from(["name", "id", "from", "lines", "copynr", "pipeline", "transform", "service", "json"]),
        st.text(max_size=8)
        | st.sampled_from(["9" * 5000, "x" * 5000 + ".hpl", "sftp://[", "zip:a!b.hpl", "file:%00.hpl", "$[00].hpl"]),
    ),
)
def test_no_parameter_breaks_the_server(idle_hop, servlet, query):
    assert idle_hop(servlet, **query).status < 500


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (b"", "has no body"),
        (TRIVIAL.encode(), "should be a <pipeline_configuration>, not a <pipeline>"),
        (b'<!DOCTYPE a [<!ENTITY b "c">]>' + BODY, "DOCTYPE"),
        (with_metastore("{}  ."), "metastore_json"),
        (with_metastore(packed(b" " * (limits.POSTED_BYTES + 1))), "unpacks to more than 32 MB"),
        (with_metastore(packed(b'{"rdbms":' + b"[" * 100_000)), "metastore_json is not valid JSON"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_configuration_is_refused_with_its_cause(idle_hop, body, message):
    assert message in idle_hop("registerPipeline", body)["message"]
    assert not Submission.objects.exists()


def test_a_byte_order_mark_and_windows_line_ends_do_no_harm(idle_hop):
    idle_hop.ok(
        "registerPipeline", b'\xef\xbb\xbf<?xml version="1.0" encoding="UTF-8"?>\r\n' + BODY.replace(b"\n", b"\r\n")
    )


@pytest.mark.parametrize("name", ["../out.hpl", "/etc/out.hpl", "a\\..\\..\\out.hpl", "C:out.hpl"])
def test_a_zip_entry_cannot_leave_its_folder(idle_hop, name):
    reply = idle_hop("registerPackage", package({"main.hpl": TRIVIAL, name: ""}), load="main.hpl")
    assert "would leave its folder" in reply["message"]


@pytest.mark.parametrize(
    ("limit", "value", "message"),
    [
        ("ZIP_ENTRIES", 2, "more than 2 entries"),
        ("UNPACKED_BYTES", 2**20, "unpacks to more than 1 MB"),
        ("POSTED_BYTES", 2**20, "larger than 1 MB"),
    ],
)
def test_a_zip_past_a_limit_is_refused(idle_hop, monkeypatch, limit, value, message):
    monkeypatch.setattr(limits, limit, value)
    assert message in idle_hop("addExport", package({"main.hpl": TRIVIAL + " " * 2**20}), load="main.hpl")["message"]


def test_a_body_past_the_limit_is_refused_unread(idle_hop):
    reply = idle_hop("registerWorkflow", b" " * (limits.POSTED_BYTES + 1))
    assert reply.status == 413 and "<title>The body is larger than 32 MB</title>" in reply.text
