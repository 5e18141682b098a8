import math
import random
import re
import statistics
from collections.abc import Callable
from decimal import ROUND_CEILING, ROUND_DOWN, ROUND_FLOOR, ROUND_HALF_UP, ROUND_UP, Context, Decimal
from functools import reduce
from operator import add
from types import NoneType

from engine.expressions.formula.cells import Error, Failure, Function, as_decimal, number_text, require

_WIDE = Context(prec=800)
_DECIMAL128 = Context(prec=34)
_COMPLEX = re.compile(r"(?P<real>[+-]?[\d.]+(?:E[+-]?\d+)?(?![\d.]*[ij]))?(?:(?P<imaginary>[+-]?[\d.]*)[ij])?")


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


def _from_base(base: int) -> Callable[[str], int]:
    def compute(digits: str) -> int:
        require(len(digits) <= 10 and (digits.isalnum() or not digits))
        number = int(digits or "0", base)
        # Ten digits are in two's complement.
        return number - base**10 if number >= base**10 // 2 else number

    return compute


def _complex(real: float, imaginary: float, unit: str = "i") -> str:
    require(unit in ("i", "j", ""), Error.VALUE)
    start = number_text(real) if real else ""
    if not imaginary:
        return start
    return (
        start
        + "+" * (imaginary > 0 and bool(start))
        + ("" if imaginary == 1 else number_text(imaginary))
        + (unit or "i")
    )


def _complex_part(text: str, part: str) -> str:
    found = _COMPLEX.fullmatch(text)
    if not found:
        raise Failure(Error.NUMBER)
    digits = found[part]
    return "0" if digits is None else (digits + "1" * (digits in ("", "+", "-"))).removeprefix("+")


def _poisson(events: int, mean: float, cumulative: bool) -> float:
    require(0 <= events <= 170 and mean >= 0)
    counts = range(0 if cumulative else events, events + 1)
    return _total(*(mean**count * math.exp(-mean) / math.factorial(count) for count in counts))


def _t_tail(t: float, freedom: int) -> float:
    """The chance that Student's t exceeds this, by the finite series for whole degrees of freedom."""
    require(1 <= freedom <= 10**6)
    angle = math.atan(t / math.sqrt(freedom))
    term, series = math.cos(angle) ** (freedom % 2), 0.0
    for exponent in range(freedom % 2, freedom - 1, 2):
        series += term
        term *= math.cos(angle) ** 2 * (exponent + 1) / (exponent + 2)
    within = math.sin(angle) * series
    return (1 - ((angle + within) * 2 / math.pi if freedom % 2 else within)) / 2


def _t_tails(t: float, freedom: int, tails: int) -> float:
    require(t >= 0 and tails in (1, 2))
    return tails * _t_tail(t, freedom)


def _t_distribution(t: float, freedom: int, cumulative: bool) -> float:
    if cumulative:
        return 1 - _t_tail(t, freedom)
    scale = math.exp(math.lgamma((freedom + 1) / 2) - math.lgamma(freedom / 2)) / math.sqrt(freedom * math.pi)
    return scale * (1 + t * t / freedom) ** (-(freedom + 1) / 2)


def _payment(rate: float, periods: float, present: float, future: float = 0, early: float = 0) -> float:
    if not rate:
        return -(future + present) / periods
    growth = math.pow(rate + 1, periods)
    return (future + present * growth) * rate / ((rate + 1 if early else 1) * (1 - growth))


def _present_value(rate: float, periods: float, payment: float, future: float = 0, early: float = 0) -> float:
    if not rate:
        return -(periods * payment + future)
    growth = math.pow(rate + 1, periods)
    return ((1 - growth) / rate * (rate + 1 if early else 1) * payment - future) / growth


def _future_value(rate: float, periods: float, payment: float, present: float = 0, early: float = 0) -> float:
    if not rate:
        return -(present + periods * payment)
    growth = math.pow(rate + 1, periods)
    return (1 - growth) * (rate + 1 if early else 1) * payment / rate - present * growth


