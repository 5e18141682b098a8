"""execPipeline and execWorkflow."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from hopapi.projects import Missing, job_for_file
from jobs.access.rights import Rights
from jobs.errors import Refused
from jobs.models import ProjectSettings, Role
from jobs.projects.catalog import serve_folder
from tests.engine.support import pipeline, save, save_metadata, transform
from tests.jobs.sample_project import FILES, write_sample_project
from tests.jobs.service import eventually

EVERYWHERE = Rights(Role.OPERATOR)


def test_it_answers_with_an_id_that_both_apis_know(hop, service):
    reply = hop.ok("execPipeline", pipeline="${PROJECT_HOME}/trivial.hpl", xml=None)
    assert reply["message"] == "Pipeline executed successfully"
    assert hop.listed()[reply["id"]] == "Finished"
    job = service.job(reply["id"])
    assert (job["status"], str(job["id"])) == ("completed", reply.headers["Hop-Control-Job"])


def test_other_parameters_and_the_level_hold_for_that_run_alone(hop):
    def log_of(reply):
        return hop("workflowStatus", id=reply["id"]).log

    form = {"Content-Type": "application/x-www-form-urlencoded"}
    assert "Hello Ada x" in log_of(hop.ok("execWorkflow", b"workflow=greet.hwf&WHO=Ada&DB_PASSWORD=x", headers=form))
    assert "Hello world ${DB_PASSWORD}" in log_of(hop.ok("execWorkflow", workflow="greet.hwf"))
    assert log_of(hop.ok("execWorkflow", workflow="greet.hwf", level="ERROR")) == ""


@pytest.mark.parametrize(
    ("servlet", "query", "status", "message"),
    [
        ("execPipeline", {}, 400, "Missing mandatory parameter: pipeline"),
        ("execPipeline", {"pipeline": "nope.hpl"}, 404, "Unable to find pipeline: nope.hpl (resolved: /"),
        ("execPipeline", {"pipeline": "greet.hwf"}, 400, "greet.hwf is a workflow, not a pipeline"),
        ("execPipeline", {"pipeline": "broken.hpl"}, 500, "Unexpected error executing pipeline: "),
        ("execWorkflow", {"workflow": "fails.hwf"}, 500, "Error executing workflow: Action 'Give up': No luck"),
    ],
)
def test_a_failure_has_the_manuals_status(hop, servlet, query, status, message):
    reply = hop(servlet, json="Y", **query)
    assert (reply.status, reply.json["result"]) == (status, "ERROR")
    assert reply.json["message"].startswith(message)


def test_a_transform_that_cannot_start_has_other_words_than_one_that_fails(hop, service):
    rows = transform("Rows", "RowGenerator", limit="${COUNT}")
    file = save(service.home, "counted.hpl", pipeline(rows, transform("No", "Abort", abort_option="ABORT_WITH_ERROR")))
    try:
        messages = [hop("execPipeline", pipeline=file, COUNT=count)["message"] for count in ("many", 1)]
    finally:
        (service.home / "counted.hpl").unlink()
    assert messages[0].startswith("Unexpected error executing pipeline: Transform 'Rows'")
    assert messages[1].startswith("Error executing pipeline: Transform 'No'")


def test_with_a_hundred_calls_waiting_the_pages_and_polls_still_answer(hop, service):
    service.api("PATCH", "queue/", max_parallel=0)
    with ThreadPoolExecutor(100) as pool:
        try:
            calls = [pool.submit(hop, "execPipeline", pipeline="trivial.hpl") for _ in range(100)]
            eventually(lambda: service.api("GET", "queue/")["queued"] == 100)
            assert list(hop.listed().values()).count("Initializing") == 100
            assert hop("pipelineStatus", name="trivial")["status_desc"] == "Initializing"
            assert service.request("GET", "/login/").status == 200
        finally:
            service.clear_queue()
    assert {(call.result().status, call.result()["result"]) for call in calls} == {(500, "ERROR")}


def test_a_file_outside_every_project_runs_only_from_an_allowed_folder(project, tmp_path, settings):
    outside = write_sample_project(tmp_path / "outside")
    (tmp_path / "secret.hpl").write_text(FILES["trivial.hpl"])
    (outside / "link.hpl").symlink_to(tmp_path / "secret.hpl")
    for name in (f"{outside}/trivial.hpl", "../outside/trivial.hpl", f"file://{outside}/trivial.hpl", "C:\\etl\\a.hpl"):
        with pytest.raises(Missing):
            job_for_file(EVERYWHERE, "pipeline", name, "")

    settings.EXEC_FOLDERS = [outside]

    assert job_for_file(EVERYWHERE, "pipeline", f"file://{outside}/trivial.hpl", "").file == f"{outside}/trivial.hpl"
    for name in ("../secret.hpl", "link.hpl"):
        with pytest.raises(Missing):
            job_for_file(EVERYWHERE, "pipeline", f"{outside}/{name}", "")


def test_a_missing_files_name_gives_no_secret_away(project):
    ProjectSettings.objects.create(project=project, secrets={"KEY": "hunter\\two"})
    with pytest.raises(Missing, match=r"\(resolved: \*{8}\)"):
        job_for_file(EVERYWHERE, "pipeline", "${KEY}", "")


def test_among_several_projects_the_path_or_the_name_decides(project, tmp_path):
    other = serve_folder(write_sample_project(tmp_path / "other"))
    assert job_for_file(EVERYWHERE, "pipeline", f"{other.home}/trivial.hpl", "").project == other
    assert job_for_file(EVERYWHERE, "pipeline", "${PROJECT_HOME}/trivial.hpl", "sample").project == project
    with pytest.raises(Refused, match="Several projects have .* other, sample. Add HOP_PROJECT_NAME"):
        job_for_file(EVERYWHERE, "pipeline", "${PROJECT_HOME}/trivial.hpl", "")


def test_a_path_of_another_machine_is_found_through_the_projects_remapping(project):
    remapping = ProjectSettings.of(project)
    remapping.path_prefixes = {"C:\\etl\\": "${PROJECT_HOME}/"}
    remapping.save()
    assert job_for_file(EVERYWHERE, "pipeline", "C:\\etl\\trivial.hpl", "").file == "trivial.hpl"


def test_a_mistyped_run_configuration_fails_in_hops_words(hop, service):
    save_metadata(service.home, "workflow-run-configuration", "production")
    try:
        reply = hop("execWorkflow", workflow="greet.hwf", runConfig="prodution")
    finally:
        shutil.rmtree(service.home / "metadata/workflow-run-configuration")
    assert reply.status == 500
    assert reply["message"].startswith("Unexpected error executing workflow: The project has no workflow run config")
