"""The comparisons that actions offer as a success condition, by Hop's codes."""

import operator
from collections.abc import Callable
from typing import Any

ORDER_TESTS: dict[str, Callable[[Any, Any], bool]] = {
    "equal": operator.eq,
    "different": operator.ne,
    "smaller": operator.lt,
    "smallequal": operator.le,
    "greater": operator.gt,
    "greaterequal": operator.ge,
}
