"""Gathers the rows that a preview shows, and ends it once there are enough."""

import threading
from typing import Any

from engine.errors import HopError
from engine.kernels.condition import Condition, Constant, Function
from engine.masking import Mask
from engine.runtime.pipeline import PipelineRun
from engine.runtime.result import Result
from engine.runtime.sniffing import Sniffer, describe_fields, rows_as_text
from engine.runtime.unit_tests.data_set_writing import csv_header, csv_rows, described_field, exact_layout
from engine.values.batch import Batch
from engine.values.field import Layout
from engine.values.types import HopType
from jobs import limits
from jobs.process.storable import storable

_COMPARING_TEXT = (
    *(Function.CONTAINS, Function.STARTS_WITH, Function.ENDS_WITH),
    *(Function.LIKE, Function.REGEXP, Function.IN_LIST),
)


class PreviewedRows:
    """The first `rows` that the `step` writes. With `until`, the last ones up to the first for which that holds."""

    def __init__(self, run: PipelineRun, wanted: dict[str, Any], mask: Mask) -> None:
        self._run, self._mask = run, mask
        self._limit, self._until = wanted["rows"], wanted.get("until")
        self._copies = run.copies_of(wanted["step"])
        self._kept, self._lock = Sniffer(self._limit), threading.Lock()
        self._passed = self._told = 0
        self._has_enough = False
        self._failure: HopError | None = None
        for copy in self._copies:
            copy.write_listeners.append(self._take)
        run.finishers.append(self._fail)

    def news(self) -> dict[str, Any] | None:
        """None if nothing has changed. jobs.models.Handback keeps it."""
        has_ended = self._run.result is not None
        with self._lock:
            if self._passed == self._told and not has_ended:
                return None
            self._told = self._passed
            rows = self._kept.latest()
        if rows is None:
            rows = Batch.nulls(self._copies[0].output_layout or Layout(), 0)
        shown = rows.slice(max(len(rows) - limits.SNIFFED_ROWS, 0) if self._until else 0, limits.SNIFFED_ROWS)
        assert self._run.context.preview
        news = {
            "fields": [each | {"name": self._mask(each["name"])} for each in describe_fields(rows.layout)],
            "rows": [
                [text and self._mask(text)[: limits.SNIFFED_CHARACTERS] for text in row] for row in rows_as_text(shown)
            ],
            "first": self._told - len(shown) + 1 if self._until else 1,
            "kept": len(rows),
            "passed": self._told,
            "has_enough": self._has_enough,
            "left_out": dict(self._run.context.preview.left_out),
        }
        return storable(news) | ({"data_set": self._as_data_set(rows)} if has_ended and rows.layout else {})

    def _take(self, batch: Batch) -> None:
        with self._lock:
            if self._has_enough or self._failure:
                return
            try:
                end = self._end_in(batch)
            except HopError as error:
                # Raised here, it would pass for the transform's own, and might go down its error hop.
                self._failure, end = HopError(f"The condition cannot be tested: {error}"), 0
            taken = batch.slice(0, end)
            self._kept(taken)
            self._passed += len(taken)
            self._has_enough = end is not None and not self._failure
        if end is not None:
            self._run.end_early()

    def _end_in(self, batch: Batch) -> int | None:
        """How many of its rows are wanted, if those are the last."""
        if not self._until:
            # Only a row too many shows that these are not all.
            return self._limit - self._passed if self._passed + len(batch) > self._limit else None
        found = self._condition(batch.layout).holds(batch).arg_true()
        return found[0] + 1 if len(found) else None

    def _condition(self, layout: Layout) -> Condition:
        """The value is typed as the preview shows the field."""
        assert self._until
        field, function = layout[self._until["field"]], Function(self._until["function"])
        kind, mask = (HopType.STRING, "") if function in _COMPARING_TEXT else (field.type, field.mask or "")
        value = Constant(type=kind, text=self._until["value"], mask=mask)
        return Condition(left=field.name, function_code=function.value, constant=value)

    def _fail(self, _: Result) -> None:
        if self._failure:
            raise self._failure

    def _as_data_set(self, rows: Batch) -> dict[str, Any]:
        """Its `fields`, its `csv` and the `header` of that, or the `obstacle`."""
        try:
            if len({name.lower() for name in rows.layout.names}) < len(rows.layout):
                raise HopError("two fields have the same name")
            layout = exact_layout(rows)
            content = csv_header(layout) + csv_rows(rows, layout)
            if len(content) > limits.DRAFT_BYTES:
                raise HopError(f"they take more than {limits.DRAFT_BYTES // 2**20} MB")
            text = content.decode()
            if any(secret in text for secret in self._mask.spellings):
                raise HopError("they hold one of the project's secrets")
        except HopError as error:
            return {"obstacle": storable(self._mask(f"These rows cannot become a data set: {error}"))}
        return {"fields": list(map(described_field, layout)), "csv": text, "header": csv_header(layout).decode()}
