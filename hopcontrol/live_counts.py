"""A table of row counts that stays below the log in a terminal."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.live import Live
from rich.table import Table
from rich.text import Text

from engine.runtime.execution import Execution
from engine.runtime.log import Listener, LogLevel, LogLine

_COUNTERS = ("input", "read", "written", "output", "rejected")


@contextmanager
def live_counts(execution: Execution) -> Iterator[Listener]:
    """Yields the listener that prints log lines above the table."""
    console = Console()

    def show(line: LogLine) -> None:
        console.print(Text(str(line), style="red" if line.level is LogLevel.ERROR else ""), soft_wrap=True)

    with Live(console=console, get_renderable=lambda: _table(execution), refresh_per_second=5):
        yield show


def _table(execution: Execution) -> Table | Text:
    table = Table("Transform", "Status", box=None)
    for heading in (*_COUNTERS, "rows/s"):
        table.add_column(heading.capitalize(), justify="right")
    for running in execution.running():
        for copy in running.snapshot().get("transforms", ()):
            counts = [copy[name] for name in _COUNTERS]
            speed = round(max(counts) / copy["seconds"]) if copy["seconds"] else 0
            table.add_row(Text(f"{copy['name']}.{copy['copy']}"), copy["status"], *(f"{n:,}" for n in (*counts, speed)))
    return table if table.rows else Text()
