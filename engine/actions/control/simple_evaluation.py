import operator
import re
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from enum import Enum

from engine.definitions.options import MASK, is_yes, options, tag
from engine.errors import HopError
from engine.kernels.comparisons import ORDER_TESTS
from engine.runtime.action import Action
from engine.runtime.description import Description, Given
from engine.runtime.result import Result
from engine.values.convert import convert_value
from engine.values.field import Field
from engine.values.java_regex import compile_pattern
from engine.values.types import HopType

# What Java uses where a date has no mask.
_SHORT_DATE = "M/d/yy, h:mm a"

_TEXT_TESTS: dict[str, Callable[[str, str], bool]] = {
    "equal": operator.eq,
    "different": operator.ne,
    "contains": operator.contains,
    "notcontains": lambda text, part: part not in text,
    "startswith": str.startswith,
    "notstatwith": lambda text, start: not text.startswith(start),
    "endswith": str.endswith,
    "notendwith": lambda text, end: not text.endswith(end),
    "regexp": lambda text, pattern: compile_pattern(pattern).fullmatch(text) is not None,
    "inlist": lambda text, items: text in _items(items),
    "notinlist": lambda text, items: text not in _items(items),
}


class Source(Enum):
    FIELD = "field"
    VARIABLE = "variable"
    RESULT_FILES = "resultfiles"
    LOG_TEXT = "logtext"


class Kind(Enum):
    STRING = "string"
    NUMBER = "number"
    DATE_TIME = "datetime"
    BOOLEAN = "boolean"


@options
class SimpleEvaluationOptions:
    source: Source = tag("valuetype", default=Source.FIELD, label="Evaluate")
    kind: Kind = tag("fieldtype", default=Kind.STRING, label="Type")
    field: str = tag("fieldname", default="", label="Field name")
    variable: str = tag("variablename", default="", label="Variable name")
    mask: str = tag(default="", refers_to=MASK)
    value: str = tag("comparevalue", default="")
    minimum: str = tag("minvalue", default="")
    maximum: str = tag("maxvalue", default="")
    text_test: str = tag(
        "successcondition", default="equal", label="Success condition for a string", offers=tuple(_TEXT_TESTS)
    )
    order_test: str = tag(
        "successnumbercondition",
        default="equal",
        label="Success condition for a number or date",
        offers=(*ORDER_TESTS, "between", "inlist", "notinlist"),
    )
    boolean_test: str = tag(
        "successbooleancondition", default="true", label="Success condition for a boolean", offers=("true", "false")
    )
    only_if_set: bool = tag("successwhenvarset", default=False, label="Success when source variable set")


class SimpleEvaluation(Action[SimpleEvaluationOptions]):
    title = "Simple evaluation"
    category = "Conditions"
    only_asks = True
    stays_inside = True

    @classmethod
    def describe(cls, options: SimpleEvaluationOptions, given: Given) -> Description:
        return Description()

    def execute(self, result: Result) -> bool:
        options = self.options
        self._kind = {Source.RESULT_FILES: Kind.NUMBER, Source.LOG_TEXT: Kind.STRING}.get(options.source, options.kind)
        if options.source is Source.FIELD:
            return self._holds(self._field(result))
        if options.source is Source.RESULT_FILES:
            return self._holds(str(len(result.files)))
        if options.source is Source.LOG_TEXT:
            return self._holds(result.log_text)
        if not options.variable:
            raise HopError("No variable is named")
        if options.only_if_set:
            return re.sub(r"^(\$\{|%%|\$\[)|(\}|%%|\])$", "", options.variable.strip()) in self.variables
        is_reference = re.search(r"\$[{\[]|%%|[}\]]", options.variable)
        return self._holds(self.resolve(options.variable if is_reference else f"${{{options.variable}}}"))

    def _field(self, result: Result) -> str:
        row = next(result.each_row(), None)
        if row is None:
            raise HopError("The previous result has no row to evaluate")
        return row.text(self.resolve(self.options.field))[0] or ""

    def _holds(self, text: str) -> bool:
        options = self.options
        other = self.resolve(options.value)
        if self._kind is Kind.STRING:
            return _TEXT_TESTS.get(options.text_test.lower(), operator.eq)(text, other)
        if self._kind is Kind.BOOLEAN:
            if not text:
                raise HopError("The value is empty, so it is neither true nor false")
            return is_yes(text) != (options.boolean_test.lower() == "false")
        value, test = self._parse(text), options.order_test.lower()
        if test == "between":
            low, high = self.resolve(options.minimum), self.resolve(options.maximum)
            if self._parse(low) >= self._parse(high):
                raise HopError(f"The minimum {low} should be below the maximum {high}")
            return self._parse(low) <= value <= self._parse(high)
        if test in ("inlist", "notinlist"):
            return any(value == self._parse(item) for item in _items(other)) == (test == "inlist")
        return ORDER_TESTS.get(test, operator.eq)(value, self._parse(other))

    def _parse(self, text: str) -> Decimal | int:
        if self._kind is Kind.NUMBER:
            with suppress(InvalidOperation):
                if not (number := Decimal(text)).is_nan():
                    return number
            raise HopError(f"'{text}' is not a number")
        mask = self.resolve(self.options.mask) or _SHORT_DATE
        moment: int | None = convert_value(text, Field(self.name, mask=mask), HopType.DATE)
        if moment is None:
            raise HopError("The value is empty, so it is no date")
        return moment


def _items(text: str) -> list[str]:
    return [item.strip() for item in text.rstrip(",").split(",")]
