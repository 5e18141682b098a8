from collections.abc import Iterator

import polars as pl

from engine.definitions.options import FIELD, MASK, options, tag
from engine.errors import BadRows, HopError, RowError
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.transforms.fields.calculator import arithmetic, dates, encodings, files, roundings, texts
from engine.transforms.fields.calculator.call import Call, Function, Operand, Result
from engine.values.batch import Batch
from engine.values.convert import convert, convert_value
from engine.values.field import Field, Layout
from engine.values.rowwise import only
from engine.values.sizes import VALUE_BYTES
from engine.values.types import HopType, repeated

# These two read no field: A is the constant itself, or no function is chosen.
_CONSTANT, _NOTHING = "CONSTANT", "-"
_OTHER_SPELLINGS = {
    "": _NOTHING,
    "NONE": _NOTHING,
    "COPY_OF_FIELD": "COPY_FIELD",
    "NEEDLEMAN_WUNSCH": "NEEDLEMAN_WUNSH",
}


def _a_or_else_b(call: Call) -> Result:
    a, b = call.operands
    substitutes = Operand(b.field, only(b.column, a.column.is_null())).to(a.type)
    return Result(only(a.to(a.type), a.column.is_not_null()).fill_null(substitutes), a.type)


FUNCTIONS = {
    "COPY_FIELD": Function(lambda call: Result(call.a.column, call.a.type), HopType.NONE),
    "NVL": Function(_a_or_else_b, HopType.NONE, 2),
    **arithmetic.FUNCTIONS,
    **roundings.FUNCTIONS,
    **dates.FUNCTIONS,
    **texts.FUNCTIONS,
    **encodings.FUNCTIONS,
    **files.FUNCTIONS,
}
_DEFAULT_TYPES = {
    _CONSTANT: HopType.STRING,
    _NOTHING: HopType.NONE,
    **{code: function.default_type for code, function in FUNCTIONS.items()},
}
_FORMULAS = {
    _CONSTANT: "The constant A",
    "COPY_FIELD": "A copy of A",
    "ADD": "A + B",
    "SUBTRACT": "A - B",
    "MULTIPLY": "A * B",
    "DIVIDE": "A / B",
    "ADD3": "A + B + C",
    "NVL": "A, or B if A is null",
    "PERCENT_1": "100 * A / B",
    "PERCENT_2": "A - (A * B / 100)",
    "PERCENT_3": "A + (A * B / 100)",
    "COMBINATION_1": "A + B * C",
    "COMBINATION_2": "SQRT(A * A + B * B)",
    "ROUND_1": "A to a whole number",
    "ROUND_2": "A to B decimals",
    "DATE_DIFF": "Date A - date B, in days",
}
_IN_WORDS = _FORMULAS | {
    code: ", ".join("ABC"[: each.operands]) for code, each in FUNCTIONS.items() if code not in _FORMULAS
}


@options
class Calculation:
    field_name: str = tag(default="", label="New field")
    calc_type: str = tag(default="", label="Calculation", offers=_IN_WORDS)
    field_a: str = tag(default="", label="Field A", offers=FIELD)
    field_b: str = tag(default="", label="Field B", offers=FIELD)
    field_c: str = tag(default="", label="Field C", offers=FIELD)
    value_type: HopType = HopType.NONE
    value_length: int = tag(default=-1, missing=0, label="Length")
    value_precision: int = tag(default=-1, missing=0, label="Precision")
    conversion_mask: str = tag(default="", refers_to=MASK)
    decimal_symbol: str = ""
    grouping_symbol: str = ""
    currency_symbol: str = ""
    remove: bool = False

    shown_first = ("field_name", "calc_type", "field_a", "field_b", "field_c", "value_type")

    @property
    def code(self) -> str:
        spelling = self.calc_type.strip().upper()
        return _OTHER_SPELLINGS.get(spelling, spelling)

    def operand_names(self) -> list[str]:
        if self.code not in FUNCTIONS:
            return []
        function, names = FUNCTIONS[self.code], [self.field_a, self.field_b, self.field_c]
        for letter, name in zip("ABC", names[: function.operands], strict=False):
            if not name:
                raise HopError(f"The calculation of '{self.field_name}' has no field {letter}")
        return [name for name in names[: function.operands + function.optional_operands] if name]

    def formatted(self, kind: HopType) -> Field:
        symbols = {"decimal": self.decimal_symbol, "group": self.grouping_symbol, "currency": self.currency_symbol}
        return Field(self.field_name, kind, mask=self.conversion_mask).but(**symbols)

    def new_field(self) -> Field:
        if not self.field_name:
            raise HopError(f"A calculation ({self.code}) has no name for its new field")
        kind = self.value_type
        if kind is HopType.NONE and self.code in _DEFAULT_TYPES:
            kind = _DEFAULT_TYPES[self.code]
            if kind is HopType.NONE:
                raise HopError(f"The calculation of '{self.field_name}' ({self.code}) needs a value type")
        return self.formatted(kind).but(length=self.value_length, precision=self.value_precision)


