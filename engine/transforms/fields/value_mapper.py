import polars as pl

from engine.definitions.options import FIELD, options, tag
from engine.errors import HopError
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.values.batch import Batch
from engine.values.compare import equality_key
from engine.values.convert import convert, convert_value
from engine.values.field import Field, Layout
from engine.values.java_text import java_text
from engine.values.rowwise import only
from engine.values.text import utf16_length_value
from engine.values.types import HopType, Value, column_of


@options
class Mapping:
    source: str = tag("source_value", default="", label="Source value")
    target: str = tag("target_value", default="", label="Target value")
    empty_string_equals_null: bool = True


@options
class ValueMapperOptions:
    source_field: str = tag("field_to_use", default="", label="Fieldname to use", offers=FIELD)
    target_field: str = tag(default="", label="Target field name")
    target_type: HopType = tag(default=HopType.NONE, label="Target field type")
    mappings: list[Mapping] = tag("fields/field", factory=list, label="Field values")
    non_match_default: str = tag(default="", label="Default upon non-matching")
    keep_original: bool | None = tag(
        "keep_original_value_on_non_match", default=None, label="Keep original value on non-match"
    )

    shown_first = ("source_field", "target_field", "non_match_default", "keep_original", "mappings")

    @property
    def keeps_unmatched(self) -> bool:
        if self.keep_original is None:
            return not self.target_field and not self.non_match_default
        return self.keep_original

    @property
    def result_type(self) -> HopType:
        return HopType.STRING if self.target_type is HopType.NONE else self.target_type

    def target_for(self, source: Field) -> Field:
        kind = self.result_type
        if not self.target_field and source.type in (kind, HopType.STRING):
            return source.but(read_as=None)
        texts = [text for text in (self.non_match_default, *(each.target for each in self.mappings)) if text]
        length = max(map(utf16_length_value, texts), default=-1) if kind is HopType.STRING else -1
        return Field(self.target_field or source.name, kind, length).made_from(source)


class ValueMapper(BatchTransform[ValueMapperOptions]):
    title = "Value mapper"
    category = "Transform"

    @classmethod
    def describe(cls, options: ValueMapperOptions, given: Given) -> Description:
        layout = given.input
        source = layout[options.source_field]
        target = options.target_for(source)
        if options.target_field:
            return Description(layout.plus(target))
        # Whether it stays a String depends on the type that it arrives with.
        is_unknown = source.type is HopType.NONE and target.type is not HopType.STRING
        return Description(layout.replaced(source.name, source if is_unknown else target))

    def prepare(self, layout: Layout) -> None:
        chosen = self.options
        source = layout[chosen.source_field]
        kind, self._target = chosen.result_type, chosen.target_for(source)
        for_null = [mapping for mapping in chosen.mappings if not mapping.source]
        if len(for_null) > 1:
            raise HopError("More than one mapping has an empty source value")
        mappings = [mapping for mapping in chosen.mappings if mapping.source or source.type is HopType.STRING]
        keys = [convert_value(mapping.source, Field(source.name), source.type) for mapping in mappings]
        slots = {key: slot for slot, key in enumerate(keys)}
        self._keys = self._key(column_of(slots, source.type), source)
        self._slots = pl.Series(list(slots.values()), dtype=pl.UInt32)
        # After the mappings come the result for null, and the one for no match.
        default = Mapping(target="" if chosen.keeps_unmatched else chosen.non_match_default)
        results = [self._result(each, kind) for each in (*mappings, *(for_null or [Mapping()]), default)]
        self._results = column_of(results, kind)
        if self._target.type is not kind:
            self._results = java_text(self._results, kind)

    def process(self, batch: Batch) -> Batch:
        name, kind = self.options.source_field, self._target.type
        column, source = batch.column(name), batch.layout[name]
        null_slot, no_match = len(self._results) - 2, len(self._results) - 1
        slots = self._key(column, source).replace_strict(
            self._keys, self._slots, default=no_match, return_dtype=pl.UInt32
        )
        slots = pl.Series([null_slot], dtype=pl.UInt32).zip_with(column.is_null(), slots)
        result = self._results.gather(slots)
        if self.options.keeps_unmatched:
            unmatched = slots == no_match
            result = self._kept(only(column, unmatched), source, kind).zip_with(unmatched, result)
        if self.options.target_field:
            return batch.append((self._target, result))
        return batch.replace(name, result, self._target)

    def _result(self, mapping: Mapping, kind: HopType) -> Value:
        text = self.resolve(mapping.target)
        if not text and mapping.empty_string_equals_null:
            return None
        return convert_value(text, Field(self._target.name), kind)

    def _kept(self, column: pl.Series, source: Field, kind: HopType) -> pl.Series:
        if kind is HopType.STRING and not self.options.target_field:
            return java_text(column, source.type)
        return convert(column, source, kind)

    @staticmethod
    def _key(column: pl.Series, source: Field) -> pl.Series:
        """Text matches only as it is, whatever the field's trim and case."""
        return column if source.type is HopType.STRING else equality_key(column, source)
