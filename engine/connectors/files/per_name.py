"""The base class of transforms that do something for each file name that they are given."""

import time
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import ClassVar

from engine.errors import HopError, RowError, describe
from engine.runtime.description import Description, Given
from engine.runtime.participant import OptionsT
from engine.runtime.transform import FLUSH_SECONDS, Transform
from engine.values.batch import Batch
from engine.values.field import Field, Layout
from engine.values.sizes import BATCH_BYTES, BATCH_ROWS, row_size
from engine.values.types import Value

Values = Sequence[Value]


class PerNameTransform(Transform[OptionsT]):
    """Each input row becomes any number of rows, with fields added. A row that fails goes down the error hop."""

    supports_error_hop = True
    error_code: ClassVar[str] = ""
    # The most rows to emit, if it is positive.
    limit = 0
    # The rows made so far.
    row_count = 0

    @classmethod
    def name_fields(cls, options: OptionsT, given: Given) -> Sequence[str] | None:
        """The input fields whose text `rows_for` takes: the file name, then any others, which may be unset.

        None if the files are listed in the options. `rows_for` is then called once, without texts.
        """
        raise NotImplementedError

    @classmethod
    def added_fields(cls, options: OptionsT, given: Given) -> Sequence[Field]:
        """Neither this nor `name_fields` can see the input's fields, only whether there are `given.inputs`."""
        return ()

    @classmethod
    def describe(cls, options: OptionsT, given: Given) -> Description:
        """A type whose options name files adds its `reads` and `writes` to this."""
        names = cls.name_fields(options, given)
        layout = Layout() if names is None else given.input
        uses = [layout[name] for name in _checked(names or ()) if name]
        added = (field.made_from(field, *uses) for field in cls.added_fields(options, given))
        return Description(layout.plus(*added), rejected=layout, uses=uses)

    def rows_for(self, texts: Sequence[str]) -> Iterable[Values]:
        """The added values of each row that an input row becomes."""
        raise NotImplementedError

    def run(self) -> None:
        given = Given(self.name, self.context, self.variables, {"": Layout()} if self.input.queues else {})
        self._added = Layout(self.added_fields(self.options, given))
        names = self.name_fields(self.options, given)
        if names is None:
            self._expand(Batch.nulls(Layout(), 1), [()])
            return
        for batch in self.input:
            _checked(names)
            columns = [batch.text(name).fill_null("").to_list() if name else [""] * len(batch) for name in names]
            self._expand(batch, zip(*columns, strict=True) if names else [()] * len(batch))
            if 0 < self.limit <= self.row_count:
                return
        self._emit(Batch.nulls(self.input.layout, 0), [])

    def _expand(self, batch: Batch, arguments: Iterable[Sequence[str]]) -> None:
        made: list[tuple[int, Values]] = []
        size, due = 0, time.monotonic() + FLUSH_SECONDS
        for position, texts in enumerate(arguments):
            self.raise_if_stopped()
            if 0 < self.limit <= self.row_count:
                break
            try:
                for values in islice(self.rows_for(texts), self.limit - self.row_count if self.limit > 0 else None):
                    made.append((position, values))
                    self.row_count += 1
                    size += row_size(values)
                    if len(made) >= BATCH_ROWS or size >= BATCH_BYTES or time.monotonic() >= due:
                        self._emit(batch, made)
                        size, due = 0, time.monotonic() + FLUSH_SECONDS
            except (HopError, OSError) as error:
                self._emit(batch, made)
                self.reject(batch, {position: RowError(describe(error), code=self.error_code)})
        self._emit(batch, made)

    def _emit(self, batch: Batch, made: list[tuple[int, Values]]) -> None:
        """Empties `made`."""
        positions, added = [position for position, _ in made], [values for _, values in made]
        made.clear()
        rows = Batch.from_rows(self._added, added)
        self.emit(batch.take(positions).append(*rows.pairs()) if batch.layout else rows)


def _checked(names: Sequence[str]) -> Sequence[str]:
    if names and not names[0]:
        raise HopError("The field that holds the file name is not set")
    return names
