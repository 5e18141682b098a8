"""The runtime's side of one running copy of a transform: its queues, counters, listeners and status."""

import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from engine.definitions.pipeline import TransformStep
from engine.errors import HopError, RowError
from engine.kernels.threads import Thread, is_at_work
from engine.runtime.custom_logging import RowLog, own_level
from engine.runtime.error_hop import ErrorHop
from engine.runtime.log import LogLevel, LogLine
from engine.runtime.queues import Queue
from engine.runtime.result import Counters
from engine.runtime.sniffing import describe_fields
from engine.runtime.streams import Inlet, Outlet, Route
from engine.runtime.timing import Times, with_inner
from engine.values.batch import Batch
from engine.values.field import Layout

if TYPE_CHECKING:
    from engine.runtime.pipeline import PipelineRun

BatchListener = Callable[[Batch], object]

# Beyond this many, a copy's rejected rows are logged at the Detailed level only. The error hop has them all.
MAX_LOGGED_REJECTIONS = 1000


def same_partitions(source: TransformStep, target: TransformStep) -> bool:
    """Hop goes by the schema alone: under one schema rows stay in their lane, whichever field the target names."""
    sides = (source.partitioning, target.partitioning)
    return all(side.active for side in sides) and len({side.schema.lower() for side in sides}) == 1


