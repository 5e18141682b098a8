"""What a Calculator function is, and what it is given."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import polars as pl

from engine.values.convert import convert
from engine.values.field import Field
from engine.values.java_text import java_text
from engine.values.types import HopType

if TYPE_CHECKING:
    from engine.transforms.fields.calculator.transform import Calculator


class Operand(NamedTuple):
    field: Field
    column: pl.Series

    @property
    def type(self) -> HopType:
        return self.field.type

    def to(self, kind: HopType) -> pl.Series:
        return convert(self.column, self.field, kind)

    def java_text(self) -> pl.Series:
        return java_text(self.column, self.type)


class Result(NamedTuple):
    """The transform converts it to the declared type."""

    column: pl.Series
    type: HopType


@dataclass(frozen=True)
class Call:
    operands: list[Operand]
    target: Field
    calculator: "Calculator"

    @property
    def a(self) -> Operand:
        return self.operands[0]

    @property
    def b(self) -> Operand:
        return self.operands[1]


@dataclass(frozen=True)
class Function:
    compute: Callable[[Call], Result]
    # The type of the new field where none is declared.
    default_type: HopType
    operands: int = 1
    optional_operands: int = 0


def giving(kind: HopType, compute: Callable[[Call], pl.Series], operands: int = 1, optional: int = 0) -> Function:
    """A function whose result always has the same type."""
    return Function(lambda call: Result(compute(call), kind), kind, operands, optional)
