import json
from collections.abc import Iterable

import polars as pl

from engine.definitions.options import FIELD, SOURCE, options, tag
from engine.errors import HopError
from engine.kernels.layouts import (
    fitted_by_name,
    is_known,
    require_same_fields,
    side_by_side,
    union,
)
from engine.kernels.pairings import in_step
from engine.runtime.description import Description, Given
from engine.runtime.streams import Inlet
from engine.runtime.transform import Transform
from engine.transforms.joins.inputs import first_batch
from engine.transforms.joins.matching import Matches, Side, match
from engine.values.batch import Batch
from engine.values.compare import compare, sort_key
from engine.values.field import Field, Layout
from engine.values.java_text import java_text
from engine.values.rowwise import map_texts, only
from engine.values.types import HopType


@options
class PassedField:
    name: str = tag("sourceField", default="", label="Source field")
    rename: str = tag("renameTo", default="", label="Rename to")
    from_reference: bool = tag("referenceField", default=False)


@options
class MergeRowsOptions:
    reference: str = tag(default="", refers_to=SOURCE, hop="reference", label="Reference rows origin")
    compare: str = tag(default="", refers_to=SOURCE, hop="compare", label="Compare rows origin")
    keys: list[str] = tag("keys/key", factory=list, label="Keys to match", offers=f"{FIELD}:reference")
    values: list[str] = tag("values/value", factory=list, label="Values to compare", offers=f"{FIELD}:reference")
    flag_field: str = ""
    difference_field: str = tag("diff-field", default="", label="Difference JSON field")
    align_input_layouts: bool = False
    passed: list[PassedField] = tag(
        "passthrough-fields/passthrough-field", factory=list, label="Extra fields to pass through"
    )

    def sources(self) -> tuple[str, str]:
        if not self.reference or not self.compare:
            raise HopError("Both the reference and the compare transform must be set")
        return self.reference, self.compare

    def added_fields(self, shared: Layout, passed: Iterable[Field], difference_name: str) -> list[Field]:
        """`passed` has the input's field for each one that is passed through."""
        compared = [shared[name] for name in self.values]
        names = [difference_name, self.flag_field] if difference_name else [self.flag_field]
        renamed = (field.but(name=each.rename or each.name) for each, field in zip(self.passed, passed, strict=True))
        return [*(Field(name).made_from(*compared) for name in names), *renamed]


class MergeRows(Transform[MergeRowsOptions]):
    title = "Merge rows (diff)"
    category = "Joins"

    @classmethod
    def describe(cls, options: MergeRowsOptions, given: Given) -> Description:
        old, new = map(given.info, options.sources())
        if is_known(old) and is_known(new) and not options.align_input_layouts:
            require_same_fields(old, new)
        passed = [(old if each.from_reference else new)[each.name] for each in options.passed]
        shared = union([old, new])
        keys = [shared[name] for name in options.keys]
        added = options.added_fields(shared, passed, given.resolve(options.difference_field))
        return Description(shared.plus(*added), uses=keys)

    def open(self) -> None:
        sources = self.options.sources()
        if not self.options.flag_field:
            raise HopError("No flag field is set")
        self._inlets = [self.info_stream(name) for name in sources]

    def run(self) -> None:
        firsts = [first_batch(inlet) for inlet in self._inlets]
        layouts = [batch.layout for batch in firsts]
        if all(layouts) and not self.options.align_input_layouts:
            require_same_fields(*layouts)
        self._layout = union(layouts)
        if not self._layout:
            return
        sides = [self._side(*each) for each in zip(firsts, self._inlets, (True, False), strict=True)]
        nothing = pl.Series([], dtype=pl.Boolean)
        self.emit(self._flagged(Matches([side.first.slice(0, 0) for side in sides], [nothing, nothing])))
        for matches in match(sides, in_step, self.raise_if_stopped, leading=1):
            self.emit(self._flagged(matches))

    def _side(self, first: Batch, inlet: Inlet, is_reference: bool) -> Side:
        """Its rows have the shared layout, and then a place for every passed field."""

        def widened(batch: Batch) -> Batch:
            parts = [fitted_by_name(batch, self._layout, plain=False)]
            for each in self.options.passed:
                own = each.from_reference is is_reference and batch.layout
                parts.append(batch.select([each.name]) if own else Batch.nulls(Layout([Field(each.name)]), len(batch)))
            return side_by_side(parts)

        name = self.options.reference if is_reference else self.options.compare
        return Side(name, widened(first), map(widened, inlet), self.options.keys, inlet.never_ends)

    def _flagged(self, matches: Matches) -> Batch:
        (old, new), (has_old, has_new) = matches.rows, matches.present
        width = len(self._layout)
        columns = [new.stored(position).zip_with(has_new, old.stored(position)) for position in range(width)]
        changes = [self._changed(name, old, new) & has_old & has_new for name in self.options.values]
        if difference_name := self.resolve(self.options.difference_field):
            columns.append(self._differences(changes, old, new))
        flags = (
            pl.when(~has_old)
            .then(pl.lit("new"))
            .when(~has_new)
            .then(pl.lit("deleted"))
            .when(pl.any_horizontal(False, *changes))
            .then(pl.lit("changed"))
            .otherwise(pl.lit("identical"))
        )
        columns.append(pl.select(flags).to_series())
        passed = []
        for position, each in enumerate(self.options.passed, width):
            source = old if each.from_reference else new
            passed.append(source.layout[position])
            columns.append(source.stored(position))
        added = self.options.added_fields(self._layout, passed, difference_name)
        return Batch.from_columns(self._layout.plus(*added), columns)

    def _changed(self, name: str, old: Batch, new: Batch) -> pl.Series:
        field = self._layout[name]
        if field.keeps_digits:
            return compare(old.carried(name), field, new.carried(name), field) != 0
        return sort_key(old.column(name), field).ne_missing(sort_key(new.column(name), field))

    def _differences(self, changes: list[pl.Series], old: Batch, new: Batch) -> pl.Series:
        entries = [pl.repeat(None, len(old), dtype=pl.String)]
        for name, changed in zip(self.options.values, changes, strict=True):
            field = self._layout[name]
            before, after = (_as_json(only(rows.column(name), changed), field) for rows in (old, new))
            entry = f'{{{_quoted(field.name)}:{{"from":' + before + ',"to":' + after + "}}"
            entries.append(pl.lit(only(entry, changed)))
        return '{"changes":[' + pl.select(pl.concat_str(entries, separator=",", ignore_nulls=True)).to_series() + "]}"


def _as_json(column: pl.Series, field: Field) -> pl.Series:
    """As Hop writes it, which for a date is Java's own text without quotes."""
    text = map_texts(_quoted, column) if field.type is HopType.STRING else java_text(column, field.type)
    return text.fill_null("null")


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("/", "\\/")
