import polars as pl

from engine.definitions.options import FIELD, is_yes, options, tag
from engine.errors import HopError
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.transforms.text.string_fields import PartField, string_column
from engine.values.batch import Batch
from engine.values.compare import is_null
from engine.values.rowwise import only
from engine.values.sizes import VALUE_BYTES
from engine.values.types import HopType


@options
class SplitPart(PartField):
    # What the part starts with. If the first field has one, parts are found by it rather than by position.
    id: str = tag(default="", label="ID")
    removes_id: bool = tag("idrem", default=False, label="Remove ID")


@options
class FieldSplitterOptions:
    source: str = tag("splitfield", default="", label="Field to split", offers=FIELD)
    delimiter: str = ""
    enclosure: str = ""
    escape_string: str = tag(default="", label="Delimiter escape string")
    keep_split_field: bool = False
    parts: list[SplitPart] = tag("fields/field", factory=list, label="Fields")


class FieldSplitter(BatchTransform[FieldSplitterOptions]):
    title = "Split fields"
    category = "Transform"

    @classmethod
    def describe(cls, options: FieldSplitterOptions, given: Given) -> Description:
        layout = given.input
        source = layout.typed(options.source, HopType.STRING)
        parts = [part.to_field().made_from(source) for part in options.parts]
        if options.keep_split_field:
            return Description(layout.plus(*parts))
        position, width = layout.position(source.name), len(layout) - 1
        # Added last and then moved, so that a part whose name is taken is the one that gets a suffix.
        fields = layout.without({position}).plus(*parts).fields
        return Description(layout.like((*fields[:position], *fields[width:], *fields[position:width])))

    def open(self) -> None:
        self._delimiter = self.resolve(self.options.delimiter)
        self._enclosure = self.resolve(self.options.enclosure)
        self._escape = self.resolve(self.options.escape_string)
        self._removes_enclosure = is_yes(self.variables.get("HOP_SPLIT_FIELDS_REMOVE_ENCLOSURE", ""))
        if not self.options.parts:
            raise HopError("No fields are listed to split into")

    def growth(self, batch: Batch) -> float:
        return VALUE_BYTES * len(self.options.parts)

    def process(self, batch: Batch) -> Batch:
        pieces = self._split(string_column(batch, self.options.source))
        added = []
        for position, part in enumerate(self.options.parts):
            texts = _by_id(pieces, part) if self.options.parts[0].id else pieces.list.get(position, null_on_oob=True)
            field = part.to_field()
            if field.type is HopType.STRING:
                texts = only(texts, ~is_null(texts, field))
            added.append(part.parse(texts))
        if self.options.keep_split_field:
            return batch.extended(self.outgoing, *added)
        columns, position = batch.frame.get_columns(), batch.layout.position(self.options.source)
        return Batch.from_columns(self.outgoing, [*columns[:position], *added, *columns[position + 1 :]])

    def _split(self, texts: pl.Series) -> pl.Series:
        marks = [mark for mark in (self._enclosure, self._escape) if mark]
        if not marks or not texts.str.contains_any(marks).any():
            return texts.str.split(self._delimiter)
        rows = [None if text is None else self._split_marked(text) for text in texts]
        return pl.Series(rows, dtype=pl.List(pl.String))

    def _split_marked(self, text: str) -> list[str]:
        """A delimiter does not split after the escape string, or between enclosures."""
        delimiter, enclosure, escape = self._delimiter, self._enclosure, self._escape
        parts, carried = [], ""
        for piece in text.split(delimiter) if delimiter else text:
            whole, carried = carried + piece, ""
            # With an enclosure set, Hop heeds the escape only in a piece that holds one.
            if escape and piece.endswith(escape) and enclosure in piece:
                carried = whole.removesuffix(escape) + delimiter
            elif enclosure and whole.count(enclosure) % 2:
                carried = whole + delimiter
            elif enclosure and self._removes_enclosure:
                parts.append("".join(whole.replace(enclosure, "", 1).rsplit(enclosure, 1)))
            else:
                parts.append(whole)
        return [*parts, carried.removesuffix(delimiter)] if carried else parts


def _by_id(pieces: pl.Series, part: SplitPart) -> pl.Series:
    found = pieces.list.filter(pl.element().str.starts_with(part.id)).list.first()
    return found.str.strip_prefix(part.id) if part.removes_id else found
