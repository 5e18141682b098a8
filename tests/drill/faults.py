"""What is done to the service. One fault follows another, while the jobs keep coming."""

import signal
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import psutil
import redis

from tests.drill import marks
from tests.drill.setups import Servers

_WITNESS_TICKS = 100_000


@dataclass(frozen=True)
class Fault:
    name: str
    began_at: float
    ended_at: float
    may_cut_jobs_off: bool


def cuts_jobs_off(method):
    method.may_cut_jobs_off = True
    return method


class Faults:
    def __init__(self, setup, client, form, random):
        self._setup, self._client, self._form, self._random = setup, client, form, random
        self.done = []
        # The status that each must have: jobs that were running when a certain fault came.
        self.witnesses = {}
        # A job outlives its warm process, and is still its worker's to watch and to end.
        self.jobs_without_a_parent = []

    def plan(self):
        quick = [self.kill_a_worker, self.kill_a_web_process, self.kill_beat, self.kill_a_job, self.kill_a_warm_process]
        slow = [self.take_the_database_away, self.drain_a_worker]
        if isinstance(self._setup, Servers):
            quick += [self.restart_postgresql, self.restart_redis, self.empty_redis]
            slow += [self.cut_a_worker_off]
            # The reaper's wait is long, and the short form has seen it once.
            slow += [self.lose_a_machine] if self._form.rounds > 1 else []
        else:
            quick += [self.kill_serve]
        plan = quick * self._form.rounds + slow
        self._random.shuffle(plan)
        return plan

    def inflict(self, fault):
        """Returns when all workers are at work again."""
        began_at = time.time()
        fault()
        self._client.wait_until(self._is_whole)
        name = fault.__name__.replace("_", " ")
        self.done.append(Fault(name, began_at, time.time(), hasattr(fault, "may_cut_jobs_off")))

    @cuts_jobs_off
    def kill_a_worker(self):
        with self._witness("failed") as worker:
            self._setup.kill(worker)

    def kill_a_web_process(self):
        self._setup.kill(self._random.choice(self._setup.processes_of("web")))

    def kill_beat(self):
        self._setup.kill(self._random.choice(self._setup.processes_of("beat")))

    @cuts_jobs_off
    def kill_a_job(self):
        with self._witness("failed") as worker:
            for process in _job_processes(worker):
                with suppress(psutil.NoSuchProcess):
                    process.kill()

    @cuts_jobs_off
    def kill_a_warm_process(self):
        with self._witness("completed", "failed") as worker:
            warm = _warm_process(worker)
            self.jobs_without_a_parent += [job for job in warm.children() if _runs_a_program(job)]
            warm.kill()

    @cuts_jobs_off
    def kill_serve(self):
        with self._witness("failed"):
            self._setup.kill(self._setup.commands["serve"].process)

    @cuts_jobs_off
    def lose_a_machine(self):
        """Nothing takes the worker's place until the reaper has noticed."""
        with self._witness("failed") as worker:
            name = self._setup.command_of(worker)
            worker.kill()
        self._setup.restart(name)

    @cuts_jobs_off
    def cut_a_worker_off(self):
        """Only from the database, and until the others have given its slots away."""
        with self._witness("failed") as worker:
            relay = self._setup.relays[self._setup.command_of(worker)]
            relay.cut()
        time.sleep(2)
        relay.mend()

    @cuts_jobs_off
    def drain_a_worker(self):
        """One job ends within the time allowed, and one does not."""
        with self._witness("failed") as worker:
            name = self._setup.command_of(worker)
            with self._witness("completed"):
                self._setup.commands[name].process.send_signal(signal.SIGTERM)
                time.sleep(self._form.drain_seconds / 4)
            # Before asking how the other ended: `serve` takes its web server along.
            self._setup.restart(name)

    def take_the_database_away(self):
        with self._witness("completed"), self._witness("completed"):
            with self._setup.database_away():
                time.sleep(self._form.outage_seconds)
            self._client.wait_until(self._is_whole)

    def restart_postgresql(self):
        with self._witness("completed"), self._setup.database_away():
            pass

    def restart_redis(self):
        with self._witness("completed"):
            self._setup.redis.stop()
            time.sleep(1)
            self._setup.redis.start()

    def empty_redis(self):
        with redis.Redis.from_url(self._setup.redis_url) as server:
            server.flushall()

    @contextmanager
    def _witness(self, *statuses):
        """Has a job run through the block, gives its worker's process, and waits for the job's end."""
        client = self._client
        if "completed" in statuses:
            number, step = client.launch(_WITNESS_TICKS, priority=10), 1
        else:
            # It is then continued.
            number, step = client.launch(0, "lingers-once", file=marks.STEPS_FILE, priority=10), 2
        self.witnesses[number] = statuses
        its_marks = self._setup.marks_folder / str(number)
        client.wait_until(
            lambda: ((own := marks.marks_in(its_marks)) and step in own.started) or client.job(number)["ended_at"]
        )
        pid = int(client.job(number)["worker"].rpartition(":")[2])
        yield next(worker for worker in self._setup.processes_of("worker") if worker.pid == pid)
        if "completed" in statuses:
            its_marks.with_suffix(".release").touch()
        client.wait_until(lambda: client.job(number)["ended_at"])

    def _is_whole(self):
        alive = {int(worker["name"].rpartition(":")[2]) for worker in self._client.listing("workers/")}
        return {worker.pid for worker in self._setup.processes_of("worker")} <= alive


def _warm_process(worker):
    return next(child for child in worker.children() if "jobs.process.warm" in " ".join(child.cmdline()))


def _runs_a_program(process):
    with suppress(psutil.NoSuchProcess):
        return bool(process.children())


def _job_processes(worker):
    return _warm_process(worker).children()
