"""Two workers on PostgreSQL and Redis that share no disk."""

from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import pytest

from tests.engine.support import START, action, workflow
from tests.jobs.service import Command, Service, eventually
from tests.servers.git import Origin
from tests.servers.postgresql import running_postgresql
from tests.servers.redis import running_redis

SHELL = workflow(START, action("Do", "SHELL", insertScript=True, script="${DO}"))


@pytest.fixture
def cluster(tmp_path):
    with ExitStack() as stack:
        postgresql = stack.enter_context(running_postgresql())
        environment = {
            "DATABASE_URL": postgresql.url(postgresql.create_database()),
            "REDIS_URL": stack.enter_context(running_redis()),
            "HOPCONTROL_SECRET_KEY": "the key that all roles share",
            "HOPCONTROL_HOME_WAIT_SECONDS": "1",
        }
        web = Service(tmp_path / "web", ["web"], environment)
        workers = [Command(tmp_path / name, ["worker"], environment) for name in ("first", "second")]
        for command in (web, *workers):
            stack.callback(command.stop)
        eventually(lambda: web.ready().api("GET", "queue/")["workers"] == 2)
        yield SimpleNamespace(web=web, workers=workers)


@contextmanager
def frozen(worker):
    worker.process.suspend()
    try:
        yield
    finally:
        worker.process.resume()


def test_jobs_follow_the_home_that_was_written_to_or_fail_and_say_why(cluster, tmp_path):
    web, (first, second), origin = cluster.web, cluster.workers, Origin(tmp_path)
    origin.push({"do.hwf": SHELL, "state": "committed\n"})
    web.api("POST", "projects/", repository={"url": origin.url})
    web.api("PATCH", "queue/", max_parallel=2)

    def launch(script):
        return web.launch("do.hwf", parameters={"DO": script})

    def start_without(worker, script):
        with frozen(worker):
            number = launch(script)
            eventually(lambda: web.job(number)["status"] != "queued")
        return number

    def write_when(name):
        return f"while [ ! -e {tmp_path}/{name}.go ]; do sleep 0.05; done; echo {name} >> state"

    # Nothing is written yet, so either worker takes its jobs.
    winner, loser = start_without(second, write_when("winner")), start_without(first, write_when("loser"))
    (tmp_path / "winner.go").touch()
    assert web.ended(winner)["status"] == "completed"
    (tmp_path / "loser.go").touch()
    lost = web.ended(loser)
    assert lost["status"] == "failed" and "on two machines at once" in lost["reason"]
    eventually(lambda: [each.read_text() for each in second.data_dir.glob("projects/1-set-aside-*/home/state")])

    for number in [launch("cat state") for _ in range(4)]:
        assert web.ended(number)["worker"] == web.job(winner)["worker"] and "(stdout) winner" in web.log(number)
    [home] = web.api("GET", "homes/")["results"]
    assert web.request("DELETE", f"/api/homes/{home['identity']}/").status == 409

    first.stop()
    orphan = web.ended(launch("cat state"))
    assert orphan["status"] == "failed" and "Start afresh" in orphan["reason"] and home["host"] in orphan["reason"]
    web.api("DELETE", f"homes/{home['identity']}/")
    fresh = launch("cat state")
    assert web.ended(fresh)["status"] == "completed" and web.log(fresh).count("(stdout)") == 1
    assert not web.api("GET", "homes/")["results"]
