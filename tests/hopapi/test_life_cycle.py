"""What an id goes through before and around its job. No worker runs here, so jobs stay as the test leaves them."""

from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from engine.engines.remote.wire import CALLERS
from hopapi import retention
from hopapi.models import Registration
from hopapi.urls import urlpatterns
from jobs import limits
from jobs.models import Job, Status, Submission
from jobs.projects.specifying import service_id
from jobs.queue import control
from tests.engine.support import pipeline, save_metadata, transform
from tests.hopapi.client import configuration, package
from tests.jobs.sample_project import FILES
from tests.jobs.support import someone

TRIVIAL, GREET = FILES["trivial.hpl"], FILES["greet.hwf"]


def test_only_a_start_makes_a_job_and_a_queued_one_reads_initializing(idle_hop):
    hop_id = idle_hop.register(TRIVIAL)
    assert "Was not prepared" in idle_hop("startExec", id=hop_id)["message"]
    idle_hop.ok("prepareExec", id=hop_id)
    prepared = idle_hop("pipelineStatus", id=hop_id)
    assert prepared["status_desc"] == "Waiting"
    assert prepared.all(".//statusDescription") == ["Idle", "Idle"]
    assert not Job.objects.exists()

    idle_hop.ok("startExec", id=hop_id)

    assert idle_hop("pipelineStatus", id=hop_id)["status_desc"] == "Initializing"
    job = Job.objects.get()
    assert (job.status, job.trigger, job.started_by, job.name) == ("queued", "hop", "developer", "trivial")
    assert "is already queued" in idle_hop("startExec", id=hop_id)["message"]


def test_each_start_under_an_id_makes_a_new_job_and_the_list_keeps_one_line(idle_hop):
    hop_id = idle_hop.start(GREET, parameters={"WHO": "Ada", "UNDECLARED": "x"}, log_level="detailed")
    Job.objects.update(status=Status.COMPLETED)

    assert idle_hop.ok("startWorkflow", name="greet")["id"] == hop_id

    assert [(job.parameters, job.log_level) for job in Job.objects.all()] == [({"WHO": "Ada"}, "Detailed")] * 2
    assert idle_hop.listed() == {hop_id: "Initializing"}


def test_an_id_beats_the_name_and_a_name_finds_the_newest(idle_hop, make_job):
    first, second = idle_hop.register(TRIVIAL), idle_hop.register(TRIVIAL)
    assert idle_hop("pipelineStatus", name="some/path.hpl", id=first)["id"] == first
    assert idle_hop("pipelineStatus", name="trivial", id="")["id"] == second
    assert idle_hop("workflowStatus", id=first)["result"] == "ERROR"
    newer = make_job()
    assert idle_hop("pipelineStatus", name="trivial")["id"] == str(newer.uuid)


@pytest.mark.parametrize(
    ("status", "words"), [(Status.FAILED, "Finished (with errors)"), (Status.CANCELLED, "Stopped"), (None, "Stopped")]
)
def test_a_job_that_ended_badly_without_a_word_from_the_engine_fails_for_both_clients(idle_hop, status, words):
    ids = {"pipeline": idle_hop.start(TRIVIAL), "workflow": idle_hop.start(GREET)}
    if status:
        Job.objects.update(status=status, reason="Its worker is gone", ended_at=timezone.now())
    else:
        Job.objects.all().delete()

    replies = {kind: idle_hop(f"{kind}Status", id=hop_id) for kind, hop_id in ids.items()}

    assert replies["pipeline"].transform_errors == 1
    for reply in replies.values():
        assert (reply["status_desc"], reply["result/nr_errors"], reply["result/result"]) == (words, "1", "N")
        assert reply["error_desc"] == ("Its worker is gone" if status else "Its job has been deleted")


def test_a_job_that_is_being_cancelled_still_reads_running(idle_hop, make_job):
    job = make_job(Status.RUNNING)
    control.cancel(job, by=someone())
    assert idle_hop("pipelineStatus", id=job.uuid)["status_desc"] == "Running"


def test_a_stop_through_hop_counts_no_error(idle_hop):
    hop_id = idle_hop.start(TRIVIAL)
    assert idle_hop.ok("stopPipeline", id=hop_id)["id"] == hop_id
    reply = idle_hop("pipelineStatus", id=hop_id)
    assert (reply["status_desc"], reply.transform_errors, reply["result/is_stopped"]) == ("Stopped", 0, "Y")
    assert Job.objects.get().reason == "Stopped through /hop by developer"


