from decimal import Decimal
from typing import Any

import polars as pl

from engine.connectors.files.document_options import Operation
from engine.definitions.options import FIELD, options, tag
from engine.errors import HopError, RowError
from engine.formats.json.escapes import escaped_for
from engine.formats.json.parsing import parse_json
from engine.kernels.neighbours import Neighbours
from engine.kernels.ordering import Ordering
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.transforms.json.output_files import JsonFile, JsonFiles
from engine.values.batch import Batch
from engine.values.field import Field, Layout
from engine.values.json_text import JACKSON
from engine.values.text import utf16_length
from engine.values.types import HopType, Row, Value

Item = dict[str, Any]


@options
class Member:
    name: str = tag("name", "key_field_name", default="", label="Field name", offers=FIELD)
    element: str = tag("element", "key_field_element", default="", label="Element name")
    is_json: bool = tag("json_fragment", default=False, label="JSON fragment")
    merged: bool = tag("is_without_enclosing", default=False, label="Remove element name")
    omit_null: bool = tag("remove_if_blank", default=False, label="Remove if blank")


@options
class EnhancedJsonOptions:
    operation: Operation = tag("operation_type", default=Operation.FILE)
    value_field: str = tag("outputValue", default="outputValue", label="Output value")
    size_field: str = tag("json_size_field", "additional_fields/json_size_field", default="", label="JSON size field")
    block_name: str = tag("jsonBloc", default="", label="JSON block name")
    pretty: bool = tag("json_prittified", default=False, label="Pretty print JSON")
    always_array: bool = tag("use_arrays_with_single_instance", default=False, label="Force arrays in JSON")
    one_item_per_group: bool = tag("use_single_item_per_group", default=False, label="Force single grouped item")
    rows_per_file: int = tag("file/split_output_after", default=0, label="Split JSON after n records")
    fields: list[Member] = tag("fields/field", factory=list)
    keys: list[Member] = tag("key_fields/key_field", factory=list, label="Group key")
    file: JsonFile = tag(".", factory=JsonFile, label="Output file", new=JsonFile(extension="json"))

    shown_first = ("operation", "file.name", "file.extension", "value_field", "block_name", "keys", "fields")

    @property
    def writes_groups(self) -> bool:
        """Whether a file's items are the groups with their keys, and not the rows."""
        return bool(self.keys) and self.rows_per_file <= 0


