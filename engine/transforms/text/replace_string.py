import polars as pl

from engine.definitions.options import FIELD, options, tag
from engine.errors import HopError, RowError
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.transforms.text.string_fields import Rewrite, string_column
from engine.values.batch import Batch
from engine.values.field import Field
from engine.values.java_regex import compile_pattern, quote, quote_replacement, replace, replace_column
from engine.values.rowwise import map_rows
from engine.values.types import HopType


@options
class Replacement(Rewrite):
    search: str = tag("replace_string", default="")
    text: str = tag("replace_by_string", default="", label="Replace with")
    text_field: str = tag("replace_field_by_string", default="", label="Replace with field", offers=FIELD)
    set_empty_string: bool = False
    use_regex: bool = tag(default=False, label="Use RegEx")
    whole_word: bool = False
    case_sensitive: bool = False
    is_unicode: bool = False

    shown_first = ("source", "target", "search", "text", "use_regex", "case_sensitive")

    @property
    def flags(self) -> str:
        return ("" if self.case_sensitive else "i") + ("U" if self.is_unicode else "")

    @property
    def takes_a_field(self) -> bool:
        return bool(self.text_field) and not self.set_empty_string

    def template(self, text: str) -> str:
        """Backslashes stand for themselves, and `$1` names a group only in a regular expression."""
        return text.replace("\\", "\\\\") if self.use_regex else quote_replacement(text)


@options
class ReplaceStringOptions:
    replacements: list[Replacement] = tag("fields/field", factory=list, label="Fields")


class ReplaceString(BatchTransform[ReplaceStringOptions]):
    title = "Replace in string"
    category = "Transform"
    supports_error_hop = True

    @classmethod
    def describe(cls, options: ReplaceStringOptions, given: Given) -> Description:
        layout = given.input
        for replacement in options.replacements:
            source = layout.typed(replacement.source, HopType.STRING)
            used = (source, layout[replacement.text_field]) if replacement.takes_a_field else (source,)
            if target := given.resolve(replacement.target):
                layout = layout.plus(Field(target, encoding=source.encoding).made_from(*used))
            else:
                layout = layout.replaced(source.name, source.made_from(*used))
        return Description(layout)

    def growth(self, batch: Batch) -> float:
        return sum(self._growth_by(each, batch) for each in self.options.replacements if each.source in batch.layout)

    def process(self, batch: Batch) -> Batch:
        for replacement in self.options.replacements:
            texts = self._replaced(batch, replacement)
            if self.resolve(replacement.target):
                batch = batch.append((self.outgoing[len(batch.layout)], texts))
            else:
                batch = batch.replace(replacement.source, texts)
        return batch

    def _growth_by(self, replacement: Replacement, batch: Batch) -> float:
        """As if the text were nothing but matches."""

        def length_of(name: str) -> float:
            return batch.stored(name).estimated_size() / len(batch)

        in_field = replacement.text_field in batch.layout
        added = length_of(replacement.text_field) if in_field else len(self.resolve(replacement.text))
        shortest_match = 1 if replacement.use_regex else max(len(self.resolve(replacement.search)), 1)
        return (length_of(replacement.source) / shortest_match + 1) * added

    def _replaced(self, batch: Batch, replacement: Replacement) -> pl.Series:
        texts = string_column(batch, replacement.source)
        search = self.resolve(replacement.search)
        pattern = search if replacement.use_regex else quote(search)
        if replacement.whole_word:
            pattern = rf"\b{pattern}\b"
        if replacement.takes_a_field:
            return _replaced_by_field(texts, pattern, batch.text(replacement.text_field), replacement)
        template = "" if replacement.set_empty_string else replacement.template(self.resolve(replacement.text))
        return replace_column(texts, pattern, template, replacement.flags)


def _replaced_by_field(texts: pl.Series, java_pattern: str, values: pl.Series, replacement: Replacement) -> pl.Series:
    pattern = compile_pattern(java_pattern, replacement.flags)

    def replace_one(text: str | None, value: str | None) -> str | None:
        if text is None:
            return None
        if value is None:
            return None if pattern.fullmatch(text) else text
        try:
            return replace(pattern, text, replacement.template(value))
        except HopError as error:
            raise RowError(str(error), code="ReplaceString001") from None

    return map_rows(replace_one, [texts.to_list(), values.to_list()], HopType.STRING)
