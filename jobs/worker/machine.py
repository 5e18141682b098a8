"""The CPU and memory of the machine, or of the container where that has a limit. psutil knows only the first."""

import os
import socket
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import psutil


@dataclass(frozen=True)
class Memory:
    total: int
    used: int


class Machine:
    def __init__(self, system: Path = Path("/")) -> None:
        self._groups = system / "sys/fs/cgroup"
        # By controller, which is "" for cgroup v2.
        self._paths = {
            controller: line.split(":", 2)[2].strip("/")
            for line in _read(system / "proc/self/cgroup").splitlines()
            for controller in line.split(":", 2)[1].split(",")
        }
        self._memory_group, self._memory_limit = self._tightest_memory_limit()
        self._cpu_group, self.cores = self._tightest_cpu_limit()
        # Containers without limits see the same machine, whatever their host names.
        self.identity = _read(system / "proc/sys/kernel/random/boot_id") or socket.gethostname()
        for group in (self._memory_group, self._cpu_group):
            self.identity += f":{group.stat().st_ino}" if group else ""
        self._measured = (time.monotonic(), self._cpu_seconds())

    def cores_used(self) -> float:
        """On average, since the last call."""
        (then, used_then), self._measured = self._measured, (time.monotonic(), self._cpu_seconds())
        now, used = self._measured
        return min(max(used - used_then, 0) / max(now - then, 0.01), self.cores)

    def memory(self) -> Memory:
        if not self._memory_group:
            whole = psutil.virtual_memory()
            return Memory(whole.total, whole.total - whole.available)
        group = self._memory_group
        charged = int(_read(group / "memory.current") or _read(group / "memory.usage_in_bytes"))
        figures = _figures(group / "memory.stat")
        # Cached files are charged too, but give way when memory is needed.
        cached = sum(figures.get(f"total_{name}", figures.get(name, 0)) for name in ("inactive_file", "active_file"))
        return Memory(self._memory_limit, max(charged - cached, 0))

    def _lineage(self, controller: str) -> Iterator[Path]:
        """This process's group and those above it. Inside a container, only the top one may be there."""
        version_1 = controller in self._paths
        top = self._groups / controller if version_1 else self._groups
        own = Path(self._paths.get(controller if version_1 else "", ""))
        return (top / path for path in (own, *own.parents))

    def _tightest_memory_limit(self) -> tuple[Path | None, int]:
        tightest: tuple[Path | None, int] = (None, psutil.virtual_memory().total)
        for group in self._lineage("memory"):
            limit = _read(group / "memory.max") or _read(group / "memory.limit_in_bytes")
            if limit.isdigit() and int(limit) < tightest[1]:
                tightest = (group, int(limit))
        return tightest

    def _tightest_cpu_limit(self) -> tuple[Path | None, float]:
        tightest: tuple[Path | None, float] = (None, len(_allowed_cpus()))
        for group in self._lineage("cpu"):
            text = (
                _read(group / "cpu.max") or f"{_read(group / 'cpu.cfs_quota_us')} {_read(group / 'cpu.cfs_period_us')}"
            )
            quota, _, period = text.partition(" ")
            if quota.isdigit() and int(quota) / int(period) <= tightest[1]:
                tightest = (group, int(quota) / int(period))
        return tightest

    def _cpu_seconds(self) -> float:
        if group := self._cpu_group:
            if "cpu" not in self._paths:
                return _figures(group / "cpu.stat")["usage_usec"] / 1e6
            accounts = self._groups / "cpuacct" / group.relative_to(self._groups / "cpu")
            return int(_read(accounts / "cpuacct.usage") or 0) / 1e9
        allowed = _allowed_cpus()
        times = (each for number, each in enumerate(psutil.cpu_times(percpu=True)) if number in allowed)
        return sum(each.user + each.nice + each.system for each in times)


def _allowed_cpus() -> set[int]:
    return os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else set(range(os.cpu_count() or 1))


def _read(path: Path) -> str:
    try:
        return path.read_text().strip()
    except OSError:
        return ""


def _figures(path: Path) -> dict[str, int]:
    return {name: int(value) for name, value in map(str.split, _read(path).splitlines())}
