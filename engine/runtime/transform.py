"""The base classes of transforms. docs/adding-a-transform.md says how to choose between them."""

import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import ClassVar

from engine.errors import BadRows, HopError, MissingField, RowError, TooLarge
from engine.kernels.spill import Spill
from engine.locations import Location
from engine.runtime.description import Description, Given
from engine.runtime.participant import OptionsT, Participant
from engine.runtime.result import ResultFile
from engine.runtime.streams import Inlet, Outlet
from engine.runtime.transform_copy import TransformCopy
from engine.values.batch import Batch
from engine.values.field import Layout, OpenLayout
from engine.values.sizes import BATCH_BYTES, BATCH_ROWS, row_size, rows_per_batch
from engine.values.types import Row, Value

# The longest that finished rows are held back to fill a batch.
FLUSH_SECONDS = 0.05


class Transform(Participant[OptionsT]):
    """One copy of a transform, on a thread of its own. Any exception fails it, and with it the pipeline."""

    # Whether Hop lets it have an error hop.
    supports_error_hop: ClassVar[bool] = False
    # Whether streams of different layouts may meet in it as they are.
    takes_mixed_layouts: ClassVar[bool] = False
    # A source sets it in `open` if it goes on until the pipeline is stopped, so that no transform waits for its end.
    never_ends = False
    # What it changes outside its run, to follow "it", such as "writes to a file". A preview then does not run it.
    side_effect: ClassVar[str | None] = None

    def __init__(self, options: OptionsT, copy: TransformCopy) -> None:
        super().__init__(copy.step.name, options, copy.pipeline, copy.log)
        self.copy = copy
        self.pipeline = copy.pipeline
        self.counters = copy.counters
        copy.id = self.id
        self.variables["Internal.Transform.Name"] = self.name
        self.variables["Internal.Transform.CopyNr"] = str(copy.number)
        self.variables["Internal.Transform.ID"] = self.id
        if copy.partition:
            self.variables["Internal.Transform.Partition.ID"] = copy.partition
            self.variables["Internal.Transform.Partition.Number"] = f"{copy.number:03}"

    @classmethod
    def has_side_effect(cls, options: OptionsT) -> bool:
        """For a type whose `side_effect` depends on its options."""
        return True

    def open(self) -> None:
        """Checks options and takes resources, before any row of the pipeline moves."""

    def run(self) -> None:
        raise NotImplementedError

    def close(self) -> None:
        """Gives back what `open` took. It is called whatever happened, even if `open` failed half way."""

    @property
    def input(self) -> Inlet:
        """The rows of every incoming hop that is not an info stream."""
        return self.copy.input

    @property
    def has_error_hop(self) -> bool:
        return self.copy.error_hop is not None

    def info_stream(self, source: str) -> Inlet:
        """Takes one transform's rows out of `input`, to be read apart. Call it in `open`."""
        return self.copy.split_off_input(source)

    def target_stream(self, target: str) -> Outlet:
        """Takes one hop out of the ordinary output, to be named in `emit`. Call it in `open`."""
        return self.copy.split_off_output(target)

    def description(self, layout: Layout | None = None, infos: Mapping[str, Layout] | None = None) -> Description:
        """What `describe` says for this run's input and info streams. The run takes its layouts from it."""
        streams = {**({} if layout is None else {"": layout}), **(infos or {})}
        return self.describe(self.options, Given(self.name, self.context, self.variables, streams))

    def rejected_layout(self) -> Layout:
        """Of the rows for its error hop, without the error fields."""
        with suppress(HopError):
            rejected = self.description(self.input.layout).rejected
            if rejected is not None and not isinstance(rejected, OpenLayout):
                return rejected
        return self.input.layout

    def emit(self, batch: Batch, to: Outlet | None = None) -> None:
        """An empty batch still tells the next transforms its layout. One that is too large leaves in pieces."""
        for piece in batch.pieces(self.pipeline.exchange.batch_rows):
            self.copy.write(piece, to or self.copy.output)

    def reject(self, batch: Batch, errors: Mapping[int, RowError]) -> None:
        """Sends the rows at these positions of the batch just read down the error hop. Without one, raises."""
        if errors:
            positions = sorted(errors)
            before = max(self.counters.read - len(batch), 0)
            read_at = [before + position + 1 if self.counters.read else 0 for position in positions]
            self.copy.reject(batch.keep(positions), [errors[position] for position in positions], read_at)

    def add_result_file(self, location: Location, comment: str = "") -> None:
        self.pipeline.result_files[location.uri] = ResultFile(location, self.name, self.pipeline.name, comment)

    def spill_in(self, folder: str) -> Spill:
        """In the system's temporary folder if the named one is not there, as in a file drawn on another machine."""
        try:
            path = self.locate(folder).local_path
        except HopError:
            path = None
        return Spill(str(path) if path and path.is_dir() else None)

    def await_copies(self, copies: Sequence[TransformCopy]) -> None:
        """Returns once these have finished."""
        self.pipeline.exchange.await_finish(self.copy.party, [copy.party for copy in copies])