def test_a_stop_before_the_start_shows_only_once_it_is_prepared(idle_hop):
    registered, prepared = idle_hop.register(TRIVIAL), idle_hop.register(TRIVIAL)
    idle_hop.ok("prepareExec", id=prepared)
    for hop_id in (registered, prepared):
        idle_hop.ok("stopPipeline", id=hop_id)
    assert idle_hop.listed() == {registered: "Waiting", prepared: "Stopped"}


def test_a_job_from_the_page_can_be_stopped_started_again_and_removed(idle_hop, make_job):
    job = make_job(Status.QUEUED, "greet.hwf", parameters={"WHO": "Ada"})
    hop_id = str(job.uuid)
    idle_hop.ok("stopWorkflow", name="greet")
    assert idle_hop("workflowStatus", id=hop_id)["result/nr_errors"] == "0"
    idle_hop.ok("startWorkflow", id=hop_id)
    assert idle_hop.listed() == {hop_id: "Initializing"}

    idle_hop.ok("removeWorkflow", id=hop_id)

    assert idle_hop.listed() == {}
    assert idle_hop("workflowStatus", name="greet")["result"] == "ERROR"
    assert [(each.status, each.parameters["WHO"]) for each in Job.objects.all()] == [
        ("queued", "Ada"),
        ("cancelled", "Ada"),
    ]


def test_removing_what_never_ran_deletes_what_was_posted(idle_hop):
    idle_hop.ok("removePipeline", id=idle_hop.register(TRIVIAL))
    assert not Submission.objects.exists() and not Registration.objects.exists()


def test_prepare_names_what_cannot_run_and_the_status_says_so(idle_hop):
    hop_id = idle_hop.register(pipeline(transform("Mine", "UserDefinedJavaClass")))
    assert "transform 'Mine'" in idle_hop("prepareExec", id=hop_id)["message"]
    reply = idle_hop("pipelineStatus", id=hop_id)
    assert (reply["status_desc"], reply.transform_errors) == ("Finished (with errors)", 1)
    assert idle_hop("startExec", id=hop_id)["result"] == "ERROR"
    assert not Job.objects.exists()


def test_unused_metadata_of_other_engines_is_no_obstacle_but_using_it_is(idle_hop):
    metadata = {
        "pipeline-run-configuration": [{"name": "flow", "engineRunConfiguration": {"BeamDirectPipelineEngine": {}}}]
    }
    idle_hop.start(TRIVIAL, metadata=metadata)
    hop_id = idle_hop.register(TRIVIAL, metadata=metadata, run_configuration="${ENGINE}", variables={"ENGINE": "flow"})
    message = idle_hop("prepareExec", id=hop_id)["message"]
    assert "BeamDirectPipelineEngine" in message and "Remote run configuration" in message


def test_an_unknown_run_configuration_is_refused_at_registration(idle_hop, project):
    save_metadata(project.home, "pipeline-run-configuration", "local")
    message = idle_hop("registerPipeline", configuration(TRIVIAL, run_configuration="nope"))["message"]
    assert message.startswith("Request failed. See server log for details. ") and "named 'nope'" in message


def test_a_run_that_comes_back_through_another_service_is_refused(idle_hop):
    body = configuration(TRIVIAL, variables={CALLERS: f"{service_id()} another"})
    assert "lead in a circle" in idle_hop("registerPipeline", body)["message"]


def test_max_concurrent_counts_what_is_registered_and_what_is_unfinished(idle_hop, make_job):
    make_job(Status.COMPLETED), make_job(Status.RUNNING), idle_hop.register(GREET)
    reply = idle_hop("registerPipeline", configuration(TRIVIAL), max_concurrent=2)
    assert (reply["result"], reply["message"]) == ("SERVER_AT_CAPACITY", "SERVER_AT_CAPACITY: 2 occupying slots, max 2")
    idle_hop.ok("registerPipeline", configuration(TRIVIAL), max_concurrent=3)


@pytest.mark.parametrize("method", ["GET", "POST", "PUT", "DELETE"])
@pytest.mark.parametrize("servlet", ["addPipeline", "registerPipeline/", "registerPipeline/more"])
def test_any_method_any_ending_and_any_content_type_register(idle_hop, method, servlet):
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    reply = idle_hop.ok(servlet, configuration(TRIVIAL), method=method, headers=form)
    assert reply["message"] == f"Pipeline 'trivial' was added to HopServer with id {reply['id']}"


