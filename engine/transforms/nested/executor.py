"""What the Pipeline executor and the Workflow executor have in common."""

import time
from typing import ClassVar

from engine.definitions.parsing import Definition
from engine.errors import HopError
from engine.runtime.description import Description, Given
from engine.runtime.execution import Call
from engine.runtime.log import as_text
from engine.runtime.result import Result
from engine.runtime.streams import Outlet
from engine.runtime.transform import Transform
from engine.transforms.nested.executor_options import ExecutorOptions
from engine.transforms.nested.row_groups import RowGroups
from engine.values.batch import Batch
from engine.values.field import Field, Layout, OpenLayout
from engine.values.types import column_of


class Executor(Transform[ExecutorOptions]):
    """As in Hop, a run that fails does not fail this pipeline: it is told of in the execution results."""

    kind: ClassVar[str]
    # Where no grouping is set. Zero is all rows.
    default_group_size: ClassVar[int]
    # Whether a run's outcome follows the first row of its group.
    outcome_has_input: ClassVar[bool]

    @classmethod
    def describe(cls, options: ExecutorOptions, given: Given) -> Description:
        """Only the named targets get rows."""
        layout = given.input
        uses = [layout[options.filename_field]] if options.filename_in_field else []
        if not options.group_size.strip() and (group_field := given.resolve(options.group_field)):
            uses.append(layout[group_field])
        uses += cls.passed_fields(options, given)
        child = None if options.filename_in_field else given.called(options.filename)
        returned = cls.rows_returned(child, options, given) if child and child.kind == cls.kind else OpenLayout()
        rows = cls.result_layout(returned, options, given) if options.rows_target else Layout()
        targets = {name: each for name, each in reversed(cls._targets(options, layout, rows)) if name}
        return Description(Layout() if targets else given.presumed(Layout()), targets, uses=uses)

    @classmethod
    def passed_fields(cls, options: ExecutorOptions, given: Given) -> list[Field]:
        """Those that fill parameters."""
        raise NotImplementedError

    @classmethod
    def rows_returned(cls, child: Definition, options: ExecutorOptions, given: Given) -> Layout:
        """The fields of its result when it is handed the input's rows."""
        raise NotImplementedError

    @classmethod
    def result_layout(cls, returned: Layout, options: ExecutorOptions, given: Given) -> Layout:
        """What `result_rows` makes of them."""
        raise NotImplementedError

    @classmethod
    def file_field(cls, options: ExecutorOptions) -> Field:
        return Field(options.file_field)

    @classmethod
    def _targets(cls, options: ExecutorOptions, incoming: Layout, rows: Layout) -> list[tuple[str, Layout]]:
        outcome = (incoming if cls.outcome_has_input else Layout()).plus(*options.outcome_fields.fields)
        return [
            (options.input_target, incoming),
            (options.rows_target, rows),
            (options.outcome_target, outcome),
            (options.files_target, Layout([cls.file_field(options)])),
        ]

    def call_for(self, child: Definition, group: Batch) -> Call:
        raise NotImplementedError

    def result_rows(self, rows: Batch) -> Batch:
        return rows

    def open(self) -> None:
        options = self.options
        if not (options.filename_field if options.filename_in_field else options.filename):
            raise HopError(f"No {self.kind} is named, neither as a file nor in a field")
        self._outcomes = self._target(options.outcome_target)
        self._rows = self._target(options.rows_target)
        self._files = self._target(options.files_target)
        self._inputs = self._target(options.input_target)
        self.groups = self._groups()
        self._loaded: tuple[str, Definition] | None = None

    def run(self) -> None:
        for batch in self.input:
            for group in self.groups.add(batch):
                self._execute(group)
        for group in self.groups.flush():
            self._execute(group)
        self._announce_layouts()

    def _target(self, name: str) -> Outlet | None:
        return self.target_stream(name) if self.copy.leads_to(name) else None

    def _groups(self) -> RowGroups:
        options = self.options
        fields = [options.filename_field] if options.filename_in_field else []
        size = self.number(options.group_size, "The number of rows in a group", blank=-1)
        if size >= 0:
            return RowGroups(size, fields, 0)
        if field := self.resolve(options.group_field):
            return RowGroups(0, [*fields, field], 0)
        milliseconds = self.number(options.group_time, "The time to collect a group", blank=0)
        if milliseconds > 0:
            return RowGroups(0, fields, milliseconds / 1000)
        return RowGroups(self.default_group_size, fields, 0)

    def _definition(self, group: Batch) -> Definition:
        options = self.options
        name = (
            (group.slice(0, 1).text(options.filename_field)[0] or "") if options.filename_in_field else options.filename
        )
        if not self._loaded or self._loaded[0] != name:
            self._loaded = name, self.load(name, self.kind)
        return self._loaded[1]

    def _execute(self, group: Batch) -> None:
        # Group by group, or what follows would act on rows whose turn may never come.
        if self._inputs:
            self.emit(group, self._inputs)
        started = time.monotonic()
        definition = self._definition(group)
        call = self.call_for(definition, group)
        call.run_configuration, call.previous = self.options.run_configuration, Result(rows=[group])
        child = self.nested_once(definition, call, group)
        lines = child.log.keep() if self._outcomes and self.options.outcome_fields.log_text else ()
        result = self.run_within(child, self.options.timeout)
        self.raise_if_stopped()
        if self._rows:
            for rows in result.rows:
                self.emit(self.result_rows(rows), self._rows)
        if self._outcomes:
            milliseconds = round((time.monotonic() - started) * 1000)
            columns = self.options.outcome_fields.columns(result, milliseconds, as_text(lines), child.id)
            first = group.slice(0, 1) if self.outcome_has_input else Batch.nulls(Layout(), 1)
            added = ((field, column_of([value], field.type)) for field, value in columns)
            self.emit(first.append(*added), self._outcomes)
        if self._files:
            layout = Layout([self.file_field(self.options)])
            self.emit(Batch.from_rows(layout, [[uri] for uri in result.files]), self._files)

    def _announce_layouts(self) -> None:
        """Each target has a layout of its own, which it needs even if it got no row."""
        outlets = (self._inputs, self._rows, self._outcomes, self._files)
        targets = self._targets(self.options, self.input.layout, self.options.row_layout)
        for outlet, (_, layout) in zip(outlets, targets, strict=True):
            if outlet:
                outlet.announce(layout)
        # Or a hop with no fields of its own would be told those of the target that got the last row.
        self.emit(Batch.nulls(Layout(), 0))
