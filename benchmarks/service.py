"""The tables about `hopcontrol serve`: what a job costs, a long history and a long queue."""

import json
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from statistics import median
from subprocess import PIPE, run
from tempfile import TemporaryDirectory

import psutil

from benchmarks.bench import Bench, BenchmarkError
from benchmarks.old_jobs import FILES
from benchmarks.pipelines import Row
from benchmarks.workloads import WORKLOADS
from jobs import limits
from tests.engine.support import save
from tests.jobs.service import Service
from tests.servers.postgresql import running_postgresql

CLIENTS = 4
JOBS = 5000
JOBS_IN_TURN = 200
IDLE_SECONDS = 20
START_SECONDS = 15
OLD_JOBS = 1_000_000
SCHEDULES = 1000
SHORT_QUEUE = 20
WAIT_SECONDS = 5

_TRIVIAL_JOB = "/hop/execPipeline/?pipeline=trivial.hpl"
_REQUESTS_FOR_A_PAGE = 15
_REQUESTS_FOR_A_JOB = 100


def jobs(bench: Bench) -> Iterator[Row]:
    in_turn, together = (max(round(count * bench.scale), CLIENTS) for count in (JOBS_IN_TURN, JOBS))
    yield ["What", "Measured"]
    with _serving(bench) as service:
        service.api("PATCH", "queue/", max_parallel=CLIENTS)
        _seconds_for(service, _TRIVIAL_JOB)
        # The check of the project's files is part of starting, and neither of a job nor of idling.
        time.sleep(START_SECONDS)
        yield ["Idle, after one job", _idle(service, bench.scale)]
        seconds = median(_seconds_for(service, _TRIVIAL_JOB) for _ in range(in_turn))
        yield [f"A trivial job through /hop/execPipeline, median of {in_turn}", f"{seconds * 1000:.0f} ms"]
        seconds = 0.0
        for count in (together // 5, together - together // 5):
            started = time.perf_counter()
            with ThreadPoolExecutor(CLIENTS) as clients:
                list(clients.map(lambda _: _seconds_for(service, _TRIVIAL_JOB), range(count)))
            seconds += time.perf_counter() - started
            yield [f"Idle, after {count:,} more jobs", _idle(service, bench.scale)]
        yield [f"Those jobs, from {CLIENTS} clients at once", f"{together / seconds:.0f} a second"]


def history(bench: Bench, database_url: str = "") -> Iterator[Row]:
    old_jobs, schedules = (max(round(count * bench.scale), 2) for count in (OLD_JOBS, SCHEDULES))
    yield [f"With {old_jobs:,} jobs and {schedules:,} schedules", "Median", "Slowest", "Queries"]
    for name in FILES:
        save(bench.home, name, WORKLOADS["trivial"].definition)
    with _serving(bench, database_url) as service:
        _seconds_for(service, _TRIVIAL_JOB)
        visit = json.loads(_fill(bench, service, "old_jobs", old_jobs, schedules))
        service.headers["Cookie"] = visit["cookie"]
        for title, path, queries in visit["pages"]:
            _seconds_for(service, path)
            seconds = [_seconds_for(service, path) for _ in range(_REQUESTS_FOR_A_PAGE)]
            times = [f"{each * 1000:.0f} ms" for each in (median(seconds), max(seconds))]
            yield [f"{title}, `{path}`", *times, str(queries)]


def history_on_postgresql(bench: Bench) -> Iterator[Row]:
    with running_postgresql() as server:
        yield from history(bench, server.url(server.create_database()))


def queue(bench: Bench) -> Iterator[Row]:
    waiting = f"{limits.WAITING_REQUESTS} clients at once with `?wait={WAIT_SECONDS}`: the slowest"
    yield ["Queued jobs", "A worker's claim", "Asking about the first", "About the last", waiting, "The web process"]
    yield from _queue(bench, "", pools=[])
    yield from _queue(bench, " behind a full pool", pools=["full"])


def _queue(bench: Bench, where: str, pools: list[str]) -> Iterator[Row]:
    longest = max(round(limits.QUEUED_JOBS * bench.scale), SHORT_QUEUE + 1)
    with _serving(bench) as service:
        service.api("PATCH", "queue/", max_parallel=0)
        for name in pools:
            service.api("POST", "pools/", name=name, slots=0)
        service.launch("trivial.hpl", pools=pools)
        for length in (SHORT_QUEUE, longest):
            claim = float(_fill(bench, service, "queued_jobs", length))
            asked = [_median_seconds(service, f"/api/jobs/{number}/") for number in (1, length)]
            numbers = (length - client % length for client in range(limits.WAITING_REQUESTS))
            paths = [f"/api/jobs/{number}/?wait={WAIT_SECONDS}" for number in numbers]
            with ThreadPoolExecutor(len(paths)) as clients:
                slowest = max(clients.map(partial(_seconds_for, service), paths))
            memory = f"{service.role('web').memory_info().rss / 2**20:.0f} MB"
            yield [
                f"{length:,}{where}",
                *(f"{each * 1000:.1f} ms" for each in (claim, *asked)),
                f"{slowest:.2f} s",
                memory,
            ]


def _fill(bench: Bench, service: Service, module: str, *arguments: object) -> str:
    """Runs a module that writes straight to the service's database, and gives its output."""
    command = [sys.executable, "-m", f"benchmarks.{module}", *map(str, arguments)]
    environment = bench.environment | service.environment | {"HOPCONTROL_DATA_DIR": str(service.data_dir)}
    return run(command, env=environment, cwd=Path(__file__).parents[1], stdout=PIPE, text=True, check=True).stdout


def _median_seconds(service: Service, path: str) -> float:
    return median(_seconds_for(service, path) for _ in range(_REQUESTS_FOR_A_JOB))


@contextmanager
def _serving(bench: Bench, database_url: str = "") -> Iterator[Service]:
    bench.set_up(WORKLOADS["trivial"])
    with TemporaryDirectory(prefix="hopcontrol-benchmarks-") as folder:
        environment = {"PYTHONDONTWRITEBYTECODE": "", "DATABASE_URL": database_url}
        service = Service(Path(folder), ["serve", "--project", bench.home], environment)
        try:
            yield service.ready()
        finally:
            service.stop()


def _seconds_for(service: Service, path: str) -> float:
    started = time.perf_counter()
    response = service.request("GET", path, redirect=False)
    if response.status != 200:
        raise BenchmarkError(f"{path} answered {response.status}: {response.data[:2000]!r}")
    return time.perf_counter() - started


def _idle(service: Service, scale: float) -> str:
    """The memory (PSS) and the share of a core that all its processes take."""
    seconds = IDLE_SECONDS * min(scale, 1)
    time.sleep(seconds / 10)
    before, _ = _usage(service)
    time.sleep(seconds)
    after, memory = _usage(service)
    return f"{memory / 2**20:.0f} MB, {(after - before) / seconds:.1%} of a core"


def _usage(service: Service) -> tuple[float, int]:
    cpu_seconds, memory = 0.0, 0
    for process in (service.process, *service.process.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            cpu_seconds += sum(process.cpu_times()[:4])
            memory += process.memory_full_info().pss
    return cpu_seconds, memory
