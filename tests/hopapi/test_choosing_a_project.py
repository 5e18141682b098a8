"""A request runs on the project that it means, or not at all. Jobs stay queued here."""

import pytest

from jobs.housekeeping.project_deletion import delete_project
from jobs.models import Job
from jobs.projects.catalog import serve_folder
from jobs.projects.repositories import change_project
from jobs.projects.specifying import specify
from tests.engine.support import save_metadata
from tests.hopapi.client import configuration
from tests.jobs.sample_project import FILES, write_sample_project
from tests.jobs.support import someone

GREET = FILES["greet.hwf"]
HOPS_CLIENT = {"HOP_PROJECT_NAME": "on-my-laptop", "PROJECT_HOME": "C:\\etl"}


@pytest.fixture
def other(project, tmp_path):
    for home in (project.home, write_sample_project(tmp_path / "other")):
        save_metadata(home, "async-web-service", "greet", enabled=True, filename="greet.hwf")
    return serve_folder(tmp_path / "other")


@pytest.mark.parametrize("servlet", ["execPipeline", "execWorkflow", "webService", "asyncRun"])
def test_a_mistyped_project_runs_nothing_even_where_there_is_only_one(idle_hop, project, servlet):
    for key, file in (("web-service", "trivial.hpl"), ("async-web-service", "greet.hwf")):
        save_metadata(project.home, key, "any", enabled=True, filename=file)
    query = {"pipeline": "trivial.hpl", "workflow": "greet.hwf", "service": "any"}
    reply = idle_hop(servlet, **query, HOP_PROJECT_NAME="smaple")
    assert (reply.status, reply["message"]) == (
        404,
        "HOP_PROJECT_NAME is 'smaple', and there is no such project. There are: sample",
    )
    for name, right in (("hop_project_name", "HOP_PROJECT_NAME"), ("runconfig", "runConfig")):
        assert f"has to be written '{right}'" in idle_hop(servlet, **query, **{name: "x"})["message"]
    assert not Job.objects.exists()


def test_a_mistyped_level_runs_nothing(idle_hop):
    for reply in (
        idle_hop("execWorkflow", workflow="greet.hwf", level="Detaled"),
        idle_hop("registerWorkflow", configuration(GREET, log_level="Detaled")),
    ):
        assert "'Detaled' is no log level. There are: Nothing, Error" in reply["message"]
    assert not Job.objects.exists()


def test_a_project_that_cannot_be_read_is_not_passed_over_for_another(idle_hop, project, other):
    (other.home / "project-config.json").write_text("{ bad")
    for reply in (idle_hop("execWorkflow", workflow="greet.hwf"), idle_hop("asyncRun", service="greet")):
        assert reply.status == 400
        assert "The project 'other' cannot be read" in reply["message"] and "Add HOP_PROJECT_NAME" in reply["message"]
    assert "project-config.json" in idle_hop("execWorkflow", workflow="greet.hwf", HOP_PROJECT_NAME="other")["message"]
    assert not Job.objects.exists()

    assert idle_hop("asyncRun", service="greet", HOP_PROJECT_NAME="Sample").status == 200
    assert Job.objects.get().project == project


def test_a_post_from_hops_client_gets_the_only_project_and_its_log_says_so(idle_hop, project):
    idle_hop.start(GREET, variables=HOPS_CLIENT)
    [note] = specify(Job.objects.get(project=project)).notes
    assert "'on-my-laptop'" in note and "'sample'" in note


def test_among_several_projects_a_post_gets_the_one_that_it_names_or_none(idle_hop, project, other):
    for query, variables, meant in [
        ({}, HOPS_CLIENT, None),
        ({}, HOPS_CLIENT | {"HOP_PROJECT_NAME": "other"}, other),
        ({"HOP_PROJECT_NAME": "sample"}, HOPS_CLIENT | {"HOP_PROJECT_NAME": "other"}, project),
    ]:
        hop_id = idle_hop.ok("registerWorkflow", configuration(GREET, variables=variables), **query)["id"]
        idle_hop.ok("startWorkflow", id=hop_id)
        assert Job.objects.first().project == meant


def test_a_post_that_chooses_a_project_which_is_not_here_is_refused(idle_hop):
    mistyped = {"HOP_PROJECT_NAME": "smaple"}
    for query, variables in [(mistyped, HOPS_CLIENT), ({}, mistyped)]:
        reply = idle_hop("registerWorkflow", configuration(GREET, variables=variables), **query)
        assert reply["result"] == "ERROR" and "there is no such project" in reply["message"]


def test_an_id_keeps_its_project_through_a_renaming_and_goes_with_it(idle_hop, project, other):
    kept, gone = (idle_hop.register(GREET, variables={"HOP_PROJECT_NAME": name}) for name in ("sample", "other"))
    delete_project(other, by=someone())
    change_project(project, "other", by=someone())

    assert "could not be found" in idle_hop("startWorkflow", id=gone)["message"]
    idle_hop.ok("startWorkflow", id=kept)
    assert Job.objects.get().project == project
