from collections.abc import Iterable
from functools import partial

import polars as pl

from engine.definitions.options import options, tag
from engine.errors import BadRows, RowError
from engine.expressions.formula.cells import Error
from engine.expressions.formula.formula import ExcelFormula
from engine.expressions.formula.serials import serials_of, walls_of
from engine.runtime.transform import BatchTransform
from engine.transforms.expressions.computed_field import ComputedField, has_variables, refusals_of
from engine.values.batch import Batch
from engine.values.convert import convert
from engine.values.field import Field
from engine.values.java_text import java_text
from engine.values.moments import zone
from engine.values.rowwise import patch, refuse, undecided
from engine.values.types import HopType

_RESULT_TYPES = {pl.Float64: HopType.NUMBER, pl.String: HopType.STRING, pl.Boolean: HopType.BOOLEAN}


@options
class FormulaField(ComputedField):
    null_is_not_available: bool = tag("set_na", default=False)


@options
class FormulaOptions:
    fields: list[FormulaField] = tag("formulas/formula", "formula", factory=list)


class Formula(BatchTransform[FormulaOptions]):
    title = "Formula"
    supports_error_hop = True

    @classmethod
    def refusals(cls, options: FormulaOptions) -> Iterable[str]:
        return refusals_of(ExcelFormula, (field.text for field in options.fields if not has_variables(field.text)))

    def open(self) -> None:
        self._formulas = [ExcelFormula(self.resolve(field.text)) for field in self.options.fields]
        # A later formula may call a replaced field by the name of the formula that replaced it.
        self._aliases = {field.name: field.replaces for field in self.options.fields if field.replaces}
        self._reported: set[tuple[str, Error]] = set()

    def process(self, batch: Batch) -> Batch:
        for declared, formula in zip(self.options.fields, self._formulas, strict=True):
            try:
                batch = declared.store(batch, self._values(batch, declared, formula))
            except BadRows as bad:
                message = f"Formula '{declared.text}' could not be evaluated: "
                coded = partial(RowError, field=declared.name, code="Formula001")
                raise BadRows({row: coded(message + str(error)) for row, error in bad.errors.items()}) from None
        return batch

    def _values(self, batch: Batch, declared: FormulaField, formula: ExcelFormula) -> pl.Series:
        columns = {name: _cells(batch, self._aliases.get(name, name)) for name in formula.fields}
        target = declared.field_in(batch).type
        values = undecided(len(batch), target)
        parts, errors, blank = formula.results(columns, len(batch), blanks=not declared.null_is_not_available)
        self._report(declared, errors)
        # As in Excel, a blank result is zero. But "0.0" is no text that the user meant.
        if blank and target is not HopType.STRING:
            parts.append((pl.Series(blank, dtype=pl.UInt32), pl.zeros(len(blank), eager=True)))
        for rows, results in parts:
            values = patch(values, rows, partial(_converted, results, declared.type, target))
        return values

    def _report(self, declared: FormulaField, errors: dict[int, Error]) -> None:
        """#N/A is null. So is any other error value, unless an error hop takes its row."""
        errors = {row: error for row, error in errors.items() if error is not Error.NOT_AVAILABLE}
        if errors and self.has_error_hop:
            raise BadRows({row: RowError(f"its result is {error.value}") for row, error in errors.items()})
        for error in set(errors.values()):
            if (declared.name, error) not in self._reported:
                self._reported.add((declared.name, error))
                self.log.minimal(f"Field '{declared.name}' is null where its formula gives {error.value}")


def _cells(batch: Batch, name: str) -> pl.Series:
    kind = batch.layout[name].type
    if kind.is_temporal:
        serials = serials_of(batch.column_as(name, HopType.DATE))
        refuse(serials < 0, f"field '{name}' holds a date before 1899-12-31, where Excel's dates begin")
        return serials
    if kind.is_numeric:
        return batch.column_as(name, HopType.NUMBER)
    return batch.column(name) if kind is HopType.BOOLEAN else batch.text(name)


def _converted(results: pl.Series, declared: HopType, target: HopType) -> pl.Series:
    kind = _RESULT_TYPES[type(results.dtype)]
    if kind is HopType.NUMBER and declared.is_temporal:
        results, kind = zone().instants(walls_of(results)), HopType.DATE
    elif target is HopType.STRING and (declared is HopType.STRING or kind is HopType.BOOLEAN):
        return java_text(results, kind)
    return convert(results, Field("result", kind), target)
