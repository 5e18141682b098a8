"""Jobs in a running service, from launch to end."""

import json
import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from engine.masking import MASK
from jobs import limits
from tests.engine.passwords import obscure_password
from tests.engine.support import START, action, grid, pipeline, save, save_metadata, transform, workflow
from tests.jobs.service import eventually, is_alive


def rows(count, text="x"):
    return transform(
        "Rows", "RowGenerator", limit=count, fields={"field": [{"name": "a", "type": "String", "nullif": text}]}
    )


def written(service, number):
    return service.snapshot(number)["transforms"][0]["written"]


def test_a_job_completes_with_its_log_counters_and_usage(service):
    job = service.api("POST", "jobs/?wait=45", file="trivial.hpl")
    assert (job["status"], job["first_error_line"]) == ("completed", None)
    assert job["cpu_seconds"] > 0 and job["peak_memory_bytes"] > 2**20
    log = service.log(job["id"])
    assert "Out.0 - Finished processing (I=0, O=0, R=3, W=3" in log and log.count("\n") == job["log_lines"]
    assert written(service, job["id"]) == 3
    assert service.run("trivial.hpl")["usual_seconds"] > 0


def test_a_failed_job_says_why_and_keeps_its_password_out_of_everything(service):
    job = service.run("fails.hwf", parameters={"DB_PASSWORD": "hunter22"})
    assert (job["status"], job["reason"]) == ("failed", f"Action 'Give up': No luck {MASK}")
    line = service.request("GET", f"/api/jobs/{job['id']}/log/?start={job['first_error_line']}&lines=1").data.decode()
    assert line.endswith(f"ERROR: No luck {MASK}\n")
    assert "hunter22" not in f"{job}{service.log(job['id'])}{service.snapshot(job['id'])}{service.output}"


def test_a_password_that_a_variable_resolver_gives_is_masked(service):
    answer = save(
        service.home,
        "answer.hpl",
        pipeline(grid("In", ["password", "word"], [["letmein", "tellnobody"]]), transform("Out", "Dummy")),
    )
    kind = {"filename": answer, "expressionVariableName": "KEY", "outputTransformName": "Out"}
    save_metadata(
        service.home, "variable-resolver", "conf", **{"variable-resolver": {"Variable-Resolver-Pipeline": kind}}
    )
    log = service.log(service.run("greet.hwf", parameters={"WHO": "#{conf:dwh:password}"})["id"])
    assert f"Hello {MASK}" in log and "letmein" not in log
    through_a_variable = {"WHO": "${DWH_PASSWORD}", "DWH_PASSWORD": "#{conf:dwh:word}"}
    log = service.log(service.run("greet.hwf", parameters=through_a_variable)["id"])
    assert f"Hello {MASK}" in log and "tellnobody" not in log


def test_a_connections_password_is_masked(service):
    connection = {"name": "dwh", "rdbms": {"POSTGRESQL": {"password": obscure_password("opensesame")}}}
    (service.home / "metadata/rdbms").mkdir(parents=True, exist_ok=True)
    (service.home / "metadata/rdbms/dwh.json").write_text(json.dumps(connection))
    assert f"Hello {MASK}" in service.log(service.run("greet.hwf", parameters={"WHO": "opensesame"})["id"])


@pytest.mark.parametrize(
    ("file", "options", "reason"),
    [
        ("broken.hpl", {}, "broken.hpl is not well-formed XML"),
        ("endless.hpl", {"time_limit_seconds": 1}, "past its time limit of 1 s"),
        ("endless.hpl", {"memory_limit_mb": 1}, "past its memory limit of 1 MB"),
    ],
)
def test_a_job_that_cannot_go_on_fails_with_the_reason_in_its_log_too(service, file, options, reason):
    job = service.run(file, **options)
    assert job["status"] == "failed" and reason in job["reason"]
    assert reason in service.log(job["id"]).splitlines()[-1]


