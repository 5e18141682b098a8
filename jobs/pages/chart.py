"""Turns a pipeline's performance samples into lines of rows per second, on a canvas of 100 by 100."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

# As many as the style sheet has colours for.
_LINES = 8


@dataclass(frozen=True)
class Chart:
    # Each transform's name and the points of its line.
    lines: list[tuple[str, str]]
    top: float
    seconds: float


def chart_of(samples: list[dict[str, Any]], only: str = "") -> Chart | None:
    """Of the busiest transforms, or `only` one. None until there are two samples."""
    spans = [(earlier, later) for earlier, later in pairwise(samples) if later["time"] > earlier["time"]]
    if not spans:
        return None
    totals = samples[-1]["rows"]
    names = [only] if only in totals else sorted(totals, key=totals.get, reverse=True)[:_LINES]
    rates = {name: [_rate(name, *span) for span in spans] for name in totals if name in names}
    top = max([1, *(max(line) for line in rates.values())])
    start, seconds = samples[0]["time"], samples[-1]["time"] - samples[0]["time"]
    across = [100 * (later["time"] - start) / seconds for _, later in spans]
    lines = []
    for name, line in rates.items():
        points = [(0, line[0]), *zip(across, line, strict=True)]
        lines.append((name, " ".join(f"{x:.1f},{100 - 100 * rate / top:.1f}" for x, rate in points)))
    return Chart(lines, top, seconds)


def _rate(name: str, earlier: dict[str, Any], later: dict[str, Any]) -> float:
    return (later["rows"].get(name, 0) - earlier["rows"].get(name, 0)) / (later["time"] - earlier["time"])