class TransformCopy:
    def __init__(self, pipeline: "PipelineRun", step: TransformStep, number: int, partition: str = "") -> None:
        self.pipeline, self.step, self.number, self.partition = pipeline, step, number, partition
        self.id = ""
        level = own_level(pipeline.definition, step.name, pipeline.variables)
        self.log = pipeline.log.child(f"{step.name}.{number}", level)
        self._row_log = RowLog(pipeline.definition, step.name, self.log)
        self.party = pipeline.exchange.party()
        self.counters = Counters()
        self.errors = 0
        # Those of the rows read that came from info streams.
        self._info_rows = 0
        # Hop Server reports it, for the transforms that count it.
        self.bytes_written: int | None = None
        self.status = "Initializing"
        self.thread: Thread | None = None
        self.started_at: float | None = None
        self.ended_at: float | None = None
        # Those of the pipeline that its rows stream through, such as a mapping's.
        self.inner_copies: Sequence[TransformCopy] = ()
        # By the sending transform's name in lower case.
        self.incoming: dict[str, list[Queue]] = {}
        self.routes: list[Route] = []
        self.error_hop: ErrorHop | None = None
        # The line that first logged each of the errors, for an Abort behind the error hop to point to.
        self.rejections: dict[str, LogLine] = {}
        # Called on this copy's thread with each batch that it reads, writes or rejects.
        self.read_listeners: list[BatchListener] = []
        self.write_listeners: list[BatchListener] = []
        self.error_listeners: list[BatchListener] = []
        self.input_layout: Layout | None = None
        self.output_layout: Layout | None = None

    def connect(self, *, mixed_layouts: bool) -> None:
        """Called once every queue is in place."""
        error_target = self.error_hop.target.lower() if self.error_hop else None
        self._error_outlet = self.outlet([route for route in self.routes if route.target.lower() == error_target])
        self._ordinary_routes = [route for route in self.routes if route.target.lower() != error_target]
        self.output = self.outlet(self._ordinary_routes, distribute=self.step.distribute)
        queues = [queue for each in self.incoming.values() for queue in each]
        self.input = self._inlet(queues, self._count_read, mixed_layouts)

    def split_off_input(self, source: str) -> Inlet:
        queues = self.incoming.get(source.lower())
        if not queues:
            raise HopError(f"No enabled hop leads here from transform '{source}'")
        self._check_partitions(self.pipeline.copies_of(source)[0].step)
        for queue in queues:
            if queue in self.input.queues:
                self.input.queues.remove(queue)
        return self._inlet(queues, self._count_info, False)

    def split_off_output(self, target: str) -> Outlet:
        routes = [route for route in self.routes if route.target.lower() == target.lower()]
        if not routes:
            raise HopError(f"No enabled hop leads from here to transform '{target}'")
        self._ordinary_routes = [route for route in self._ordinary_routes if route not in routes]
        self.output = self.outlet(self._ordinary_routes, distribute=self.step.distribute)
        # As in Hop, the target's first copy gets every row, and gets it once.
        return self.outlet([route if route.partitioning else Route(target, route.queues[:1]) for route in routes])

    def leads_to(self, target: str) -> bool:
        return any(route.target.lower() == target.lower() for route in self.routes)

    def outlet(self, routes: Sequence[Route], *, distribute: bool = True) -> Outlet:
        return Outlet(self.pipeline.exchange, routes, distribute=distribute)

    def write(self, batch: Batch, outlet: Outlet) -> None:
        self.pipeline.exchange.checkpoint(self.party)
        self.output_layout = batch.layout
        if len(batch):
            for listener in tuple(self.write_listeners):
                listener(batch)
            if self.log.shows(LogLevel.ROWLEVEL):
                self._row_log.show(batch)
        # Counted only after the wait, since several threads may emit for one copy.
        sent = outlet.send(batch)
        before = self.counters.written
        self.counters.written += sent
        if (every := self.pipeline.feedback_rows) and before // every < self.counters.written // every:
            self.log.basic(f"Linenr {self.counters.written}")

    def reject(self, rows: Batch, errors: Sequence[RowError], read_at: Sequence[int]) -> None:
        if not self.error_hop:
            number = read_at[0] - self._info_rows
            raise HopError(f"Row {number}: {errors[0]}") if number > 0 else errors[0]
        breach = self.error_hop.first_breach(self.counters, read_at)
        if breach:
            rows, errors = rows.slice(0, breach[0] + 1), errors[: breach[0] + 1]
        self._log_rejections(errors)
        for piece in self.error_hop.annotate(rows, errors).pieces(self.pipeline.exchange.batch_rows):
            for listener in tuple(self.error_listeners):
                listener(piece)
            self._error_outlet.send(piece)
            self.counters.rejected += len(piece)
        if breach:
            raise breach[1]

    def announce_layouts(self, rejected_layout: Callable[[], Layout]) -> None:
        """Tells the hops that got no row what their rows would have been like."""
        rejected = self.error_hop.annotate(Batch.nulls(rejected_layout(), 0), []).layout if self.error_hop else None
        for route in self.routes:
            is_error_route = self.error_hop and route.target.lower() == self.error_hop.target.lower()
            for queue in route.queues:
                queue.layout = queue.layout or (rejected if is_error_route else self.output_layout)

    @property
    def is_held(self) -> bool:
        return self.status == "Running" and self.pipeline.is_paused and not (self.thread and is_at_work(self.thread))

    @property
    def has_read_all(self) -> bool:
        return all(queue.closed and not queue.entries for queues in self.incoming.values() for queue in queues)

    @property
    def times(self) -> Times:
        own = self.party.stopwatch.times
        if not self.inner_copies:
            return own
        inner = {copy: copy.times for copy in self.inner_copies}
        return with_inner(own, inner.values(), [times for copy, times in inner.items() if copy.party.borrowed])

    def snapshot(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "name": self.step.name,
            "copy": self.number,
            "status": "Paused" if self.is_held else self.status,
            **self.counters.as_dict(),
            "errors": self.errors,
            "bytes_written": self.bytes_written,
            "seconds": (self.ended_at or time.time()) - self.started_at if self.started_at else 0.0,
            "time": self.times._asdict(),
            "input_buffer": sum(queue.rows for queues in self.incoming.values() for queue in queues),
            "output_buffer": sum(queue.rows for route in self.routes for queue in route.queues),
            "fields": describe_fields(self.output_layout or self.input_layout or Layout()),
        }

    def _check_partitions(self, source: TransformStep) -> None:
        """Otherwise a copy would see only some of the rows that it needs. Workflows look for Hop's words in the log."""
        if self.step.partitioning.active and not same_partitions(source, self.step):
            raise HopError(
                "When reading from info transforms and running partitioned "
                "the source transform needs to be partitioned in the same way"
            )
        if source.partitioning.active and not self.step.partitioning.active:
            raise HopError(
                f"The info transform to read data from called [{source.name}] is partitioned when transform "
                f"[{self.step.name}] isn't.  Make sure both are partitioned or neither."
            )

    def _inlet(self, queues: Sequence[Queue], on_read: Callable[[Batch], None], mixed_layouts: bool) -> Inlet:
        exchange, safe_mode = self.pipeline.exchange, self.pipeline.engine.safe_mode
        return Inlet(exchange, self.party, queues, on_read, mixed_layouts=mixed_layouts, safe_mode=safe_mode)

    def _count_info(self, batch: Batch) -> None:
        self._info_rows += len(batch)
        self._count_read(batch)

    def _count_read(self, batch: Batch) -> None:
        self.counters.read += len(batch)
        self.input_layout = batch.layout
        for listener in tuple(self.read_listeners):
            listener(batch)

    def _log_rejections(self, errors: Sequence[RowError]) -> None:
        room = len(errors) if self.log.shows(LogLevel.DETAILED) else MAX_LOGGED_REJECTIONS - self.counters.rejected
        for error in errors[: max(room, 0)]:
            line = self.log.error(str(error))
            if len(self.rejections) < MAX_LOGGED_REJECTIONS:
                self.rejections.setdefault(line.message, line)
        if 0 <= room < len(errors):
            self.log.basic("Further rejected rows go down the error hop without a line in this log")
