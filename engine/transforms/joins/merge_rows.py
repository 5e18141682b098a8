import json

import polars as pl

from engine.definitions.options import options, tag
from engine.errors import HopError
from engine.kernels.layouts import fitted_by_name, require_same_fields, side_by_side, union
from engine.kernels.pairings import in_step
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
    name: str = tag("sourceField", default="")
    rename: str = tag("renameTo", default="")
    from_reference: bool = tag("referenceField", default=False)


@options
class MergeRowsOptions:
    reference: str = ""
    compare: str = ""
    keys: list[str] = tag("keys/key", factory=list)
    values: list[str] = tag("values/value", factory=list)
    flag_field: str = ""
    difference_field: str = tag("diff-field", default="")
    align_input_layouts: bool = False
    passed: list[PassedField] = tag("passthrough-fields/passthrough-field", factory=list)


class MergeRows(Transform[MergeRowsOptions]):
    title = "Merge rows (diff)"

    def open(self) -> None:
        if not self.options.reference or not self.options.compare:
            raise HopError("Both the reference and the compare transform must be set")
        if not self.options.flag_field:
            raise HopError("No flag field is set")
        self._inlets = [self.info_stream(self.options.reference), self.info_stream(self.options.compare)]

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
        columns = [new.frame[:, position].zip_with(has_new, old.frame[:, position]) for position in range(width)]
        rows = Batch.from_columns(self._layout, columns)
        changes = [self._changed(name, old, new) & has_old & has_new for name in self.options.values]
        if name := self.resolve(self.options.difference_field):
            rows = rows.append((Field(name), self._differences(changes, old, new)))
        flags = (
            pl.when(~has_old)
            .then(pl.lit("new"))
            .when(~has_new)
            .then(pl.lit("deleted"))
            .when(pl.any_horizontal(False, *changes))
            .then(pl.lit("changed"))
            .otherwise(pl.lit("identical"))
        )
        rows = rows.append((Field(self.options.flag_field), pl.select(flags).to_series()))
        for position, each in enumerate(self.options.passed, width):
            source = old if each.from_reference else new
            rows = rows.append(
                (source.layout[position].but(name=each.rename or each.name), source.frame.to_series(position))
            )
        return rows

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
