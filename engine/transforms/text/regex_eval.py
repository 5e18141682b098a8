import unicodedata

import polars as pl

from engine.definitions.options import FIELD, options, tag
from engine.errors import BadRows, HopError, RowError
from engine.runtime.description import Description, Given, Surroundings
from engine.runtime.transform import BatchTransform
from engine.transforms.text.string_fields import PartField
from engine.values.batch import Batch
from engine.values.compare import is_null
from engine.values.field import Field, Layout
from engine.values.java_regex import compile_pattern, groups_column, matches_column
from engine.values.rowwise import only, patch, undecided
from engine.values.sizes import VALUE_BYTES
from engine.values.types import HopType


@options
class RegexEvalOptions:
    pattern: str = tag("script", default="", label="Regular expression")
    source: str = tag("matcher", default="", label="Field to evaluate", offers=FIELD)
    result_field: str = tag("resultfieldname", default="", label="Result field name")
    groups: list[PartField] = tag("fields/field", factory=list, label="Capture group fields", when="captures")
    resolves_variables: bool = tag("usevar", default=False, label="Use variable substitution")
    captures: bool = tag("allowcapturegroups", default=False, label="Create fields for capture groups")
    replaces_fields: bool = tag("replacefields", default=False, label="Replace previous fields")
    canonical_equivalence: bool = tag("canoneq", default=False, label="Ignore differences in Unicode encodings")
    caseinsensitive: bool = tag(default=False, label="Case-insensitive matching")
    comment: bool = tag(default=False, label="Permit whitespace and comments in pattern")
    dotall: bool = tag(default=False, label="Enable dotall mode")
    multiline: bool = tag(default=False, label="Enable multiline mode")
    unicode: bool = tag(default=False, label="Enable Unicode-aware case folding")
    unix: bool = tag(default=False, label="Enable Unix lines mode")

    shown_first = ("source", "result_field", "pattern", "captures", "groups")

    @property
    def flags(self) -> str:
        chosen = (self.caseinsensitive, self.comment, self.dotall, self.multiline, self.unicode, self.unix)
        return "".join(letter for letter, is_on in zip("ixsmud", chosen, strict=True) if is_on)

    def result(self, owner: Surroundings) -> Field:
        return Field(owner.resolve(self.result_field), HopType.BOOLEAN)

    def replaces(self, layout: Layout, name: str) -> bool:
        return self.replaces_fields and name in layout


class RegexEval(BatchTransform[RegexEvalOptions]):
    title = "Regex evaluation"
    category = "Scripting"
    supports_error_hop = True

    @classmethod
    def describe(cls, options: RegexEvalOptions, given: Given) -> Description:
        layout = given.input
        source = layout[options.source]
        groups = (group.to_field() for group in options.groups if options.captures)
        for field in (options.result(given), *groups):
            if options.replaces(layout, field.name):
                before = layout[field.name]
                layout = layout.replaced(field.name, field.but(name=before.name).made_from(source, before))
            elif field.name:
                layout = layout.plus(field.made_from(source))
        return Description(layout)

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
        if (result := self.options.result(self)).name:
            batch = self._with(batch, result, matched)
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
        if self.options.replaces(batch.layout, group.name):
            parts = parts.fill_null(batch.text(group.name))
            if batch.layout[group.name].type is kind:
                values = batch.column(group.name)
        return patch(values, rows, lambda: group.parse(parts.gather(rows)))

    def _with(self, batch: Batch, field: Field, values: pl.Series) -> Batch:
        if self.options.replaces(batch.layout, field.name):
            return batch.replace(field.name, values, field.but(name=batch.layout[field.name].name))
        return batch.append((field, values))