def _periods(rate: float, payment: float, present: float, future: float = 0, early: float = 0) -> float:
    if not rate:
        return -(future + present) / payment
    annuity = (rate + 1 if early else 1) * payment / rate
    sign = -1 if annuity < future else 1
    return (math.log(sign * (annuity - future)) - math.log(sign * (present + annuity))) / math.log(rate + 1)


def _total(*numbers: float) -> float:
    """From left to right, where Python's `sum` would compensate for rounding."""
    return reduce(add, numbers, 0.0)


def _mean(*numbers: float) -> float:
    require(numbers, Error.DIVISION)
    return _total(*numbers) / len(numbers)


def _variance(*numbers: float) -> float:
    require(len(numbers) > 1, Error.DIVISION)
    mean = _mean(*numbers)
    return _total(*((number - mean) ** 2 for number in numbers)) / (len(numbers) - 1)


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
}
_AGGREGATES: dict[str, Callable[..., float]] = {
    "AVEDEV": lambda *numbers: _mean(*(abs(number - _mean(*numbers)) for number in numbers)),
    "AVERAGE": _mean,
    "MAX": lambda *numbers: max(numbers, default=0),
    "MEDIAN": lambda *numbers: statistics.median(numbers),
    "MIN": lambda *numbers: min(numbers, default=0),
    "PRODUCT": lambda *numbers: math.prod(numbers) if numbers else 0,
    "STDEV": lambda *numbers: math.sqrt(_variance(*numbers)),
    "SUM": _total,
    "SUMSQ": lambda *numbers: _total(*(number * number for number in numbers)),
    "VAR": _variance,
}

MATH_FUNCTIONS = {
    **{name: Function("n", compute) for name, compute in _PLAIN.items()},
    **{name: Function("n*", compute, skips=(str, bool, NoneType)) for name, compute in _AGGREGATES.items()},
    "ATAN2": Function("nn", _angle),
    "BIN2DEC": Function("t", _from_base(2)),
    "CEILING": Function("nn", _to_multiple(ROUND_CEILING)),
    "COMBIN": Function("ii", _combinations),
    "COMPLEX": Function("nn|t", _complex),
    "DELTA": Function("nn", lambda left, right: int(left == right)),
    "FLOOR": Function("nn", _to_multiple(ROUND_FLOOR)),
    "FV": Function("nnn|nn", _future_value),
    "HEX2DEC": Function("t", _from_base(16)),
    "IMAGINARY": Function("t", lambda text: _complex_part(text, "imaginary")),
    "IMREAL": Function("t", lambda text: _complex_part(text, "real")),
    "LOG": Function("n|n", lambda number, base=10: math.log(number) / math.log(base)),
    "MOD": Function("nn", _modulo),
    "MROUND": Function("nn", _to_multiple(ROUND_HALF_UP)),
    "NPER": Function("nnn|nn", _periods),
    "NPV": Function("nn*", lambda rate, *flows: _total(*(flow / (1 + rate) ** n for n, flow in enumerate(flows, 1)))),
    "OCT2DEC": Function("t", _from_base(8)),
    "PI": Function("", lambda: math.pi),
    "PMT": Function("nnn|nn", _payment),
    "POISSON": Function("inb", _poisson),
    "POWER": Function("nn", math.pow),
    "PV": Function("nnn|nn", _present_value),
    "QUOTIENT": Function("nn", lambda left, right: math.trunc(divide(left, right))),
    "RAND": Function("", random.random),
    "RANDBETWEEN": Function("nn", lambda low, high: random.randint(math.ceil(low), max(math.ceil(low), int(high)))),
    "ROUND": Function("nn", rounded),
    "ROUNDDOWN": Function("nn", lambda number, places: rounded(number, places, ROUND_DOWN)),
    "ROUNDUP": Function("nn", lambda number, places: rounded(number, places, ROUND_UP)),
    "T.DIST": Function("nib", _t_distribution),
    "T.DIST.2T": Function("ni", lambda t, freedom: _t_tails(t, freedom, 2)),
    "T.DIST.RT": Function("ni", _t_tail),
    "TDIST": Function("nii", _t_tails),
    "TRUNC": Function("n|n", lambda number, places=0: rounded(number, places, ROUND_DOWN)),
}
