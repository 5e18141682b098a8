"""What REST tells of the runs of a job that is paused, or cut short."""

import pytest

from tests.engine.support import OUT, START, action, grid, pipeline, save, transform, workflow
from tests.jobs.service import eventually

ROWS = grid("Rows", ["n"], [["1"]])


@pytest.fixture
def stuck(service):
    """A workflow that handles a failure, runs one pipeline to its end, and then stays in a second one."""
    slow = pipeline(ROWS, transform("Slow", "Delay", timeout=600, scaletime="seconds"), OUT)
    files = {
        "Handled": "/nowhere.hpl",
        "Quick": "${PROJECT_HOME}/trivial.hpl",
        "Slow": save(service.home, "slow.hpl", slow),
    }
    calls = [action(name, "PIPELINE", filename=file) for name, file in files.items()]
    hops = [("Start", "Handled", "always"), ("Handled", "Quick", "failure"), ("Quick", "Slow", "success")]
    save(service.home, "stuck.hwf", workflow(START, *calls, hops=hops))

    def start(**options):
        number = service.launch("stuck.hwf", **options)
        eventually(lambda: len(statuses(service, number)) == 3)
        return number

    return start


def statuses(service, number):
    return [run["status"] for run in service.api("GET", f"jobs/{number}/executions/")["results"]]


def test_a_sniff_does_not_wait_for_rows_that_cannot_come_and_a_paused_job_can_be_cancelled(service, stuck):
    number = stuck()

    def sniff(job=number, **asked):
        return service.request(
            "POST", f"/api/jobs/{job}/sniff/", {"transform": "Out", "seconds": 30, **asked}, timeout=20
        )

    finished = sniff(execution=2, transform="Rows").json()
    assert (finished["state"], finished["passed"], finished["rows"]) == ("finished", 1, [])
    assert b"That run has ended" in sniff(execution=1).data
    assert b"still queued" in sniff(service.launch("trivial.hpl")).data
    service.api("POST", f"jobs/{number}/pause/")
    assert sniff(execution=2).json()["state"] == "paused"
    service.api("POST", f"jobs/{number}/cancel/")
    job = service.ended(number)
    assert (job["status"], job["held"], job["failure_line"]) == ("cancelled", False, None)
    assert statuses(service, number) == ["Stopped", "Finished", "Stopped"]
    assert b"it has ended" in sniff().data


def test_a_time_limit_ends_a_paused_job_and_is_the_place_of_its_failure(service, stuck):
    number = stuck(time_limit_seconds=2)
    service.request("POST", f"/api/jobs/{number}/pause/")
    job = service.ended(number)
    lines = service.log(number).splitlines()
    assert "time limit" in job["reason"] and lines[job["failure_line"]].endswith(job["reason"])
    assert "nowhere.hpl" in lines[job["first_error_line"]] and job["failure_execution"] == 2
    assert statuses(service, number) == ["Stopped", "Finished", "Stopped"]


def test_the_runs_of_a_job_that_was_killed_are_stopped(service, stuck):
    number = stuck()
    for process in service.job_processes():
        process.kill()
    job = service.ended(number)
    assert "Cut off" in service.log(number).splitlines()[job["failure_line"]]
    assert statuses(service, number) == ["Stopped", "Finished", "Stopped"]
    assert [copy["status"] for copy in service.snapshot(number, 2)["transforms"]][1:] == ["Stopped", "Stopped"]
    assert "Running" not in service.request("GET", f"/api/jobs/{number}/executions/2/").data.decode()