@options
class CalculatorOptions:
    calculations: list[Calculation] = tag("calculation", factory=list, label="Fields")
    fail_if_no_file: bool = tag("failIfNoFile", default=False, label="Throw an error on non existing files")

    shown_first = ("calculations",)

    def working_layout(self, layout: Layout) -> tuple[Layout, list[list[int]]]:
        """The input with every calculation's field, and the positions in it of each one's operands."""
        working = layout.plus(*(calculation.new_field() for calculation in self.calculations))
        return working, [[*map(working.position, calculation.operand_names())] for calculation in self.calculations]


class Calculator(BatchTransform[CalculatorOptions]):
    title = "Calculator"
    category = "Transform"

    @classmethod
    def describe(cls, options: CalculatorOptions, given: Given) -> Description:
        layout = given.input
        working, operands = options.working_layout(layout)
        fields, kept = list(working), []
        steps = zip(options.calculations, operands, strict=True)
        for position, (calculation, sources) in enumerate(steps, len(layout)):
            field = fields[position] = calculation.new_field().made_from(*(fields[source] for source in sources))
            if not calculation.remove:
                copies_digits = calculation.code == "COPY_FIELD" and sources[0] in layout.keeping_digits
                kept.append(field.but(is_long=copies_digits))
        return Description(layout.plus(*kept))

    @classmethod
    def refusals(cls, options: CalculatorOptions) -> Iterator[str]:
        for calculation in options.calculations:
            if calculation.code not in _DEFAULT_TYPES:
                yield f"the function '{calculation.calc_type}'"

    def prepare(self, layout: Layout) -> None:
        self._working_layout, self._operands = self.options.working_layout(layout)

    def growth(self, batch: Batch) -> float:
        return sum(VALUE_BYTES + len(each.field_a) * (each.code == _CONSTANT) for each in self.options.calculations)

    def process(self, batch: Batch) -> Batch:
        # By position in the working layout. As in Hop, a field that is yet to be calculated is null.
        columns: dict[int, pl.Series] = {}

        def operand(position: int) -> Operand:
            field = self._working_layout[position]
            if position not in columns:
                is_input = position < len(batch.layout)
                columns[position] = batch.column(position) if is_input else repeated(None, field.type, len(batch))
            return Operand(field, columns[position])

        kept: list[pl.Series] = []
        steps = zip(self.options.calculations, self._operands, strict=True)
        for position, (calculation, sources) in enumerate(steps, len(batch.layout)):
            call = Call([operand(source) for source in sources], self._working_layout[position], self)
            column = columns[position] = self._calculate(calculation, call, len(batch))
            if calculation.remove:
                continue
            if self.outgoing[len(batch.layout) + len(kept)].is_long:
                column = convert(batch.carried(sources[0]), calculation.formatted(HopType.NUMBER), call.target.type)
            kept.append(column)
        return batch.extended(self.outgoing, *kept)

    def _calculate(self, calculation: Calculation, call: Call, rows: int) -> pl.Series:
        kind = call.target.type
        if calculation.code == _NOTHING or not rows:
            return repeated(None, kind, rows)
        if calculation.code == _CONSTANT:
            value = convert_value(calculation.field_a or None, calculation.formatted(HopType.STRING), kind)
            return repeated(value, kind, rows)
        try:
            result = FUNCTIONS[calculation.code].compute(call)
            return convert(result.column, calculation.formatted(result.type), kind)
        except BadRows as bad:
            # There is no error hop, so only the first one is ever seen.
            first = min(bad.errors)
            message = f"Calculating '{calculation.field_name}' ({calculation.code}): {bad.errors[first]}"
            raise BadRows({first: RowError(message)}) from None