class BatchTransform(Transform[OptionsT]):
    """A function from batch to batch."""

    # False in `finish` if no row came and the input lacks a field that the options name.
    prepared = False
    _piece_rows = BATCH_ROWS
    _incoming: Layout | None = None
    _outgoing: Layout | None = None

    @property
    def outgoing(self) -> Layout:
        """The fields that `describe` gives it for the batch at hand. From `prepare` on."""
        if self._outgoing is None:
            self._outgoing = self.description(self._incoming).output
        return self._outgoing

    def prepare(self, layout: Layout) -> None:
        """Called once, before the first batch."""

    def process(self, batch: Batch) -> Batch | None:
        """Returns the rows to emit. If no row ever comes it gets one empty batch, which passes the layout on.

        To refuse some rows raise BadRows, before emitting or changing anything: it is called again without them.
        Raise TooLarge in the same way where the results would not fit a batch: it is called again with fewer rows.
        """
        raise NotImplementedError

    def growth(self, batch: Batch) -> float:
        """About the most bytes that a row gains, where options can make that a lot. It may come before `prepare`."""
        return 0

    def finish(self) -> None:
        """Called after the last batch, unless the pipeline was stopped."""

    def run(self) -> None:
        for batch in self.input:
            self.feed(batch)
            del batch  # or every idle transform would keep one in memory
        if not self.prepared:
            try:
                self.feed(Batch.nulls(self.input.layout, 0))
            except MissingField:
                self.prepared = False
        self.finish()

    def feed(self, batch: Batch) -> None:
        """Has it processed, in pieces that each make about a batch once they have grown."""
        most_rows = rows_per_batch(self.growth(batch)) if len(batch) > 1 else 1
        while True:
            count = min(most_rows, self._piece_rows, len(batch))
            waiting = len(batch) - count
            # A rejected row is numbered by the rows read, so a piece counts only when its turn comes.
            self.counters.read -= waiting
            try:
                self._feed_piece(batch.slice(0, count) if waiting else batch)
            except TooLarge as large:
                self._piece_rows = max(large.rows_that_fit or count // 4, 1)
                continue
            finally:
                self.counters.read += waiting
            self._piece_rows = min(self._piece_rows * 17 // 16 + 1, BATCH_ROWS)
            if not waiting:
                return
            batch = batch.slice(count)

    def _feed_piece(self, batch: Batch) -> None:
        # It changes when lazily read fields arrive converted, once their stream has met another.
        if batch.layout != self._incoming:
            self._incoming, self._outgoing = batch.layout, None
        if not self.prepared:
            self.prepare(batch.layout)
            self.prepared = True
        errors: dict[int, RowError] = {}
        remaining, positions = batch, None
        while True:
            try:
                output = self.process(remaining) if len(remaining) or not errors else None
                break
            except BadRows as bad:
                if max(bad.errors) >= len(remaining):
                    raise HopError(str(bad)) from None
                positions = positions or list(range(len(batch)))
                errors.update((positions[index], error) for index, error in bad.errors.items())
                # With no error hop, the rows before the first bad one are still processed, as they are in Hop.
                end = len(positions) if self.has_error_hop else min(bad.errors)
                positions = [position for position in positions[:end] if position not in errors]
                remaining = batch.keep(positions)
        if self.has_error_hop:
            self.reject(batch, errors)
        if output is not None:
            self.emit(output)
        if not self.has_error_hop:
            self.reject(batch, errors)


class RowTransform(BatchTransform[OptionsT]):
    """For work that truly goes row by row, such as a call to a server. Its output leaves in batches, on time."""

    def output_layout(self, layout: Layout) -> Layout:
        """Called once, with the input's layout. A plug-in that does not describe itself keeps to that."""
        described = self.description(layout).output
        return layout if isinstance(described, OpenLayout) else described

    def process_row(self, row: Row) -> Iterable[Sequence[Value]]:
        """The rows that this one becomes. Raise RowError to refuse it."""
        raise NotImplementedError

    def prepare(self, layout: Layout) -> None:
        self._layout = self.output_layout(layout)

    def process(self, batch: Batch) -> None:
        done: list[Sequence[Value]] = []
        errors: dict[int, RowError] = {}
        size, due = 0, time.monotonic() + FLUSH_SECONDS

        def flush() -> None:
            nonlocal size, due
            self.emit(Batch.from_rows(self._layout, done))
            self.reject(batch, errors)
            done.clear()
            errors.clear()
            size, due = 0, time.monotonic() + FLUSH_SECONDS

        for position, row in enumerate(batch.rows()):
            try:
                for output in self.process_row(row):
                    done.append(output)
                    size += row_size(output)
                    if len(done) >= BATCH_ROWS or size >= BATCH_BYTES:
                        flush()
            except RowError as error:
                errors[position] = error
            except BadRows as bad:
                # About some other batch, and rows of this one have had their effect: it must not be tried again.
                errors[position] = bad.errors[min(bad.errors)]
            if position in errors or time.monotonic() >= due:
                flush()
        flush()
