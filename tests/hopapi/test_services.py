"""webService, asyncRun and asyncStatus."""

import json

import pytest

from tests.engine.support import START, action, assign, grid, pipeline, save, save_metadata, variables, workflow
from tests.jobs.service import eventually


@pytest.fixture
def publish(service):
    def published(name, definition, key="web-service", **members):
        file = save(service.home, f"{name}.{'hpl' if key == 'web-service' else 'hwf'}", definition)
        save_metadata(service.home, key, name, **{"enabled": True, "filename": file, **members})

    return published


def test_a_web_service_joins_a_field_of_its_rows_under_the_first_rows_status(hop, publish):
    rows = grid("Out", ["text", "code:Integer"], [["[é,", 201], [None, 500], ["2]", 500]])
    publish(
        "rows", pipeline(rows), transformName="Out", fieldName="text", statusCode="code", contentType="application/json"
    )
    reply = hop("webService", service="rows")
    assert (reply.status, reply.text, reply.headers["Content-Type"]) == (
        201,
        "[é,2]",
        "application/json; charset=utf-8",
    )


def test_a_web_service_gets_the_body_and_the_headers_but_not_the_login(hop, publish):
    echo = variables("ALL", name="Out")
    echo["fields"]["field"][0]["variable"] = "${WHO}|${BODY}|${HEADERS}"
    members = {"bodyContentVariable": "BODY", "headerContentVariable": "HEADERS"}
    publish("echo", pipeline(echo), transformName="Out", fieldName="ALL", **members)
    who, body, headers = hop(
        "webService", "a=é".encode(), service="echo", WHO="Ada", headers={"X-Mine": "1"}
    ).text.split("|")
    assert (who, body, json.loads(headers)["X-Mine"]) == ("Ada", "a=é", "1")
    assert "Authorization" not in headers


def test_a_web_service_that_cannot_answer_says_why(hop, publish):
    rows = pipeline(grid("Out", ["text"], [["x"]]))
    publish("wrong", rows, transformName="Out", fieldName="other")
    publish("off", rows, enabled=False)
    for name, status, message in [
        ("wrong", 500, "Field 'other' is not in the stream"),
        ("off", 500, "is disabled"),
        ("nope", 404, "No project has a web-service named 'nope'"),
        ("", 400, "Please specify a service"),
    ]:
        reply = hop("webService", service=name)
        assert reply.status == status and message in reply["message"]


def test_an_async_service_reports_its_variables_and_marked_pipelines_while_it_runs(hop, publish):
    mark = {"key": "enable-asynchronous-pipeline-service-name", "value": "long"}
    attributes = {"group": {"name": "ASYNC_STATUS_GROUP", "attribute": mark}}
    definition = workflow(
        START,
        action("Unmarked", "PIPELINE", filename="${PROJECT_HOME}/trivial.hpl"),
        assign(STAGE="${SERVER_OBJECT_ID} ${BODY}"),
        action("Marked", "PIPELINE", filename="${PROJECT_HOME}/endless.hpl", attributes=attributes),
    )
    publish("long", definition, "async-web-service", statusVariables="STAGE, UNSET", bodyContentVariable="BODY")
    hop_id = hop("asyncRun", b"payload", service="long").json["id"]

    def status():
        reply = hop("asyncStatus", service="long", id=hop_id).json
        return reply["pipelineStatuses"] and reply["statusVariables"]["STAGE"] and reply

    reply = eventually(status)
    assert reply["statusVariables"] == {"STAGE": f"{hop_id} payload", "UNSET": None}
    assert [(each["pipelineName"], each["running"]) for each in reply["pipelineStatuses"]] == [("endless", True)]
    assert hop("workflowStatus", name="long")["status_desc"] == reply["statusDescription"] == "Running"
