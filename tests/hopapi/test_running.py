"""Posted definitions on a real service."""

import json
from decimal import Decimal

from engine.definitions.node import parse_xml
from engine.engines.remote.rows import read_rows
from tests.engine.support import START, action, grid, pipeline, say, transform, variables, workflow
from tests.hopapi.client import Hop, package
from tests.jobs.sample_project import FILES
from tests.jobs.service import eventually

TO_RESULT = transform("Keep", "RowsToResult")
TYPES = ["s", "i:Integer", "n:Number:#.#", "b:BigNumber:#.#", "d:Date:yyyy-MM-dd", "yes:Boolean", "raw:Binary"]
ROW = ["two\nlines <&>", "42", "12345678.5", "12345678901234567890.1", "2024-02-29", "Y", "abc"]


def test_a_pipeline_reports_its_counters_and_its_log_from_any_line(hop):
    reply = hop.run(FILES["trivial.hpl"])
    assert (reply["status_desc"], reply["result/lines_written"], reply.all(".//linesRead")) == (
        "Finished",
        "3",
        ["0", "3"],
    )
    assert "Out.0 - Finished processing" in reply.all(".//transform_status/log_text")[1]
    assert "Rows.0" not in reply.all(".//transform_status/log_text")[1]
    lines, last = reply.log.splitlines(), int(reply["last_log_line_nr"])
    assert len(lines) == last > 3
    assert hop("pipelineStatus", id=reply["id"], **{"from": last - 2}).log.splitlines() == lines[-2:]
    assert hop("pipelineStatus", id=reply["id"], **{"from": last + 9}).log == ""


def test_result_rows_come_unmasked_in_xml_and_typed_in_json(hop):
    reply = hop.run(pipeline(grid("Rows", TYPES, [ROW, [None] * 7]), TO_RESULT))
    values = reply.all("result/result-rows/row-data/value-data")
    assert values[:6] == [ROW[0], "42", "1.23456785E7", ROW[3], "2024/02/29 00:00:00.000", "true"]
    assert values[7:] == [None] * 7
    assert hop("pipelineStatus", id=reply["id"]).xml.find("result/result-rows") is None
    rows = json.loads(hop("pipelineStatus", id=reply["id"], json="Y").content, parse_float=Decimal)["result"]["rows"]
    assert rows[0]["data"][:4] + rows[0]["data"][5:] == [ROW[0], 42, Decimal(ROW[2]), Decimal(ROW[3]), True, "YWJj"]


def test_a_text_file_output_reports_the_bytes_that_it_wrote(hop, tmp_path):
    output = transform("Write", "TextFileOutput", file={"name": tmp_path / "out", "extention": "txt"})
    reply = hop.run(pipeline(grid("Rows", ["word"], [["één"]]), output))
    assert reply.all(".//dataVolumeOut") == [str((tmp_path / "out.txt").stat().st_size)]


def test_too_many_result_rows_are_left_out_whole_with_a_word(hop):
    reply = hop.run(pipeline(transform("Rows", "RowGenerator", limit=500_001), TO_RESULT))
    assert reply["status_desc"] == "Finished" and not reply.all(".//row-data")
    assert "result rows were not kept" in reply["error_desc"]


def test_posted_variables_parameters_rows_and_log_file_reach_the_run(hop, tmp_path):
    previous = {
        "result-rows": {"row-meta": {"value-meta": {"name": "n", "type": "Integer"}}, "row-data": {"value-data": 7}}
    }
    definition = pipeline(
        transform("Given", "RowsFromResult"), variables("WHO", "PROJECT_HOME"), TO_RESULT, parameters={"WHO": "nobody"}
    )
    log = {"log_file": True, "log_filename": "${LOGS}/new/run.log", "create_parent_folder": True}
    given = {"PROJECT_HOME": "/their/home", "LOGS": tmp_path}

    reply = hop.run(definition, parameters={"WHO": "Ada"}, variables=given, result=previous, **log)

    assert reply.all(".//value-data") == ["7", "Ada", "/their/home"]
    assert "Keep.0 - Finished processing" in (tmp_path / "new/run.log").read_text()


def test_a_workflow_lists_its_actions_and_may_start_at_any(hop):
    reply = hop.run(workflow(START, say("one"), say("two"), action("Give up", "ABORT")), start_copy_name="two")
    assert reply["status_desc"] == "Stopped (with errors)"
    assert reply.all("action_status_list/action_status/name") == ["two", "Give up"]
    assert reply.all("action_status_list/action_status/status") == ["FINISHED", "STOPPED"]
    assert reply.all(".//action_result/comment")[-2:] == ["End of action", "Workflow execution finished"]


def test_the_tracker_holds_a_nested_workflow_between_the_start_and_end_of_its_action(hop, service):
    call = action("Outer", "WORKFLOW", filename="${PROJECT_HOME}/nested.hwf", wait_until_finished=True)
    reply = hop.run(workflow(START, call))
    *_, start, nested, end, _ = reply.xml.find("workflow_tracker/workflow_trackers")
    assert [each.findtext("action_result/comment") for each in (start, nested, end)] == [
        "Start of action",
        None,
        "End of action",
    ]
    assert (
        nested.findtext("workflow_filename")
        == end.findtext("action_result/action_filename")
        == f"{service.home}/nested.hwf"
    )
    assert nested.xpath(".//action_name/text()") == ["Start", "Start", "Child", "Child"]


