"""Draws the timeline's axis, and each row as bars along it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from html import escape
from urllib.parse import urlencode

from django.urls import reverse
from django.utils import timezone
from django.utils.safestring import SafeString

from jobs.models import Status
from jobs.pages.tags import duration
from jobs.timeline import Row, Timeline

# Bars that are nearer than this could not be told apart, and become one.
_NEAR = timedelta(minutes=16)
_QUARTER = timedelta(minutes=15)
_TICK_HOURS = 6
_PLANNED = "planned"
# The last is on top, so that one failure shows among a thousand successes.
_LAYERS = (_PLANNED, Status.COMPLETED, Status.CANCELLED, Status.RUNNING, Status.FAILED)


@dataclass
class _Bar:
    start: datetime
    end: datetime
    job: int | None = None
    count: int = 1


class Drawing:
    def __init__(self, timeline: Timeline) -> None:
        self._timeline, self._zone = timeline, timezone.get_current_timezone()
        self._home, self._jobs = reverse("home"), reverse("job", args=[0]).removesuffix("0/")
        self._ticks = list(self._tick_times())
        lines = [*((tick, "tick") for tick in self._ticks), (timeline.now, "now")]
        self._grid = "".join(
            f'<line class="{kind}" x1="{self._x(time):.2f}%" x2="{self._x(time):.2f}%" y2="100%"/>'
            for time, kind in lines
        )

    def axis(self) -> SafeString:
        labels = (
            f'<text class="{"minor" if tick.hour % 12 else ""}" x="{self._x(tick):.2f}%" y="26">'
            f"{f'{tick:%H:%M}' if tick.hour else f'{tick:%a} {tick.day}'}</text>"
            for tick in self._ticks
        )
        return SafeString(f'<svg><text class="now" x="50%" y="11">Now</text>{"".join(labels)}</svg>')

    def bars(self, row: Row) -> SafeString:
        layers: dict[str, list[_Bar]] = defaultdict(list)
        for run in row.jobs:
            end = run.ended_at or self._timeline.now
            layers[run.status].append(_Bar(run.started_at or end, end, run.id))
        usual = timedelta(seconds=row.usual_seconds or 0)
        layers[_PLANNED] = [_Bar(due, due + usual) for due in row.planned]
        drawn = (self._bar(row, status, bar) for status in _LAYERS for bar in _joined(layers[status]))
        return SafeString(f"<svg>{self._grid}{''.join(drawn)}</svg>")

    def _bar(self, row: Row, status: str, bar: _Bar) -> str:
        left, right = self._x(bar.start), self._x(bar.end)
        start, end = bar.start.astimezone(self._zone), bar.end.astimezone(self._zone)
        when = f"{start:%a %H:%M}" + (f" to {end:%a %H:%M}" if bar.count > 1 else "")
        if status == _PLANNED:
            usual = "" if row.usual_seconds is None else f", usually {duration(row.usual_seconds)}"
            title, link = f"{when}: {bar.count:,} planned{usual}", ""
        elif bar.count > 1:
            title, link = f"{when}: {bar.count:,} {status}", self.history_of(row, status=status)
        else:
            title = f"{when}: job {bar.job}, {status}, {duration((bar.end - bar.start).total_seconds())}"
            link = f"{self._jobs}{bar.job}/"
        # Its outline keeps a short one visible, but one of no width would have none.
        width = max(right - left, 0.01)
        shape = f'<rect class="{status}" x="{left:.2f}%" width="{width:.2f}%"><title>{title}</title></rect>'
        return f'<a href="{escape(link)}" tabindex="-1">{shape}</a>' if link else shape

    def history_of(self, row: Row, **filters: str) -> str:
        own = {"schedule": row.schedule.pk} if row.schedule else {"file": row.file}
        project = {"project": row.project.pk} if row.project and not row.schedule else {}
        return f"{self._home}?{urlencode(own | project | filters)}"

    def _x(self, time: datetime) -> float:
        start, end = self._timeline.start, self._timeline.end
        return 100 * min(max((time - start) / (end - start), 0), 1)

    def _tick_times(self) -> Iterator[datetime]:
        """On the viewer's clocks, which may be changed in between, or be a quarter of an hour off."""
        time = self._timeline.start.replace(minute=0, second=0, microsecond=0) + timedelta(hours=1)
        while time < self._timeline.end:
            local = time.astimezone(self._zone)
            if not (local.hour % _TICK_HOURS or local.minute):
                yield local
            time += _QUARTER


def _joined(bars: list[_Bar]) -> list[_Bar]:
    joined: list[_Bar] = []
    for bar in sorted(bars, key=lambda bar: bar.start):
        if joined and bar.start - joined[-1].end < _NEAR:
            joined[-1].end, joined[-1].count = max(joined[-1].end, bar.end), joined[-1].count + 1
        else:
            joined.append(bar)
    return joined
