import pytest

from benchmarks.bench import Bench
from benchmarks.bulky import BULKY
from benchmarks.workloads import WORKLOADS
from tests.engine.support import run


@pytest.fixture(scope="module")
def bench():
    with Bench(scale=0.0003) as bench:
        yield bench


@pytest.mark.parametrize("workload", [*WORKLOADS.values(), *BULKY], ids=lambda workload: workload.name)
def test_each_workload_runs_and_writes_rows(bench, workload):
    file = bench.set_up(workload)
    before = bench.take_results(workload)
    lines = run(file).result.lines
    assert lines.output + lines.updated > 0
    assert bench.take_results(workload) != before


def test_a_whole_process_is_measured_and_gives_the_same_result_each_time(bench):
    first, second = (bench.run(WORKLOADS["trivial"]) for _ in range(2))
    assert first.digest == second.digest != bench.take_results(WORKLOADS["trivial"])
    assert first.seconds > 0 and first.cpu_seconds > 0 and first.megabytes > 20