def test_a_log_flood_fails_that_job_and_keeps_the_log_up_to_the_limit(service):
    (service.home / "flood.hpl").write_text(pipeline(rows(10**9, "x" * 1000), transform("Out", "Dummy")))
    job = service.run("flood.hpl", log_level="Rowlevel")
    assert (job["status"], job["reason"]) == ("failed", "Its log grew past the limit of 8 MB")
    assert 7 * 2**20 < len(service.log(job["id"])) < 8.1 * 2**20
    found = service.api("GET", f"jobs/{job['id']}/log/search/?text=GREW")["results"]
    assert [match["line"] for match in found] == [job["log_lines"] - 1]


def test_a_failed_job_is_run_again_when_retries_are_asked_for(service):
    first = service.run("fails.hwf", retries=1, retry_delay_seconds=0)
    second = service.ended(first["id"] + 1)
    assert (second["origin"], second["attempt"], second["status"]) == (first["id"], 2, "failed")


def test_a_raised_limit_starts_a_waiting_job_at_once(service):
    service.started("endless.hpl")
    waiting = service.launch("trivial.hpl")
    assert service.api("GET", f"jobs/{waiting}/?wait=1")["waiting"]["place"] == 1
    service.api("PATCH", "queue/", max_parallel=2)
    assert service.ended(waiting)["status"] == "completed"


def test_a_job_has_a_process_group_of_its_own_and_none_of_the_servers_secrets(service):
    number = service.started("endless.hpl")
    [process] = service.job_processes()
    assert os.getpgid(process.pid) == process.pid
    leaked = [
        name for name in process.environ() if name.startswith(("HOP_SERVER", "HOPCONTROL", "AWS_SECRET", "DATABASE"))
    ]
    assert "PATH" in process.environ() and leaked == ["HOPCONTROL_KNOWN_HOSTS"]
    assert service.api("GET", "workers/")["results"][0]["jobs"] == [number]


@pytest.mark.parametrize("hangs", [False, True])
def test_cancel_ends_the_process_and_keeps_the_log(service, hangs):
    number = service.started("endless.hpl")
    [process] = service.job_processes()
    if hangs:
        process.suspend()
    service.api("POST", f"jobs/{number}/cancel/")
    eventually(lambda: not is_alive(process), seconds=5)
    job = service.ended(number)
    assert (job["status"], job["reason"]) == ("cancelled", "Cancelled by boss")
    assert "Execution started" in service.log(number)


@pytest.mark.parametrize("ending", ["cancel", "kill"])
def test_even_a_daemon_that_a_job_started_ends_with_it(service, ending):
    (service.home / "daemon.sh").write_text("(setsid sleep 61 &); sleep 62; true")
    script = {"jsScript": {"jsScript_type": 0, "jsScript_script": "execProcess('sh daemon.sh')"}}
    (service.home / "daemon.hpl").write_text(pipeline(rows(1), transform("Run", "ScriptValueMod", jsScripts=script)))
    number = service.launch("daemon.hpl")
    eventually(lambda: sum(process.info["name"] == "sleep" for process in service.job_processes()) == 2)
    processes = service.job_processes()
    if ending == "kill":
        processes[0].kill()
    else:
        service.api("POST", f"jobs/{number}/cancel/")
    eventually(lambda: not any(map(is_alive, processes)), seconds=5)


def test_a_job_whose_process_is_killed_says_so(service):
    number = service.started("endless.hpl")
    service.job_processes()[0].kill()
    assert service.ended(number)["reason"].startswith("Cut off: its process got signal 9")


def test_jobs_go_on_when_the_warm_process_is_killed(service):
    number = service.started("endless.hpl")
    service.job_processes()[0].parent().kill()
    service.api("POST", f"jobs/{number}/cancel/")
    assert service.ended(number)["status"] == "cancelled"
    assert [service.run("trivial.hpl")["status"] for _ in range(2)] == ["completed"] * 2


