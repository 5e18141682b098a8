"""The tables about pipelines: against Hop, and as the input grows."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median

from benchmarks.bench import HOP_CONTROL, Bench, BenchmarkError, Sample
from benchmarks.workloads import WORKLOADS, Workload

Row = Sequence[str]

GROWTH = 10
_MUST_NOT_GROW = ("clean", "aggregate", "sort")


def against_hop(bench: Bench, workloads: Sequence[Workload], runs: int) -> Iterator[Row]:
    """The two take turns, so that both meet the same machine."""
    commands = _commands()
    for command in commands:
        bench.run(WORKLOADS["trivial"], command)
    titles = ["Workload", "What it does", "Rows", "Time", "CPU", "Memory"]
    yield [*titles, "Hop's time", "Hop's CPU", "Hop's memory", "Times faster"] if commands[1:] else titles
    for workload in workloads:
        ours, *hops = _in_turn(bench, workload, runs)
        rows = workload.sources[0].rows_at(bench.scale) if workload.sources else 1
        row = [workload.name, workload.description, f"{rows:,}", *_figures(ours)]
        for hop in hops:
            row += [*_figures(hop), f"{hop.seconds / ours.seconds:.1f}"]
        yield row


def growth(bench: Bench, runs: int) -> Iterator[Row]:
    yield ["Workload", "Time", f"At {GROWTH} times the rows", "Growth", "Memory", "Then", "Growth"]
    with Bench(bench.scale * GROWTH) as larger:
        for name in _MUST_NOT_GROW:
            small, large = (_typical([each.run(WORKLOADS[name]) for _ in range(runs)]) for each in (bench, larger))
            times = [f"{small.seconds:.2f} s", f"{large.seconds:.2f} s", f"{large.seconds / small.seconds:.1f} times"]
            memory = [f"{small.megabytes:.0f} MB", f"{large.megabytes:.0f} MB"]
            yield [name, *times, *memory, f"{large.megabytes / small.megabytes - 1:+.0%}"]


def peak_memory(bench: Bench, workloads: Sequence[Workload], runs: int) -> Iterator[Row]:
    titles = ["Workload", "What it does", "Rows", "Time", "Memory", f"At {GROWTH} times the rows", "Growth"]
    yield [*titles, "Hop's time", "Hop's memory"] if _commands()[1:] else titles
    for workload in workloads:
        small, *hops = _in_turn(bench, workload, runs)
        with Bench(bench.scale * GROWTH) as larger:
            large = _typical([larger.run(workload) for _ in range(runs)])
        row = [workload.name, workload.description, f"{workload.sources[0].rows_at(bench.scale):,}"]
        row += [*_time_and_peak(small), f"{large.megabytes:.0f} MB", f"{large.megabytes / small.megabytes - 1:+.0%}"]
        yield row + [figure for hop in hops for figure in _time_and_peak(hop)]


def _commands() -> list[Sequence[str]]:
    hop_home = os.environ.get("HOP_HOME")
    return [HOP_CONTROL, *([(str(Path(hop_home, "hop-run.sh")),)] if hop_home else [])]


def _in_turn(bench: Bench, workload: Workload, runs: int) -> list[Sample]:
    """Ours, and then Hop's if there is one."""
    turns = [[bench.run(workload, command) for command in _commands()] for _ in range(runs)]
    if len({sample.digest for turn in turns for sample in turn}) > 1:
        raise BenchmarkError(f"The results of {workload.name} differ")
    return [_typical(samples) for samples in zip(*turns, strict=True)]


def _time_and_peak(sample: Sample) -> list[str]:
    return [f"{sample.seconds:.2f} s", f"{sample.megabytes:.0f} MB"]


def _typical(samples: Sequence[Sample]) -> Sample:
    """The median times, and the highest peak."""
    return Sample(
        median(sample.seconds for sample in samples),
        median(sample.cpu_seconds for sample in samples),
        max(sample.megabytes for sample in samples),
        samples[0].digest,
    )


def _figures(sample: Sample) -> list[str]:
    return [f"{sample.seconds:.2f} s", f"{sample.cpu_seconds:.2f} s", f"{sample.megabytes:.0f} MB"]
