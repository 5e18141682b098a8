from collections.abc import Sequence
from enum import Enum

from engine.connectors.databases.procedures import Argument, procedure_call
from engine.connectors.databases.settings import ConnectionOptions
from engine.definitions.options import options, tag
from engine.runtime.transform import RowTransform
from engine.transforms.database.connected import ONLY_AT_THE_END, Committing
from engine.transforms.database.table_use import ANY_TABLE
from engine.values.batch import Batch
from engine.values.convert import convert_value
from engine.values.field import Field, Layout
from engine.values.types import HopType, Row, Value


class Direction(Enum):
    IN = "IN"
    OUT = "OUT"
    INOUT = "INOUT"


@options
class ProcedureArgument:
    name: str = ""
    direction: Direction = Direction.IN
    type: HopType = HopType.STRING


@options
class CallProcedureOptions(ConnectionOptions):
    procedure: str = ""
    arguments: list[ProcedureArgument] = tag("lookup/arg", factory=list)
    result_field: str = tag("result/name", default="")
    result_type: HopType = tag("result/type", default=HopType.STRING)
    auto_commit: bool = False


class CallProcedure(Committing[CallProcedureOptions], RowTransform[CallProcedureOptions]):
    title = "Call DB procedure"
    error_code = "DBP001"

    def open(self) -> None:
        super().open()
        self.commit_every(1 if self.options.auto_commit else ONLY_AT_THE_END)
        self.use.reads(ANY_TABLE)
        self.use.writes(ANY_TABLE)

    def run(self) -> None:
        if self.copy.incoming:
            super().run()
            return
        self.counters.read += 1
        self.prepare(Layout())
        self.process(Batch.nulls(Layout(), 1))
        self.finish()

    def output_layout(self, layout: Layout) -> Layout:
        declared = self.options
        added = [Field(declared.result_field, declared.result_type)] if declared.result_field else []
        # Where in the row each value that goes in comes from, and where each one that comes back goes.
        self._sources: list[int] = []
        self._targets = [len(layout)] * len(added)
        arguments = []
        for each in declared.arguments:
            if each.direction is Direction.OUT:
                self._targets.append(len(layout) + len(added))
                added.append(Field(each.name, each.type))
                arguments.append(Argument(added[-1], goes_in=False, comes_out=True))
                continue
            self._sources.append(layout.position(each.name))
            arguments.append(Argument(layout[each.name], goes_in=True, comes_out=each.direction is Direction.INOUT))
            if each.direction is Direction.INOUT:
                self._targets.append(self._sources[-1])
        name = self.resolve(declared.procedure)
        result = declared.result_type if declared.result_field else None
        self._call = procedure_call(self.session, name, arguments, result)
        self._output = layout.plus(*added)
        return self._output

    def process_row(self, row: Row) -> list[Sequence[Value]]:
        output = [*row, *[None] * (len(self._output) - len(row))]
        with self.writing(), self.for_one_row():
            returned = self._call.run([row[position] for position in self._sources])
            for target, (value, field) in zip(self._targets, returned, strict=False):
                output[target] = convert_value(value, field, self._output[target].type)
        return [output]
