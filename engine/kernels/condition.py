"""Hop's conditions, as Filter rows and Join rows hold them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from enum import Enum

import polars as pl

from engine.definitions.options import FIELD, MASK, options, tag
from engine.errors import DefinitionError, HopError
from engine.kernels.plain_text import plain_text
from engine.values.batch import Batch
from engine.values.compare import compare, is_null
from engine.values.convert import convert, convert_value
from engine.values.field import Field, Layout
from engine.values.java_regex import compile_pattern, matches_column
from engine.values.rowwise import map_rows
from engine.values.types import HopType, column_of


class Operator(Enum):
    NONE = "-"
    OR = "OR"
    AND = "AND"
    OR_NOT = "OR NOT"
    AND_NOT = "AND NOT"
    XOR = "XOR"

    @classmethod
    def _missing_(cls, value: object) -> "Operator":
        return cls.NONE


class Function(Enum):
    EQUAL = "="
    NOT_EQUAL = "<>"
    SMALLER = "<"
    SMALLER_EQUAL = "<="
    LARGER = ">"
    LARGER_EQUAL = ">="
    REGEXP = "REGEXP"
    NULL = "IS NULL"
    NOT_NULL = "IS NOT NULL"
    IN_LIST = "IN LIST"
    CONTAINS = "CONTAINS"
    STARTS_WITH = "STARTS WITH"
    ENDS_WITH = "ENDS WITH"
    LIKE = "LIKE"
    TRUE = "TRUE"


_FUNCTIONS = {spelling: function for function in Function for spelling in (function.name, function.value)}
_ORDER_TESTS: dict[Function, Callable[[pl.Series, int], pl.Series]] = {
    Function.EQUAL: pl.Series.eq,
    Function.NOT_EQUAL: pl.Series.ne,
    Function.SMALLER: pl.Series.lt,
    Function.SMALLER_EQUAL: pl.Series.le,
    Function.LARGER: pl.Series.gt,
    Function.LARGER_EQUAL: pl.Series.ge,
}


@options
class Constant:
    name: str = "constant"
    type: HopType = HopType.STRING
    text: str = tag(default="", label="Value")
    length: int = -1
    precision: int = -1
    is_null: bool = tag("isnull", default=False)
    mask: str = tag(default="", refers_to=MASK, label="Format")

    def typed(self) -> tuple[pl.Series, Field]:
        """As a column of one value."""
        field = Field(self.name, self.type, self.length, self.precision, mask=self.mask)
        text = None if self.is_null else self.text or None
        return column_of([convert_value(text, field.but(type=HopType.STRING), self.type)], self.type), field


@options
class Condition:
    """A test of one field, or its `children` joined from left to right, with no precedence."""

    negated: bool = False
    operator: Operator = Operator.NONE
    left: str = tag("leftvalue", default="", label="Field", offers=FIELD)
    function_code: str = tag(
        "function", default="", label="Function", offers=[each.value for each in Function], new="="
    )
    right: str = tag("rightvalue", default="", label="Compared with field", offers=FIELD)
    constant: Constant | None = tag("value", default=None, label="Value")
    children: list["Condition"] = tag("conditions/condition", factory=list, label="Conditions")

    shown_as = "condition"

    def __post_init__(self) -> None:
        # Hop takes an unknown function for "=", which would pick other rows than the file asks for.
        code = self.function_code.strip().upper()
        if code and code not in _FUNCTIONS and self.left and not self.children:
            raise DefinitionError(f"the condition on '{self.left}' has the unknown function '{self.function_code}'")
        self.function = _FUNCTIONS.get(code, Function.EQUAL)

    @property
    def is_empty(self) -> bool:
        return not self.children and not self.left

    def resolved(self, resolve: Callable[[str], str]) -> "Condition":
        """With the variables in its constants filled in."""
        constant = self.constant and replace(self.constant, text=resolve(self.constant.text))
        return replace(self, constant=constant, children=[child.resolved(resolve) for child in self.children])

    def field_names(self) -> Iterator[str]:
        if not self.children:
            yield from filter(None, (self.left, self.right))
        for child in self.children:
            yield from child.field_names()

    def check(self, layout: Layout) -> None:
        """Raises MissingField, even for a field that no row would get as far as."""
        for name in self.field_names():
            layout.position(name)

    def holds(self, batch: Batch) -> pl.Series:
        """True or false for each row, never null."""
        if self.function is Function.TRUE and not self.children:
            result = pl.repeat(True, len(batch), eager=True)
        elif self.is_empty or not len(batch):
            return pl.repeat(False, len(batch), eager=True)
        else:
            result = self._combined(batch) if self.children else self._tested(batch)
        return ~result if self.negated else result

    def _combined(self, batch: Batch) -> pl.Series:
        result = self.children[0].holds(batch)
        for child in self.children[1:]:
            if child.operator is Operator.XOR:
                result ^= child.holds(batch)
            elif child.operator is not Operator.NONE:
                is_and = child.operator in (Operator.AND, Operator.AND_NOT)
                other = child._holds_where(batch, result if is_and else ~result)
                if child.operator in (Operator.AND_NOT, Operator.OR_NOT):
                    other = ~other
                result = result & other if is_and else result | other
        return result

    def _holds_where(self, batch: Batch, undecided: pl.Series) -> pl.Series:
        try:
            return self.holds(batch)
        except HopError:
            # A value that cannot be tested is no error in a row that the earlier conditions have decided.
            return undecided.clone().scatter(undecided.arg_true(), self.holds(batch.filter(undecided)))

    def _tested(self, batch: Batch) -> pl.Series:
        left, field = batch.column(self.left), batch.layout[self.left]
        if self.function in (Function.NULL, Function.NOT_NULL):
            return is_null(left, field) if self.function is Function.NULL else ~is_null(left, field)
        right, right_field = self._right_side(batch)
        if self.function in _ORDER_TESTS:
            order = compare(left, field, right, right_field)
            result = _ORDER_TESTS[self.function](order, 0)
            never_for_null = self.function in (Function.SMALLER, Function.SMALLER_EQUAL)
            return result & ~is_null(left, field) if never_for_null else result
        text = plain_text(left, field)
        if self.function is Function.IN_LIST:
            return _in_lists(text, convert(right, right_field, HopType.STRING)).fill_null(False)
        return self._text_test(text, plain_text(right, right_field), field).fill_null(False)

    def _right_side(self, batch: Batch) -> tuple[pl.Series, Field]:
        if self.right:
            return batch.column(self.right), batch.layout[self.right]
        if not self.constant:
            raise HopError(f"The condition '{self.left} {self.function.value}' has no field or value on its right")
        return self.constant.typed()

    def _text_test(self, text: pl.Series, other: pl.Series, field: Field) -> pl.Series:
        if self.function is Function.CONTAINS:
            return text.str.contains(other, literal=True)  # type: ignore[arg-type]
        if self.function is Function.STARTS_WITH:
            return text.str.starts_with(other)  # type: ignore[arg-type]
        if self.function is Function.ENDS_WITH:
            return text.str.ends_with(other) & (text != "")  # type: ignore[arg-type]
        if self.function is Function.LIKE:
            other = other.str.replace_many(["%", "?"], [".*", "."])
        return _matches(text, other) & ~is_null(text, field.but(type=HopType.STRING))


def _matches(texts: pl.Series, patterns: pl.Series) -> pl.Series:
    if patterns.n_unique() == 1 and patterns[0] is not None:
        return matches_column(texts, patterns[0])

    def matches(text: str | None, pattern: str | None) -> bool:
        return text is not None and pattern is not None and bool(compile_pattern(pattern).fullmatch(text))

    each = patterns.to_list() * (len(texts) // len(patterns))
    return map_rows(matches, [texts.to_list(), each], HopType.BOOLEAN)


def _in_lists(texts: pl.Series, lists: pl.Series) -> pl.Series:
    if len(lists) == 1:
        return texts.is_in(_items(lists[0]))
    return map_rows(lambda text, items: text in _items(items), [texts.to_list(), lists.to_list()], HopType.BOOLEAN)


def _items(listed: str | None) -> list[str]:
    items = re.split(r"(?<!\\);", listed or "")
    return [item.replace("\\", "") for item in (items if items[-1] else items[:-1])]
