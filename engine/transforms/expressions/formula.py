from collections.abc import Iterable, Mapping
from contextlib import suppress

from engine.definitions.node import Node
from engine.definitions.options import options, tag
from engine.errors import BadRows, RowError, TooLarge, UnsupportedError
from engine.expressions.formula.formula import ExcelFormula, field_names, read_formula
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.transforms.expressions.computed_field import ComputedField, fields_mentioned, has_variables, refusals_of
from engine.transforms.expressions.formula_values import formula_values
from engine.values.batch import Batch
from engine.values.field import Field, Layout
from engine.values.sizes import BATCH_BYTES
from engine.values.types import HopType


def _write_id(kind: HopType, node: Node) -> None:
    node.text = str(kind.id)


@options
class FormulaField(ComputedField):
    text: str = tag("formula_string", "formula", default="", label="Formula", language="formula")
    type: HopType = tag("value_type", default=HopType.NONE, write=_write_id, label="Value type", new=HopType.STRING)
    null_is_not_available: bool = tag("set_na", default=False, label="Set null to #N/A")

    shown_first = ("name", "text", "type", "replaces")


@options
class FormulaOptions:
    fields: list[FormulaField] = tag("formulas/formula", "formula", factory=list)

    @property
    def aliases(self) -> dict[str, str]:
        """A later formula may call a replaced field by the name of the formula that replaced it."""
        return {field.name: field.replaces for field in self.fields if field.replaces}


class Formula(BatchTransform[FormulaOptions]):
    title = "Formula"
    category = "Scripting"
    supports_error_hop = True

    @classmethod
    def describe(cls, options: FormulaOptions, given: Given) -> Description:
        layout, aliases = given.input, options.aliases
        for declared in options.fields:
            layout = declared.added_to(layout, _fields_used(declared.text, layout, aliases, given))
        return Description(layout)

    @classmethod
    def refusals(cls, options: FormulaOptions) -> Iterable[str]:
        return refusals_of(ExcelFormula, (field.text for field in options.fields if not has_variables(field.text)))

    def open(self) -> None:
        self._formulas = [ExcelFormula(self.resolve(field.text)) for field in self.options.fields]
        self._aliases = self.options.aliases

    def process(self, batch: Batch) -> None:
        output, errors = self._computed(batch)
        self.emit(output)
        self.reject(batch, errors)

    def _computed(self, batch: Batch) -> tuple[Batch, dict[int, RowError]]:
        """The good rows, and what is wrong with the others. A bad row costs only its own formula a second attempt."""
        errors: dict[int, RowError] = {}
        positions, most_bytes = list(range(len(batch))), batch.size + 2 * BATCH_BYTES
        for declared, formula in zip(self.options.fields, self._formulas, strict=True):
            if len(batch) > 1 and batch.size > most_bytes:
                raise TooLarge
            while True:
                try:
                    batch = self._with_result(batch, declared, formula)
                    break
                except BadRows as bad:
                    for row, error in bad.errors.items():
                        message = f"Formula '{declared.text}' for '{declared.name}' could not be evaluated: {error}"
                        errors[positions[row]] = RowError(message, field=declared.name, code="Formula001")
                    end = len(batch) if self.has_error_hop else min(bad.errors)
                    kept = [row for row in range(end) if row not in bad.errors]
                batch, positions = batch.keep(kept), [positions[row] for row in kept]
        return batch, errors

    def _with_result(self, batch: Batch, declared: FormulaField, formula: ExcelFormula) -> Batch:
        names = {name: self._aliases.get(name, name) for name in formula.fields}
        target, blanks = declared.field_in(batch.layout).type, not declared.null_is_not_available
        return declared.store(batch, formula_values(formula, batch, names, declared.type, target, blanks=blanks))


def _fields_used(text: str, layout: Layout, aliases: Mapping[str, str], given: Given) -> list[Field]:
    if not has_variables(text):
        # A formula that cannot be read is among the refusals.
        with suppress(UnsupportedError):
            return [layout[aliases.get(name, name)] for name in field_names(read_formula(text))]
    return fields_mentioned(given.text(text), layout)
