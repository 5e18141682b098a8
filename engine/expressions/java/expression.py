"""A Java expression that is ready to run on the rows of one layout."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

import polars as pl

from engine.errors import HopError, MissingField, RowError, TooLarge, UnsupportedError
from engine.expressions.java.compiler import Compiler, names_in, read_java
from engine.expressions.java.typing_rules import JavaDate
from engine.expressions.java_format import to_string
from engine.values.batch import Batch
from engine.values.field import Field, Layout, OpenLayout
from engine.values.moments import NANOS_PER_MS
from engine.values.rowwise import map_rows
from engine.values.sizes import BATCH_BYTES
from engine.values.types import HopType, Value

_TYPES: dict[HopType, tuple[str, type]] = {
    HopType.STRING: ("String", str),
    HopType.INTEGER: ("Long", int),
    HopType.NUMBER: ("Double", float),
    HopType.BIG_NUMBER: ("BigDecimal", Decimal),
    HopType.BOOLEAN: ("Boolean", bool),
    HopType.BINARY: ("byte[]", bytes),
    HopType.DATE: ("Date", JavaDate),
    HopType.TIMESTAMP: ("Timestamp", JavaDate),
}
_OTHER = ("Object", object)
_SHOWN_CHARACTERS = 200


class JavaExpression:
    def __init__(self, text: str, layout: Layout, properties: Mapping[str, str]) -> None:
        self._text = text
        compiler = Compiler({field.name: _TYPES.get(field.type, _OTHER)[0] for field in layout}, properties)
        try:
            self._evaluate = compiler.term(read_java(text)).evaluate
        except HopError as error:
            raise (MissingField if isinstance(error, MissingField) else HopError)(f"In {text}: {error}") from None
        self.fields = compiler.used

    def values(self, batch: Batch, kind: HopType, error_code: str = "") -> pl.Series:
        """Raises TooLarge, or BadRows, also for a result of another type: Hop converts none."""
        java_name, python_type = _TYPES.get(kind, _OTHER)
        has_size, size = python_type in (str, bytes), 0

        def compute(position: int, *row: Any) -> Value:
            nonlocal size
            if size > BATCH_BYTES:
                raise TooLarge(position // 2)
            try:
                result = self._evaluate(row)
                if result is not None and python_type not in (type(result), object):
                    result = to_string(result)[:_SHOWN_CHARACTERS]
                    raise RowError(f"its result {result} should be a {java_name}")
            except (HopError, ArithmeticError, ValueError, LookupError, MemoryError) as error:
                reason = str(error) if isinstance(error, HopError | ValueError) else type(error).__name__
                raise RowError(f"In {self._text}: {reason}", code=error_code) from None
            if has_size and result:
                size += len(result)
            return result.stored_as(kind) if type(result) is JavaDate else result

        return map_rows(compute, [range(len(batch)), *(_java_values(batch, name) for name in self.fields)], kind)


def fields_used(text: str, layout: Layout) -> list[Field]:
    """Raises what a run would raise for these fields, as far as their types are known."""
    try:
        syntax = read_java(text)
    except UnsupportedError:
        # It is among the refusals, whatever the fields are.
        return []
    if isinstance(layout, OpenLayout) or any(field.type is HopType.NONE for field in layout):
        return [layout[name] for name in names_in(syntax)]
    return [layout[name] for name in JavaExpression(text, layout, {}).fields]


def _java_values(batch: Batch, name: str) -> list[Any]:
    kind = batch.layout[name].type
    values = batch.column(name).to_list() if kind is HopType.NUMBER else batch.values(name)
    if not kind.is_temporal:
        return values
    scale = NANOS_PER_MS if kind is HopType.TIMESTAMP else 1
    return [None if value is None else JavaDate(value // scale, value % scale, scale > 1) for value in values]
