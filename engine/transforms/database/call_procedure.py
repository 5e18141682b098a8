from collections.abc import Sequence
from enum import Enum

from engine.connectors.databases.procedures import Argument, procedure_call
from engine.connectors.databases.settings import ConnectionOptions
from engine.definitions.options import FIELD, options, tag
from engine.runtime.description import Description, Given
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
    name: str = tag(default="", offers=FIELD)
    direction: Direction = Direction.IN
    type: HopType = HopType.STRING


@options
class CallProcedureOptions(ConnectionOptions):
    procedure: str = tag(default="", label="Procedure name")
    arguments: list[ProcedureArgument] = tag("lookup/arg", factory=list, label="Parameters")
    result_field: str = tag("result/name", default="", label="Result name")
    result_type: HopType = tag("result/type", default=HopType.STRING)
    auto_commit: bool = False


class CallProcedure(Committing[CallProcedureOptions], RowTransform[CallProcedureOptions]):
    title = "Call DB procedure"
    category = "Utility"
    side_effect = "calls a database procedure"
    error_code = "DBP001"

    @classmethod
    def describe(cls, options: CallProcedureOptions, given: Given) -> Description:
        layout = given.input
        sent = [layout[each.name] for each in options.arguments if each.direction is not Direction.OUT]
        added = [Field(options.result_field, options.result_type)] if options.result_field else []
        for each in options.arguments:
            if each.direction is Direction.OUT:
                added.append(Field(each.name, each.type))
            elif each.direction is Direction.INOUT:
                layout = layout.replaced(each.name, layout[each.name].made_from(*sent))
        return Description(layout.plus(*(field.made_from(*sent) for field in added)), uses=sent)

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

    def prepare(self, layout: Layout) -> None:
        super().prepare(layout)
        declared, self._output = self.options, self.description(layout).output
        added = iter(range(len(layout), len(self._output)))
        # Where in the row each value that goes in comes from, and where each one that comes back goes.
        self._sources: list[int] = []
        self._targets = [next(added)] if declared.result_field else []
        arguments = []
        for each in declared.arguments:
            if each.direction is Direction.OUT:
                self._targets.append(next(added))
                arguments.append(Argument(self._output[self._targets[-1]], goes_in=False, comes_out=True))
                continue
            self._sources.append(layout.position(each.name))
            arguments.append(Argument(layout[each.name], goes_in=True, comes_out=each.direction is Direction.INOUT))
            if each.direction is Direction.INOUT:
                self._targets.append(self._sources[-1])
        name = self.resolve(declared.procedure)
        result = declared.result_type if declared.result_field else None
        self._call = procedure_call(self.session, name, arguments, result)

    def process_row(self, row: Row) -> list[Sequence[Value]]:
        output = [*row, *[None] * (len(self._output) - len(row))]
        with self.writing(), self.for_one_row():
            returned = self._call.run([row[position] for position in self._sources])
            for target, (value, field) in zip(self._targets, returned, strict=False):
                output[target] = convert_value(value, field, self._output[target].type)
        return [output]
