from collections.abc import Iterator
from contextlib import ExitStack, closing

from engine.connectors.databases.access import connect
from engine.connectors.databases.settings import METADATA_KEY
from engine.definitions.options import FIELD, options, tag
from engine.errors import HopError
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.transforms.database.table_differences import NO_DETAILS, ComparedTable, Comparison, Difference
from engine.transforms.database.table_use import ANY_TABLE, TableUse
from engine.values.batch import Batch
from engine.values.field import Field, Layout
from engine.values.sizes import batched, row_size
from engine.values.types import HopType, Row, column_of


@options
class TableCompareOptions:
    reference_connection: str = tag(default="", refers_to=METADATA_KEY)
    reference_schema_field: str = tag(default="", offers=FIELD)
    reference_table_field: str = tag(default="", offers=FIELD)
    reference_cte_field: str = tag(default="", offers=FIELD)
    compare_connection: str = tag(default="", refers_to=METADATA_KEY)
    compare_schema_field: str = tag(default="", offers=FIELD)
    compare_table_field: str = tag(default="", offers=FIELD)
    compare_cte_field: str = tag(default="", offers=FIELD)
    key_fields_field: str = tag(default="", offers=FIELD)
    exclude_fields_field: str = tag(default="", offers=FIELD)
    key_description_field: str = tag(default="", offers=FIELD)
    value_reference_field: str = tag(default="", offers=FIELD)
    value_compare_field: str = tag(default="", offers=FIELD)
    nr_errors_field: str = ""
    nr_records_reference_field: str = ""
    nr_records_compare_field: str = ""
    nr_errors_left_join_field: str = ""
    nr_errors_inner_join_field: str = ""
    nr_errors_right_join_field: str = ""

    @property
    def detail_fields(self) -> list[str]:
        return [self.key_description_field, self.value_reference_field, self.value_compare_field]

    @property
    def count_fields(self) -> list[str]:
        return [
            self.nr_errors_field,
            self.nr_records_reference_field,
            self.nr_records_compare_field,
            self.nr_errors_left_join_field,
            self.nr_errors_inner_join_field,
            self.nr_errors_right_join_field,
        ]


class TableCompare(BatchTransform[TableCompareOptions]):
    """Each row names two tables and gets their counts. Each difference is a copy of that row on the error hop."""

    title = "Table compare"
    category = "Flow"
    supports_error_hop = True

    @classmethod
    def describe(cls, options: TableCompareOptions, given: Given) -> Description:
        """Only the rows tell which tables are read."""
        layout = given.input
        for name in options.detail_fields:
            layout = layout.replaced(name, layout[name].but(type=HopType.STRING, read_as=None))
        names = [options.reference_schema_field, options.reference_table_field, options.compare_schema_field]
        names += [options.compare_table_field, options.key_fields_field, options.exclude_fields_field]
        names += [name for name in (options.reference_cte_field, options.compare_cte_field) if name in layout]
        counts = (Field(name, HopType.INTEGER, 9) for name in options.count_fields)
        return Description(layout.plus(*counts), rejected=layout, uses=[layout[name] for name in names])

    def open(self) -> None:
        self._sessions = ExitStack()
        if not all(self.options.count_fields):
            raise HopError("Each of the six counts needs the name of a field")
        self._reference = self._sessions.enter_context(connect(self, self.options.reference_connection))
        self._compare = self._sessions.enter_context(connect(self, self.options.compare_connection))
        for session in (self._reference, self._compare):
            TableUse(self, session).reads(ANY_TABLE)

    def close(self) -> None:
        self._sessions.close()

    def process(self, batch: Batch) -> Batch:
        batch = self._described(batch.settled(), [NO_DETAILS] * len(batch))
        counted = Layout(self.outgoing.fields[len(batch.layout) :])
        for position in range(len(batch)):
            row = batch.slice(position, 1)
            self.emit(row.append(*Batch.from_rows(counted, [self._counts(row)]).pairs()))
        return Batch.nulls(batch.layout.plus(*counted), 0)

    def _counts(self, row: Batch) -> Row:
        def text(name: str) -> str:
            return row.text(name).item() or ""

        def side(schema: str, table: str, cte: str) -> tuple[str, str, str]:
            return self.resolve(text(schema)), text(table), text(cte) if cte in row.layout else ""

        declared = self.options
        reference = side(declared.reference_schema_field, declared.reference_table_field, declared.reference_cte_field)
        compare = side(declared.compare_schema_field, declared.compare_table_field, declared.compare_cte_field)
        comparison = Comparison(
            ComparedTable(self._reference, *reference),
            ComparedTable(self._compare, *compare),
            keys=_names(text(declared.key_fields_field)),
            excluded=_names(text(declared.exclude_fields_field)),
        )
        with closing(comparison.differences()) as differences:
            self._report(row, differences)
        return comparison.counts()

    def _report(self, row: Batch, differences: Iterator[Difference]) -> None:
        for some in batched(differences, lambda each: row.size + row_size(each.details)):
            self.raise_if_stopped()
            if self.has_error_hop or some[0].needs_error_hop:
                copies = self._described(row.take([0] * len(some)), [each.details for each in some])
                self.reject(copies, {position: each.error for position, each in enumerate(some)})

    def _described(self, rows: Batch, details: list[Row]) -> Batch:
        for position, name in enumerate(self.options.detail_fields):
            column = column_of((each[position] for each in details), HopType.STRING)
            rows = rows.replace(name, column, self.outgoing[name])
        return rows


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]
