import unicodedata

import polars as pl

from engine.definitions.options import options, tag
from engine.errors import BadRows, HopError, RowError
from engine.runtime.transform import BatchTransform
from engine.transforms.text.string_fields import PartField
from engine.values.batch import Batch
from engine.values.compare import is_null
from engine.values.field import Field
from engine.values.java_regex import compile_pattern, groups_column, matches_column
from engine.values.rowwise import only, patch, undecided
from engine.values.sizes import VALUE_BYTES
from engine.values.types import HopType


@options
class RegexEvalOptions:
    pattern: str = tag("script", default="")
    source: str = tag("matcher", default="")
    result_field: str = tag("resultfieldname", default="")
    groups: list[PartField] = tag("fields/field", factory=list)
    resolves_variables: bool = tag("usevar", default=False)
    captures: bool = tag("allowcapturegroups", default=False)
    replaces_fields: bool = tag("replacefields", default=False)
    canonical_equivalence: bool = tag("canoneq", default=False)
    caseinsensitive: bool = False
    comment: bool = False
    dotall: bool = False
    multiline: bool = False
    unicode: bool = False
    unix: bool = False

    @property
    def flags(self) -> str:
        chosen = (self.caseinsensitive, self.comment, self.dotall, self.multiline, self.unicode, self.unix)
        return "".join(letter for letter, is_on in zip("ixsmud", chosen, strict=True) if is_on)


class RegexEval(BatchTransform[RegexEvalOptions]):
    title = "Regex evaluation"
    supports_error_hop = True

    def open(self) -> None:
        self._pattern = self.resolve(self.options.pattern) if self.options.resolves_variables else self.options.pattern
        if self.options.canonical_equivalence:
            self._pattern = unicodedata.normalize("NFC", self._pattern)
        self._group_count = compile_pattern(self._pattern, self.options.flags).groups
        if not self.options.result_field and not self.options.captures:
            raise HopError("The result field has no name")

    def growth(self, batch: Batch) -> float:
        return VALUE_BYTES * len(self.options.groups)

    def process(self, batch: Batch) -> Batch:
        source = self.options.source
        texts = only(batch.text(source), ~is_null(batch.column(source), batch.layout[source]))
        matched = matches_column(texts, self._pattern, self.options.flags).fill_null(False)
        if self.options.canonical_equivalence:
            texts = texts.zip_with(matched, texts.str.normalize("NFC"))
            matched = matches_column(texts, self._pattern, self.options.flags).fill_null(False)
        if name := self.resolve(self.options.result_field):
            batch = self._with(batch, Field(name, HopType.BOOLEAN), matched)
        if not self.options.captures:
            return batch
        try:
            return self._with_groups(batch, texts)
        except BadRows as bad:
            raise BadRows({row: RowError(str(error), code="REGEX001") for row, error in bad.errors.items()}) from None

    def _with_groups(self, batch: Batch, texts: pl.Series) -> Batch:
        declared, rows = self.options.groups, texts.is_not_null().arg_true()
        if len(rows) and len(declared) != self._group_count:
            mismatch = RowError(f"The pattern has {self._group_count} groups, but {len(declared)} fields are listed")
            raise BadRows(dict.fromkeys(rows, mismatch))
        captured = groups_column(texts, self._pattern, self.options.flags)
        for number, group in enumerate(declared):
            if group.name:
                parts = captured[number] if len(rows) else texts
                batch = self._with(batch, group.to_field(), self._values(batch, group, parts, rows))
        return batch

    def _values(self, batch: Batch, group: PartField, parts: pl.Series, rows: pl.Series) -> pl.Series:
        """Only `rows` had a text to match. A replaced field keeps its value where its group matched nothing."""
        kind = group.to_field().type
        values = undecided(len(batch), kind)
        if self._replaces(batch, group.name):
            parts = parts.fill_null(batch.text(group.name))
            if batch.layout[group.name].type is kind:
                values = batch.column(group.name)
        return patch(values, rows, lambda: group.parse(parts.gather(rows)))

    def _replaces(self, batch: Batch, name: str) -> bool:
        return self.options.replaces_fields and name in batch.layout

    def _with(self, batch: Batch, field: Field, values: pl.Series) -> Batch:
        if self._replaces(batch, field.name):
            return batch.replace(field.name, values, field.but(name=batch.layout[field.name].name))
        return batch.append((field, values))
