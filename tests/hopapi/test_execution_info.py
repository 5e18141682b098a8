import base64
import gzip
import io
import json
import struct
from itertools import islice

import pytest

from engine.formats.cube import CubeReader
from tests.engine.support import START, action, grid, pipeline, save_metadata, transform, workflow


def asker(hop, location):
    def ask(kind, **query):
        reply = hop("getExecInfo", type=kind, location=location, **query)
        assert reply.status == 200, reply.text
        return reply.json

    return ask


def data_sets(data):
    stream = io.BytesIO(gzip.decompress(base64.b64decode(data["rowsBinaryGzipBase64Encoded"])))

    def number(form):
        return struct.unpack(form, stream.read(struct.calcsize(form)))[0]

    sets = {}
    for _ in range(number(">i")):
        key, reader = stream.read(number(">H")).decode(), CubeReader(stream)
        sets[key] = list(islice(reader.rows(), number(">i")))
    return sets


@pytest.fixture
def post(idle_hop, project):
    save_metadata(project.home, "execution-info-location", "audit")
    return lambda kind, **document: idle_hop.ok(
        "registerExecInfo", json.dumps(document).encode(), type=kind, location="audit"
    )


def test_what_is_posted_comes_back_through_every_query(idle_hop, post):
    ask = asker(idle_hop, "audit")
    parent = {"id": "../../etc", "name": "daily", "executionType": "Workflow", "parentId": None, "more": [1]}
    child = {"id": "c", "name": "Start", "executionType": "Action", "parentId": "../../etc"}
    data = {"parentId": "../../etc", "ownerId": "c", "rowsBinaryGzipBase64Encoded": "H4sI"}
    post("execution", **parent), post("execution", **child), post("data", **data)
    for number, text in enumerate(["one\n", "two\n", "one\ntwo\nthree\n"]):
        post("state", **parent, loggingText=text, lastLogLineNr=number)

    assert ask("IDS") == ["../../etc"]
    assert ask("IDS", children="true", limit=0) == ["c", "../../etc"]
    assert ask("IDS", children="Y", limit=1) == ["c"]
    assert ask("EXECUTION", id="../../etc") == ask("LAST_EXECUTION", name="daily", execType="Workflow") == parent
    assert ask("CHILDREN", id="../../etc") == [child]
    assert ask("CHILD_IDS", id="../../etc", execType="Action") == ["c"]
    assert ask("PARENT_ID", id="c") == "../../etc"
    assert (
        ask("STATE", id="../../etc")["loggingText"]
        == ask("STATE_LOGGING", id="../../etc", limit=-1)
        == "one\ntwo\nthree\n"
    )
    assert ask("STATE_LOGGING", id="../../etc", limit=3) == "one"
    assert ask("DATA", parentId="../../etc", id="c") == data
    assert asker(idle_hop, "hopcontrol")("IDS") == []

    assert ask("DELETE", id="../../etc") is True
    assert ask("DELETE", id="../../etc") is False
    assert (ask("IDS", children="Y"), ask("DATA", parentId="../../etc", id="c"), ask("STATE", id="c")) == (
        [],
        None,
        None,
    )


def test_the_deprecated_servlet_deletes_too(idle_hop, post):
    post("execution", id="loop", parentId="loop")
    idle_hop.ok("deleteExecInfo", id="loop", location="audit")
    assert "no such execution" in idle_hop("deleteExecInfo", id="loop", location="audit")["message"]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"type": "IDS", "location": "nope"}, "Unable to find execution information location nope"),
        ({"type": "ids", "location": "hopcontrol"}, "Unable to retrieve execution information."),
        ({"type": "STATE", "location": "hopcontrol"}, "Please specify the ID of execution state with parameter 'id'"),
    ],
)
def test_a_wrong_query_is_a_500_with_one_json_string(idle_hop, query, message):
    reply = idle_hop("getExecInfo", **query)
    assert (reply.status, reply.json) == (500, message)


def test_our_own_jobs_are_there_down_to_their_transforms(hop, service):
    ask = asker(hop, "hopcontrol")
    job = service.run("nested.hwf")
    top = ask("LAST_EXECUTION", name="nested", execType="Workflow")
    assert ask("IDS", limit=1) == [top["id"]] and top["executorXml"].startswith("<workflow>")
    assert ask("EXECUTION", id=top["environmentDetails"]["ContainerId"]) == top

    actions = ask("CHILDREN", id=top["id"])
    assert [(each["name"], each["executionType"]) for each in actions] == [("Start", "Action"), ("Child", "Action")]
    [child] = ask("CHILDREN", id=actions[1]["id"])
    assert ask("PARENT_ID", id=child["id"]) == actions[1]["id"]
    state = ask("STATE", id=child["id"])
    assert (state["statusDescription"], state["failed"], state["metrics"][1]["metrics"]["Read"]) == (
        "Finished",
        False,
        3,
    )
    assert "Out.0" in state["loggingText"] and "Starting action" not in state["loggingText"]
    assert ask("STATE", id=state["childIds"][0])["name"] == "Rows"

    assert (ask("DELETE", id=child["id"]), ask("DELETE", id=top["id"])) == (False, True)
    assert service.request("GET", f"/api/jobs/{job['id']}/").status == 404


def test_a_data_profile_samples_a_jobs_rows_without_its_secrets(hop):
    ask = asker(hop, "hopcontrol")
    samplers = [{f"{word}RowsExecutionDataSampler": {"sampleSize": "${SIZE}"}} for word in ("First", "Last")]
    audited = {"name": "audited", "executionInfoLocationName": "audit", "dataProfile": "ends"}
    metadata = {
        "execution-data-profile": [{"name": "ends", "sampler": samplers}],
        "pipeline-run-configuration": [audited],
    }
    definition = pipeline(
        grid("Rows", ["n:Integer", "word"], [[1, "één"], [2, None], [3, "hunter22"]]), transform("Out", "Dummy")
    )
    settings = {"metadata": metadata, "variables": {"SIZE": "2", "DB_PASSWORD": "hunter22"}}
    hop_id = hop.run(definition, run_configuration="audited", **settings)["id"]

    [owner] = ask("CHILD_IDS", id=hop_id, execType="Pipeline")
    data = ask("DATA", parentId=hop_id, id=owner)

    sets = data_sets(data)
    assert sets["FirstOutput/Rows.0"] == [(1, "één"), (2, None)]
    assert sets["LastOutput/Out.0"] == [(3, "********"), (2, None)]
    assert data["setMetaData"].keys() == sets.keys()
    assert ask("EXECUTION", id=data["setMetaData"]["LastOutput/Out.0"]["logChannelId"])["name"] == "Out"
    assert data_sets(ask("DATA", parentId=hop.run(definition, **settings)["id"], id=owner)) == {}


def test_a_workflow_has_its_parameters_and_each_actions_result(hop):
    ask = asker(hop, "hopcontrol")
    definition = workflow(START, action("Give up", "ABORT"), parameters={"WHO": "nobody", "API_KEY": "abcdef"})
    hop_id = hop.run(definition, parameters={"WHO": "Ada"})["id"]
    assert ask("EXECUTION", id=hop_id)["parameterValues"] == {"WHO": "Ada", "API_KEY": "********"}
    data = [ask("DATA", parentId=hop_id, id=each) for each in ask("CHILD_IDS", id=hop_id, execType="Workflow")]
    assert [each["dataSetMeta"]["name"] for each in data] == ["Start", "Give up"]
    assert data_sets(data[1])["result"][:2] == [("result?", "false"), ("errors", "1")]
