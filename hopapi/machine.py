"""The figures that /hop/status gives about the server."""

import os
import platform
import time
from dataclasses import dataclass

import psutil

from jobs.models import Worker
from jobs.worker.shutdown import is_shutting_down


@dataclass(frozen=True)
class Machine:
    """Memory and cores are the workers', since that is where jobs run. The rest is this web process's."""

    memory_free: int
    memory_total: int
    cpu_cores: int
    cpu_process_time: int
    uptime: int
    thread_count: int
    load_avg: float
    os_name: str
    os_version: str
    os_arch: str


def server_words() -> str:
    return "Shutting down" if is_shutting_down() else "Online"


def measure() -> Machine:
    machines, process = {worker.machine: worker for worker in Worker.objects.alive()}.values(), psutil.Process()
    return Machine(
        memory_free=sum(each.memory_bytes - each.memory_used_bytes for each in machines),
        memory_total=sum(each.memory_bytes for each in machines),
        cpu_cores=round(sum(each.cores for each in machines)),
        cpu_process_time=time.process_time_ns(),
        uptime=round((time.time() - process.create_time()) * 1000),
        thread_count=process.num_threads(),
        load_avg=os.getloadavg()[0],
        os_name=platform.system(),
        os_version=platform.release(),
        os_arch=platform.machine(),
    )