def test_in_json_each_action_has_the_files_that_were_in_its_result(hop, tmp_path):
    (tmp_path / "a b.txt").touch()
    note = action("Note", "ADD_RESULT_FILENAMES", fields={"field": {"name": tmp_path / "a b.txt"}})
    status = hop("workflowStatus", id=hop.run(workflow(START, note))["id"], json="Y").json
    files = status["result"]["resultFiles"]
    assert len(files) == 1
    assert [each["result"]["resultFiles"] for each in status["actionStatusList"]] == [{}, files]


def test_a_workflow_whose_result_is_false_does_not_read_finished(hop):
    reply = hop.run(workflow(START, action("There?", "FILE_EXISTS", filename="/no/such/file")))
    assert (reply["status_desc"], reply["result/nr_errors"]) == ("Finished (with errors)", "1")


def test_a_transform_that_cannot_start_fails_the_job_with_an_error_counted(hop):
    reply = hop.run(pipeline(transform("Rows", "RowGenerator", limit="many")))
    assert (reply["status_desc"], reply.transform_errors, reply.all(".//transformName")) == (
        "Finished (with errors)",
        1,
        ["Rows"],
    )


def test_an_export_finds_its_other_files_inside_the_zip(hop):
    main = workflow(START, action("Child", "PIPELINE", filename="${Internal.Entry.Current.Folder}/child one.hpl"))
    body = package({"main.hwf": main, "child one.hpl": FILES["trivial.hpl"]}, "workflow")
    hop_id = hop.ok("registerPackage", body, type="Workflow", load="main.hwf")["id"]
    hop.ok("startWorkflow", id=hop_id)
    assert hop.status_when("Finished", hop_id, "workflow")["result/lines_written"] == "3"


def test_a_running_pipeline_is_sniffed_paused_resumed_and_stopped(hop):
    hop_id = hop.start(FILES["endless.hpl"])
    eventually(lambda: "Running" in hop("pipelineStatus", id=hop_id).all(".//statusDescription"))
    sniffed = hop("sniffTransform", id=hop_id, transform="Out", lines=2)
    assert (
        sniffed.all("row-meta/value-meta/name")[-1] == "word" and sniffed.all("row-data/value-data[3]") == ["hello"] * 2
    )
    assert (
        hop("sniffTransform", id=hop_id, transform="Out", lines=1, type="input", json="Y").json["rows"][0][2] == "hello"
    )
    assert (
        "Could not find specified transform" in hop("sniffTransform", id=hop_id, transform="Out", copynr=1)["message"]
    )

    assert hop.ok("pausePipeline", name="endless")["message"] == "Pipeline [endless] : pause requested."
    eventually(lambda: hop("pipelineStatus", id=hop_id).all(".//paused") == ["Y"] * 3)
    assert hop.ok("pausePipeline", name="endless")["message"] == "Pipeline [endless] : resume requested."
    hop.ok("stopPipeline", id=hop_id)

    assert hop.status_when("Stopped", hop_id).transform_errors == 0
    assert hop("sniffTransform", id=hop_id, transform="Out", lines=1).all("row-data") == []


def test_lazily_read_values_are_sniffed_as_the_text_that_they_still_are(hop, tmp_path):
    (tmp_path / "in.csv").write_text("n\n" + "007\n" * 2000)
    fields = {"field": {"name": "n", "type": "Integer", "format": "#"}}
    csv = transform("In", "CSVInput", filename=tmp_path / "in.csv", header=True, lazy_conversion=True, fields=fields)
    hop_id = hop.start(pipeline(csv, transform("Slow", "Delay", timeout=20, scaletime="milliseconds")))
    eventually(lambda: "Running" in hop("pipelineStatus", id=hop_id).all(".//statusDescription"))
    sniffed = hop("sniffTransform", id=hop_id, transform="Slow", lines=2)
    assert sniffed["row-meta/value-meta/storagetype"] == "binary-string"
    assert read_rows(parse_xml(sniffed.content, "The reply")).rows() == [(7,), (7,)]


def test_a_job_that_ran_out_of_time_fails_for_both_clients(hop, service):
    job = service.run("endless.hpl", time_limit_seconds=1)
    reply = hop("pipelineStatus", name="endless")
    assert (reply["status_desc"], reply.transform_errors, reply["error_desc"]) == (
        "Finished (with errors)",
        1,
        job["reason"],
    )


def test_a_draining_service_takes_no_new_work_and_what_it_has_survives_the_restart(start_service):
    first = start_service()
    hop = Hop.of_service(first)
    running = hop.start(FILES["endless.hpl"])
    registered, queued = hop.register(FILES["trivial.hpl"]), hop.start(FILES["greet.hwf"])
    hop.status_when("Running", running)

    first.process.terminate()

    eventually(lambda: hop("status")["statusdesc"] == "Shutting down")
    refusal = hop("startPipeline", id=registered)
    assert refusal.status == 503 and "<title>The Hop server is shutting down" in refusal.text
    assert hop("pipelineStatus", id=running)["status_desc"] == "Running"
    first.stop()

    second = type(first)(first.data_dir.parent, ["serve"], first.environment)
    try:
        hop = Hop.of_service(second.ready())
        assert "Hello world" in hop.status_when("Finished", queued, "workflow").log
        assert hop.listed() == {running: "Finished (with errors)", registered: "Waiting", queued: "Finished"}
    finally:
        second.stop()
