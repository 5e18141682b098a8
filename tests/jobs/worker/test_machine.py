import psutil
import pytest

from jobs.worker.machine import Machine, Memory

MB = 2**20
VERSION_2 = {
    "proc/self/cgroup": "0::/pod/box",
    "sys/fs/cgroup/pod/box/memory.max": "max",
    "sys/fs/cgroup/pod/box/cpu.max": "max 100000",
    "sys/fs/cgroup/pod/memory.max": 512 * MB,
    "sys/fs/cgroup/pod/memory.current": 300 * MB,
    "sys/fs/cgroup/pod/memory.stat": f"anon 1\ninactive_file {150 * MB}\nactive_file {50 * MB}",
    "sys/fs/cgroup/pod/cpu.max": "50000 100000",
    "sys/fs/cgroup/pod/cpu.stat": "usage_usec 0",
}
# As Docker shows it: the path is the host's, and only the container's own group is mounted.
VERSION_1 = {
    "proc/self/cgroup": "4:memory:/docker/abc\n2:cpu,cpuacct:/docker/abc\n0::/",
    "sys/fs/cgroup/memory/memory.limit_in_bytes": 512 * MB,
    "sys/fs/cgroup/memory/memory.usage_in_bytes": 300 * MB,
    "sys/fs/cgroup/memory/memory.stat": f"inactive_file 0\ntotal_inactive_file {200 * MB}",
    "sys/fs/cgroup/cpu/cpu.cfs_quota_us": 50000,
    "sys/fs/cgroup/cpu/cpu.cfs_period_us": 100000,
    "sys/fs/cgroup/cpuacct/cpuacct.usage": 0,
}


@pytest.mark.parametrize(
    ("files", "counter", "later"),
    [(VERSION_2, "pod/cpu.stat", "usage_usec 99000000"), (VERSION_1, "cpuacct/cpuacct.usage", "99000000000")],
)
def test_a_containers_limits_and_use_count_in_place_of_the_machines(tmp_path, files, counter, later):
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    machine = Machine(tmp_path)
    assert (machine.cores, machine.cores_used(), machine.memory()) == (0.5, 0, Memory(512 * MB, 100 * MB))
    (tmp_path / "sys/fs/cgroup" / counter).write_text(later)
    assert machine.cores_used() == 0.5


def test_without_limits_it_is_the_whole_machine(tmp_path):
    machine = Machine(tmp_path)
    sum(range(5_000_000))
    assert machine.cores_used() > 0
    assert 0 < machine.memory().used < machine.memory().total == psutil.virtual_memory().total
