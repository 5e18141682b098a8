"""Roles as separate processes that share a real PostgreSQL and Redis, and no disk of their own."""

import re
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.engine.support import START, action, pipeline, transform, workflow
from tests.jobs.sample_project import write_sample_project
from tests.jobs.service import Command, Service, eventually
from tests.servers.postgresql import running_postgresql
from tests.servers.redis import restartable_redis

COUNTING = pipeline(
    transform("Rows", "RowGenerator", limit=60, fields={"field": [{"name": "a", "type": "String", "nullif": "x"}]}),
    transform("Count", "Sequence", valuename="n", use_counter=True, start_at=1, increment_by=1, max_value=999),
    transform("Slowly", "Delay", timeout=100, scaletime="milliseconds"),
    transform("Say", "WriteToLog", loglevel="log_level_basic", displayHeader=True, fields={"field": [{"name": "n"}]}),
)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    home = write_sample_project(folder / "sample")
    (home / "counting.hpl").write_text(COUNTING)
    with ExitStack() as stack:
        postgresql = stack.enter_context(running_postgresql())
        redis_url, redis = stack.enter_context(restartable_redis())
        database = postgresql.create_database()
        environment = {
            "DATABASE_URL": postgresql.url(database),
            "REDIS_URL": redis_url,
            "HOPCONTROL_SECRET_KEY": "the key that all roles share",
        }
        # All at once, on an empty database.
        whole = Service(folder / "whole", ["serve", "--project", home], environment)
        web, worker = Service(folder / "web", ["web"], environment), Command(folder / "worker", ["worker"], environment)
        beat = Command(folder / "beat", ["beat"], environment)
        for command in (whole, web, worker, beat):
            stack.callback(command.stop)
        eventually(lambda: whole.ready() and web.api("GET", "queue/")["workers"] == 2)
        yield SimpleNamespace(
            home=home, whole=whole, web=web, worker=worker, postgresql=postgresql, database=database, redis=redis
        )


@pytest.fixture
def web(cluster):
    yield cluster.web
    cluster.web.clear_queue()


def test_the_limit_holds_across_workers_and_any_web_process_controls_a_job(cluster, web):
    web.api("PATCH", "queue/", max_parallel=2)
    endless = cluster.whole.started("endless.hpl")
    jobs = [web.ended(number) for number in [each.launch("trivial.hpl") for each in (web, cluster.whole) * 5]]
    assert all(job["status"] == "completed" for job in jobs)
    assert all(earlier["ended_at"] <= later["started_at"] for earlier, later in zip(jobs, jobs[1:], strict=False))
    assert web.api("POST", f"jobs/{endless}/sniff/", transform="Out", rows=1, seconds=20)["rows"][0][2] == "hello"
    web.api("POST", f"jobs/{endless}/cancel/")
    assert cluster.whole.ended(endless)["status"] == "cancelled" and "Execution started" in web.log(endless)


def test_an_outage_gets_503_kills_no_job_and_loses_no_log(cluster, web):
    number = web.started("counting.hpl")
    with cluster.postgresql.connect() as server:
        server.execute(f"ALTER DATABASE {cluster.database} ALLOW_CONNECTIONS false")
        server.execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s", [cluster.database])
        assert web.request("GET", "/api/jobs/").status == 503
        server.execute(f"ALTER DATABASE {cluster.database} ALLOW_CONNECTIONS true")
    assert web.ready().ended(number)["status"] == "completed"
    assert list(map(int, re.findall(r"n = +(\d+)", web.log(number)))) == list(range(1, 61))


def test_a_reason_that_postgresql_could_not_store_loses_nothing(cluster, web):
    (cluster.home / "nul.hwf").write_text(workflow(START, action("Give up", "ABORT", message="a$[00]b")))
    job = web.run("nul.hwf")
    assert job["reason"] == web.snapshot(job["id"])["result"]["reason"] == "Action 'Give up': a\ufffdb"


def test_jobs_and_schedules_run_while_redis_is_away(cluster, web):
    cluster.redis.stop()
    assert web.run("trivial.hpl")["status"] == "completed"
    soon = (datetime.now(UTC) + timedelta(seconds=7)).isoformat()
    schedule = web.api("POST", "schedules/", name="Soon", file="trivial.hpl", every=1, unit="days", starts_at=soon)
    job = eventually(lambda: web.api("GET", f"schedules/{schedule['id']}/")["last_job"])
    assert web.ended(job["id"])["status"] == "completed"
    cluster.redis.start()
    assert web.run("trivial.hpl")["status"] == "completed"


def test_every_web_process_gives_the_same_counts_to_prometheus(cluster, web):
    web.run("trivial.hpl")
    texts = [each.request("GET", "/metrics").data.decode() for each in (web, cluster.whole)]
    [completed], [again] = (re.findall(r'_ended_total{status="completed"} (.*)', text) for text in texts)
    assert float(completed) == float(again) == len(web.api("GET", "jobs/?status=completed")["results"])


def test_the_pages_of_one_machine_sniff_pause_and_cancel_jobs_on_both_workers(cluster, web, browse):
    endless = action("Child", "PIPELINE", filename="${PROJECT_HOME}/endless.hpl")
    (cluster.home / "watched.hwf").write_text(workflow(START, endless))
    web.api("PATCH", "queue/", max_parallel=2)
    numbers = []
    # A worker that is stopped takes no job, so each gets one.
    for other in (cluster.worker.process, cluster.whole.role("worker")):
        other.suspend()
        try:
            numbers.append(web.started("watched.hwf"))
        finally:
            other.resume()
    assert len({web.job(number)["worker"] for number in numbers}) == 2

    page = browse(web)
    for number in numbers:
        eventually(lambda number=number: len(web.api("GET", f"jobs/{number}/executions/")["results"]) == 2)
        page.goto(f"/jobs/{number}/?run=1&step=Out")
        page.get_by_role("button", name="Sniff rows").click()
        expect(page.get_by_role("table", name="Sniffed rows")).to_contain_text("hello")
        page.get_by_role("button", name="Pause").click()
        expect(page.locator("#reason")).to_contain_text("Paused.")
        expect(page.locator("#step output")).to_contain_text("The job is paused")
        page.get_by_role("button", name="Cancel").click()
        expect(page.locator("#reason")).to_have_text("Cancelled by boss")
        expect(page.locator("#graph h2")).to_contain_text("Stopped")