def test_every_servlet_answers_alike_whatever_the_method_and_the_ending(idle_hop):
    servlets = [pattern.name for pattern in urlpatterns if pattern.name]
    assert len(servlets) == 26 + 3
    for servlet in servlets:
        replies = [
            idle_hop(servlet + ending, method=method)
            for method, ending in (("GET", ""), ("GET", "/"), ("POST", "/"), ("PUT", ""), ("DELETE", "/"))
        ]
        assert len({(reply.status, reply.headers["Content-Type"]) for reply in replies}) == 1, servlet
        assert replies[0].status in (200, 400, 500), servlet


def test_what_has_not_been_started_cannot_be_paused(idle_hop):
    assert "has not been started" in idle_hop("pausePipeline", id=idle_hop.register(TRIVIAL))["message"]


def test_the_three_formats_say_the_same_and_keep_a_name_as_text(idle_hop):
    name = "<b>a&b</b>\nnext"
    hop_id = idle_hop.register(pipeline(transform("Out", "Dummy"), name=name))
    message = f"Pipeline [{name}] stop requested."
    assert idle_hop("stopPipeline", name=name)["message"] == message
    assert {"result": "OK", "message": message, "id": hop_id}.items() < idle_hop(
        "stopPipeline", name=name, json="y"
    ).json.items()
    for servlet in ("stopPipeline", "pipelineStatus", "status", "pipelineImage"):
        page = idle_hop(servlet, name=name, id=hop_id, xml=None)
        assert page.status == 200 and "<b>" not in page.text
    assert "<H1>Pipeline [&lt;b&gt;a&amp;b" in idle_hop("stopPipeline", name=name, xml=None).text


def test_a_failure_is_an_http_error_only_in_html_where_its_title_names_it(idle_hop):
    assert idle_hop("prepareExec", name="nope").status == 200
    page = idle_hop("prepareExec", name="nope", xml=None)
    assert page.status == 400 and "<title>The specified pipeline [nope] could not be found</title>" in page.text


def test_there_is_a_picture_before_anything_has_run(idle_hop, make_job):
    exported = idle_hop.ok("addExport", package({"main.hpl": TRIVIAL}), load="main.hpl")["id"]
    for hop_id in (idle_hop.register(TRIVIAL), exported, make_job(Status.QUEUED).uuid):
        assert "Rows" in "".join(idle_hop("pipelineImage", id=hop_id).xml.itertext())
    assert idle_hop("workflowImage", name="nope").content == b""
    assert idle_hop("pipelineImage", name="trivial").status == 500


def test_posted_passwords_are_nowhere_in_the_database_in_the_clear(idle_hop):
    secret = "hunter2-hunter2"
    definition = pipeline(transform("Out", "Dummy", description=secret), parameters={"KEY": ""})
    given = {"parameters": {"KEY": secret}, "variables": {"PW": secret}}
    idle_hop.start(definition, metadata={"rdbms": [{"name": "db", "password": secret}]}, **given)
    idle_hop.ok(
        "registerExecInfo", b'{"id":"a","metadataJson":"%s"}' % secret.encode(), type="execution", location="hopcontrol"
    )
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT * FROM "{table}"')
            assert secret not in repr(cursor.fetchall()), table


def test_the_list_takes_the_same_queries_however_long_it_is_and_keeps_what_runs(
    idle_hop, make_job, monkeypatch, django_assert_max_num_queries
):
    monkeypatch.setattr(limits, "LISTED_EXECUTIONS", 20)
    old = make_job(Status.RUNNING, created_at=timezone.now() - timedelta(days=9))
    for _ in range(15):
        make_job(), make_job(Status.FAILED, "fails.hwf"), idle_hop.register(TRIVIAL)
    idle_hop.start(GREET)
    with django_assert_max_num_queries(11):
        listed = idle_hop.listed()
    assert len(listed) == 1 + 20 + 15 and listed[str(old.uuid)] == "Running"


def test_an_id_is_forgotten_a_day_after_its_job_is_gone(idle_hop):
    gone, waiting = idle_hop.start(TRIVIAL), idle_hop.register(TRIVIAL)
    Job.objects.all().delete()
    retention.clean_up(timezone.now())
    assert idle_hop("pipelineStatus", id=gone)["status_desc"] == "Stopped"
    retention.clean_up(timezone.now() + timedelta(days=2))
    assert [str(each.id) for each in Registration.objects.all()] == [waiting]