def test_a_running_pipeline_is_sniffed_sampled_paused_and_resumed(service):
    number = service.started("endless.hpl")
    sniffed = service.api("POST", f"jobs/{number}/sniff/", transform="Out", rows=3, seconds=20)
    assert sniffed["fields"][2]["name"] == "word" and [row[2] for row in sniffed["rows"]] == ["hello"] * 3
    refused = service.request("POST", f"/api/jobs/{number}/sniff/", json={"transform": "Nope"})
    assert refused.status == 400 and "no transform named 'Nope'" in refused.data.decode()

    service.api("POST", f"jobs/{number}/pause/")
    eventually(lambda: service.snapshot(number)["status"] == "Paused")
    time.sleep(0.8)
    held = written(service, number)
    time.sleep(0.8)
    assert written(service, number) == held
    service.api("POST", f"jobs/{number}/resume/")
    eventually(lambda: written(service, number) > held)
    samples = [sample["rows"]["Out"] for sample in service.snapshot(number)["samples"]]
    assert samples == sorted(samples) and samples[0] == 0 < samples[-1]


def test_a_nested_run_is_stored_under_the_action_that_ran_it(service):
    number = service.run("nested.hwf")["id"]
    own, child = service.snapshot(number), service.snapshot(number, 1)
    assert (child["parent_id"], child["caller_id"]) == (own["id"], own["actions"][1]["id"])
    assert child["transforms"][1]["read"] == 3
    assert "trivial - Executing" in service.log(number).splitlines()[child["first_line"]]


def test_of_many_children_the_first_and_those_that_fail_are_kept(service):
    count = limits.EXECUTIONS_PER_CALLER + 20
    files = {
        "numbers.hpl": pipeline(
            rows(count),
            transform("Count", "Sequence", valuename="n", use_counter=True, start_at=1, increment_by=1, max_value=999),
            transform("Keep", "RowsToResult"),
        ),
        "child.hwf": workflow(
            START,
            action(
                "Check",
                "SIMPLE_EVAL",
                valuetype="variable",
                variablename="${N}",
                fieldtype="string",
                successcondition="different",
                comparevalue=count,
            ),
            action("Give up", "ABORT"),
            hops=[("Start", "Check", "always"), ("Check", "Give up", "failure")],
            parameters={"N": ""},
        ),
        "many.hwf": workflow(
            START,
            action("Numbers", "PIPELINE", filename="${PROJECT_HOME}/numbers.hpl"),
            action(
                "Each",
                "WORKFLOW",
                filename="${PROJECT_HOME}/child.hwf",
                exec_per_row=True,
                parameters={"parameter": [{"name": "N", "stream_name": "n"}]},
            ),
        ),
    }
    for name, content in files.items():
        (service.home / name).write_text(content)
    job = service.run("many.hwf")
    kept = service.api("GET", f"jobs/{job['id']}/executions/?limit=500")["results"]
    assert (len(kept), job["executions_omitted"]) == (2 + limits.EXECUTIONS_PER_CALLER + 1, 19)
    assert "errors" in kept[-1]["status"] and kept[-2]["status"] == "Finished"


def test_requests_are_answered_while_a_hundred_others_wait_for_a_job(service):
    service.api("PATCH", "queue/", max_parallel=0)
    number = service.launch("trivial.hpl")
    web = service.role("web")
    with ThreadPoolExecutor(100) as pool:
        waiting = [pool.submit(service.ended, number) for _ in range(100)]
        eventually(lambda: web.num_threads() > 100)
        assert service.api("GET", "queue/")["queued"] == 1
        assert not any(each.done() for each in waiting)
        service.api("PATCH", "queue/", max_parallel=1)
        assert {each.result()["status"] for each in waiting} == {"completed"}


def test_the_banner_has_real_figures_and_beat_drives_the_internal_tasks(service):
    queue = service.api("GET", "queue/")
    assert queue["workers"] == 1 and queue["cores"] > 0 and 0 < queue["memory_used_bytes"] < queue["memory_bytes"]
    (service.home / "later.hpl").write_text(pipeline(rows(1)))
    tasks = eventually(lambda: service.api("GET", "tasks/")["results"])
    service.api("POST", f"tasks/{next(task['id'] for task in tasks if 'Check the files' in task['name'])}/run/")
    eventually(lambda: "later.hpl" in str(service.api("GET", "projects/1/files/?limit=500")))
