import math
import random
from collections.abc import Callable
from decimal import ROUND_CEILING, ROUND_DOWN, ROUND_FLOOR, ROUND_HALF_UP, ROUND_UP, Context, Decimal

from engine.expressions.formula.cells import Error, Function, as_decimal, require

_WIDE = Context(prec=800)
_DECIMAL128 = Context(prec=34)


def multiply(left: float, right: float) -> float:
    """In decimal, as Apache POI does it, so 0.1 × 3 is 0.3."""
    return float(_WIDE.multiply(as_decimal(left), as_decimal(right)))


def divide(left: float, right: float) -> float:
    require(right, Error.DIVISION)
    return float(_DECIMAL128.divide(as_decimal(left), as_decimal(right)))


def power(base: float, exponent: float) -> float:
    return -math.pow(-base, exponent) if base < 0 < abs(exponent) < 1 else math.pow(base, exponent)


def rounded(number: float, places: float, mode: str = ROUND_HALF_UP) -> Decimal:
    step = Decimal(1).scaleb(-max(min(int(places), 400), -400))
    return as_decimal(number).quantize(step, mode, _WIDE)


def _to_multiple(mode: str) -> Callable[[float, float], float]:
    def compute(number: float, step: float) -> float:
        require(not number > 0 > step)
        if not step:
            require(mode != ROUND_FLOOR or not number, Error.DIVISION)
            return 0
        multiples = _DECIMAL128.divide(Decimal(repr(number)), Decimal(repr(step))).to_integral_value(mode)
        return float(_WIDE.multiply(multiples, Decimal(repr(step))))

    return compute


def _to_any_multiple(mode: str) -> Callable[..., float]:
    """The step's sign is ignored. With a negative `way`, a negative number is rounded as its opposite is."""

    def compute(number: float, step: float = 1, way: float = 0) -> float:
        if way < 0 and number < 0:
            return -compute(-number, step)
        return _to_multiple(mode)(number, abs(step)) if step else 0

    return compute


def _of_wholes(combine: Callable[..., int]) -> Function:
    def compute(*numbers: int) -> int:
        require(min(numbers) >= 0)
        return combine(*numbers)

    return Function("i*", compute)


def _modulo(number: float, divisor: float) -> float:
    require(divisor, Error.DIVISION)
    return number % divisor


def _angle(x: float, y: float) -> float:
    require(x or y, Error.DIVISION)
    return math.atan2(y, x)


def _factorial(number: float, step: int) -> int:
    require(0 <= number <= 300)
    return math.prod(range(int(number), 0, -step))


def _combinations(items: int, chosen: int) -> int:
    require(0 <= chosen <= items and min(chosen, items - chosen) <= 1000)
    return math.comb(items, chosen)


_PLAIN: dict[str, Callable[[float], float]] = {
    **{name.upper(): getattr(math, name) for name in ("sin", "cos", "tan", "asin", "acos", "atan", "exp", "sqrt")},
    **{name.upper(): getattr(math, name) for name in ("sinh", "cosh", "tanh", "asinh", "acosh", "atanh", "log10")},
    "ABS": abs,
    "DEGREES": math.degrees,
    "EVEN": lambda number: math.copysign(math.ceil(abs(number) / 2) * 2, number),
    "FACT": lambda number: _factorial(number, 1),
    "FACTDOUBLE": lambda number: _factorial(number, 2),
    "INT": math.floor,
    "LN": math.log,
    "ODD": lambda number: math.copysign(math.ceil((abs(number) + 1) / 2) * 2 - 1, number),
    "RADIANS": math.radians,
    "SIGN": lambda number: (number > 0) - (number < 0),
    "SQRTPI": lambda number: math.sqrt(number * math.pi),
}

MATH_FUNCTIONS = {
    **{name: Function("n", compute) for name, compute in _PLAIN.items()},
    "ATAN2": Function("nn", _angle),
    "CEILING": Function("nn", _to_multiple(ROUND_CEILING)),
    "CEILING.MATH": Function("n|nn", _to_any_multiple(ROUND_CEILING)),
    "CEILING.PRECISE": Function("n|n", _to_any_multiple(ROUND_CEILING)),
    "COMBIN": Function("ii", _combinations),
    "FLOOR": Function("nn", _to_multiple(ROUND_FLOOR)),
    "FLOOR.MATH": Function("n|nn", _to_any_multiple(ROUND_FLOOR)),
    "FLOOR.PRECISE": Function("n|n", _to_any_multiple(ROUND_FLOOR)),
    "GCD": _of_wholes(math.gcd),
    "LCM": _of_wholes(math.lcm),
    "LOG": Function("n|n", lambda number, base=10: math.log(number) / math.log(base)),
    "MOD": Function("nn", _modulo),
    "MROUND": Function("nn", _to_multiple(ROUND_HALF_UP)),
    "PI": Function("", lambda: math.pi),
    "POWER": Function("nn", math.pow),
    "QUOTIENT": Function("nn", lambda left, right: math.trunc(divide(left, right))),
    "RAND": Function("", random.random),
    "RANDBETWEEN": Function("nn", lambda low, high: random.randint(math.ceil(low), max(math.ceil(low), int(high)))),
    "ROUND": Function("nn", rounded),
    "ROUNDDOWN": Function("nn", lambda number, places: rounded(number, places, ROUND_DOWN)),
    "ROUNDUP": Function("nn", lambda number, places: rounded(number, places, ROUND_UP)),
    "TRUNC": Function("n|n", lambda number, places=0: rounded(number, places, ROUND_DOWN)),
}
