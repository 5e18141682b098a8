"""Roles as separate processes that share a real PostgreSQL and Redis, and no disk of their own."""

import re
import time
from contextlib import ExitStack
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest

from tests.engine.support import START, action, pipeline, transform, workflow
from tests.jobs.sample_project import write_sample_project
from tests.jobs.service import Command, Service, eventually, is_alive
from tests.servers.postgresql import running_postgresql
from tests.servers.redis import running_redis

SILENCE_SECONDS = 4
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
        postgresql, redis = stack.enter_context(running_postgresql()), stack.enter_context(ExitStack())
        database = postgresql.create_database()
        environment = {
            "DATABASE_URL": postgresql.url(database),
            "REDIS_URL": redis.enter_context(running_redis()),
            "HOPCONTROL_SECRET_KEY": "the key that all roles share",
            "HOPCONTROL_SILENCE_SECONDS": str(SILENCE_SECONDS),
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


def test_an_outage_longer_than_a_workers_allowed_silence_kills_no_job_and_loses_no_log(cluster, web):
    number = web.started("counting.hpl")
    with cluster.postgresql.connect() as server:
        server.execute(f"ALTER DATABASE {cluster.database} ALLOW_CONNECTIONS false")
        server.execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s", [cluster.database])
        back_at = time.monotonic() + SILENCE_SECONDS + 1
        assert web.request("GET", "/api/jobs/").status == 503
        time.sleep(max(back_at - time.monotonic(), 0))
        server.execute(f"ALTER DATABASE {cluster.database} ALLOW_CONNECTIONS true")
    assert web.ready().ended(number)["status"] == "completed"
    assert list(map(int, re.findall(r"n = +(\d+)", web.log(number)))) == list(range(1, 61))


def test_a_reason_that_postgresql_could_not_store_loses_nothing(cluster, web):
    (cluster.home / "nul.hwf").write_text(workflow(START, action("Give up", "ABORT", message="a$[00]b")))
    job = web.run("nul.hwf")
    assert job["reason"] == web.snapshot(job["id"])["result"]["reason"] == "Action 'Give up': a\ufffdb"


def test_jobs_run_while_redis_is_away(cluster, web):
    cluster.redis.close()
    assert web.run("trivial.hpl")["status"] == "completed"
    cluster.redis.enter_context(running_redis(urlsplit(web.environment["REDIS_URL"]).port))
    assert web.run("trivial.hpl")["status"] == "completed"


def test_the_job_of_a_worker_that_falls_silent_fails_and_is_killed_when_the_worker_is_back(cluster, web):
    number = web.started("endless.hpl")
    host = next(each for each in (cluster.worker, cluster.whole) if each.job_processes())
    [process] = host.job_processes()
    worker = process.parent().parent()
    worker.suspend()
    try:
        assert web.ended(number)["reason"].endswith("stopped answering")
    finally:
        worker.resume()
    eventually(lambda: not is_alive(process) and web.api("GET", "queue/")["workers"] == 2)
    assert web.job(number)["reason"].endswith("stopped answering")