class EnhancedJsonOutput(BatchTransform[EnhancedJsonOptions]):
    """Makes one document of each run of rows with equal keys."""

    title = "Enhanced JSON output"
    category = "Output"
    side_effect = "writes to a file"
    _files: JsonFiles | None = None

    @classmethod
    def has_side_effect(cls, options: EnhancedJsonOptions) -> bool:
        return options.operation is not Operation.VALUE

    @classmethod
    def describe(cls, options: EnhancedJsonOptions, given: Given) -> Description:
        layout = given.input

        def by_element(members: list[Member]) -> dict[str, Field]:
            return {given.text(each.element) or each.name: layout[each.name] for each in members}

        keys, members = [layout[each.name] for each in options.keys], [layout[each.name] for each in options.fields]
        document = Field(options.value_field).made_from(*members)
        size = [Field(options.size_field, HopType.INTEGER).made_from(document)] if options.size_field else []
        writes = []
        if options.operation is not Operation.VALUE:
            columns = by_element(options.keys if options.writes_groups else []) | by_element(options.fields)
            writes = options.file.writes(given, columns, numbered=options.rows_per_file > 0)
        return Description(Layout([*keys, document, *size]), uses=keys, writes=writes)

    def open(self) -> None:
        options = self.options
        if not self.resolve(options.value_field):
            raise HopError("The output field has no name")
        self._block_name = self.resolve(options.block_name)
        self._members = [(self.resolve(each.element) or each.name, each) for each in options.fields]
        self._key_names = [each.name for each in options.keys]
        if options.operation is not Operation.VALUE:
            self._files = JsonFiles(self, options.file, numbered=options.rows_per_file > 0)
        self._group: list[Item] = []
        # The file's latest item, which may still grow, and how many it has with that one.
        self._latest: Item = {}
        self._items_in_file = 0
        self._around_items = self._text(self._content([{}, {}])).rsplit(self._text({}), 2)
        self._done: list[Row] = []

    def prepare(self, layout: Layout) -> None:
        # Without keys, all rows are one group. They are held only if somebody takes the field that they become.
        is_read = self.copy.routes or self.copy.write_listeners
        self._holds_group = bool(self._key_names or is_read or self.options.operation is not Operation.FILE)
        self._neighbours = Neighbours(Ordering.of(layout, self._key_names))
        self._layout = Layout(self.outgoing.fields[: len(self._key_names) + 1])

    def process(self, batch: Batch) -> Batch:
        rows = _json_rows(batch, [member.name for _, member in self._members])
        keys = zip(batch.select(self._key_names).rows(), _json_rows(batch, self._key_names), strict=True)
        for position, (starts, values, key) in enumerate(zip(self._neighbours.starts(batch), rows, keys, strict=True)):
            if starts:
                self._end_group()
                self._key, self._json_key = key
            if not (self.options.one_item_per_group and self._group):
                self._start_item()
            try:
                self._fill(self._group[-1], values)
            except HopError as error:
                self.emit(self._output())
                self.reject(batch, {position: RowError(str(error))})
        return self._output()

    def finish(self) -> None:
        if not self._group:
            return
        self._end_group()
        self.emit(self._output())
        if self._items_in_file:
            self._end_file()

    def close(self) -> None:
        if self._files:
            self._files.close()

    def _start_item(self) -> None:
        if not self._holds_group:
            self._group.clear()
        self._group.append({})
        if self._files and not self.options.writes_groups:
            if 0 < self.options.rows_per_file <= self._items_in_file:
                self._end_file()
            self._add_to_file(self._group[-1])

    def _fill(self, item: Item, values: Row) -> None:
        for (name, member), value in zip(self._members, values, strict=True):
            collects = self.options.one_item_per_group and member.name not in self._key_names
            if collects:
                item.setdefault(name, [])
            if member.is_json and isinstance(value, str):
                value = _fragment(value, member.name)
                if member.merged and value is not None:
                    if not isinstance(value, dict):
                        raise HopError(f"Field '{member.name}' is merged into the item, so it must hold a JSON object")
                    item.update(value)
                    continue
            elif value is None and (collects or member.omit_null or member.is_json):
                continue
            if collects:
                item[name].append(self._as_in_block(value))
            else:
                item[name] = self._as_in_block(value)

    def _as_in_block(self, value: Value) -> Value:
        """In a named block Hop writes a BigNumber as a double. So do we, unless that loses digits."""
        if self._block_name and isinstance(value, Decimal) and value.as_tuple().exponent:
            return float(value) if Decimal(repr(float(value))) == value else value
        return value

    def _end_group(self) -> None:
        if not (self._group and self._holds_group):
            return
        content = self._content(self._group)
        self._done.append((*self._key, escaped_for(self._text(content))))
        if self._files and self.options.writes_groups:
            names = [self.resolve(each.element) or each.name for each in self.options.keys]
            self._add_to_file({**dict(zip(names, self._json_key, strict=True)), self.options.value_field: content})
        self._group = []

    def _add_to_file(self, item: Item) -> None:
        if self._items_in_file:
            self._write_latest()
        self._latest = item
        self._items_in_file += 1

    def _write_latest(self) -> None:
        assert self._files
        opening, separator, _ = self._around_items
        indent = ("  " if self._block_name else "") if self.options.pretty else None
        self._files.write((opening if self._items_in_file == 1 else separator) + JACKSON.text(self._latest, indent))

    def _end_file(self) -> None:
        assert self._files
        if self._items_in_file == 1:
            self._files.write(self._text(self._content([self._latest])))
        else:
            self._write_latest()
            self._files.write(self._around_items[-1])
        self._files.end_document()
        self._items_in_file = 0

    def _content(self, items: list[Item]) -> Any:
        content = items if len(items) > 1 or self.options.always_array else items[0]
        return {self._block_name: content} if self._block_name else content

    def _text(self, content: Any) -> str:
        return JACKSON.text(content, "" if self.options.pretty else None)

    def _output(self) -> Batch:
        rows, self._done = Batch.from_rows(self._layout, self._done), []
        self.counters.output += len(rows)
        if not self.options.size_field:
            return rows
        sizes = utf16_length(rows.column(len(self._layout) - 1)).cast(pl.Int64)
        return rows.extended(self.outgoing, sizes)


def _fragment(text: str, name: str) -> Value:
    try:
        return parse_json(text) if text.strip() else None
    except HopError as error:
        raise HopError(f"Field '{name}' is marked as a JSON fragment. {error}") from None


def _json_rows(batch: Batch, names: list[str]) -> list[Row]:
    """With text for the types that JSON lacks."""

    def values(name: str) -> list[Value]:
        kind = batch.layout[name].type
        return batch.values(name) if kind.is_numeric or kind is HopType.BOOLEAN else batch.text(name).to_list()

    return list(zip(*map(values, names), strict=True)) if names else [()] * len(batch)
