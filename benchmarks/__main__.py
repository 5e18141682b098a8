"""Prints the tables of docs/performance.md. Where HOP_HOME is set, Apache Hop runs the same pipelines."""

import argparse
import os
import platform
import re
import sys
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path

import psutil

from benchmarks import service
from benchmarks.bench import Bench, BenchmarkError
from benchmarks.bulky import BULKY
from benchmarks.pipelines import against_hop, growth, peak_memory
from benchmarks.workloads import AWKWARD, COMMON, WORKLOADS

GROUPS = ("common", "awkward", "memory", "bulky", "service", "history", "history-postgresql", "queue")
NAMES = (*GROUPS, *WORKLOADS, *(workload.name for workload in BULKY))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"of {', '.join(NAMES)} (default: all)")
    parser.add_argument("--scale", type=float, default=1, help="times the rows and jobs (default: 1)")
    parser.add_argument("--runs", type=int, default=1, help="of each pipeline, for a median (default: 1)")
    asked = parser.parse_args()
    names = set(asked.names or GROUPS)
    if unknown := names - set(NAMES):
        parser.error(f"there is no benchmark named {', '.join(sorted(unknown))}")
    if asked.scale <= 0 or asked.runs < 1:
        parser.error("--scale and --runs must be above 0")
    print(f"{_machine()} Scale {asked.scale:g}, runs of each pipeline: {asked.runs}.")
    with Bench(asked.scale) as bench:
        for group, workloads in (("common", COMMON), ("awkward", AWKWARD)):
            if chosen := [each for each in workloads if names & {group, each.name}]:
                _print_table(f"{group.title()} workloads", against_hop(bench, chosen, asked.runs))
        if "memory" in names:
            _print_table("Larger inputs", growth(bench, asked.runs))
        if chosen := [each for each in BULKY if names & {"bulky", each.name}]:
            _print_table("Bulky workloads", peak_memory(bench, chosen, asked.runs))
        if "service" in names:
            _print_table("The service", service.jobs(bench))
        if "history" in names:
            _print_table("A long history", service.history(bench))
        if "history-postgresql" in names:
            _print_table("A long history, on PostgreSQL", service.history_on_postgresql(bench))
        if "queue" in names:
            _print_table("A long queue", service.queue(bench))


def _machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (
        f"{len(os.sched_getaffinity(0))} cores ({model[1] if model else platform.machine()}), "
        f"{psutil.virtual_memory().total / 2**30:.0f} GB, Linux, Python {platform.python_version()}, "
        f"Polars {version('polars')}. Load at the start: {os.getloadavg()[0]:.1f}."
    )


def _print_table(title: str, rows: Iterable[Sequence[str]]) -> None:
    """Each row as soon as it is measured. The first holds the columns' titles."""
    print(f"\n### {title}\n")
    for number, row in enumerate(rows):
        print(f"| {' | '.join(row)} |", flush=True)
        if not number:
            print("|---" * len(row) + "|")


if __name__ == "__main__":
    try:
        main()
    except BenchmarkError as error:
        sys.exit(str(error))
