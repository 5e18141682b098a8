"""Aggregates of a function's arguments, and distributions."""

import math
import statistics
from collections.abc import Callable
from functools import reduce
from operator import add
from types import NoneType

from engine.expressions.formula.cells import Error, Function, require


def total(*numbers: float) -> float:
    """From left to right, where Python's `sum` would compensate for rounding."""
    return reduce(add, numbers, 0.0)


def _mean(*numbers: float) -> float:
    require(numbers, Error.DIVISION)
    return total(*numbers) / len(numbers)


def _squared_deviations(*numbers: float) -> float:
    mean = _mean(*numbers)
    return total(*((number - mean) ** 2 for number in numbers))


def _variance(*numbers: float) -> float:
    require(len(numbers) > 1, Error.DIVISION)
    return _squared_deviations(*numbers) / (len(numbers) - 1)


def _population_variance(*numbers: float) -> float:
    require(len(numbers) > 1)
    return _squared_deviations(*numbers) / len(numbers)


def _mode(*numbers: float) -> float:
    require(len(set(numbers)) < len(numbers), Error.NOT_AVAILABLE)
    return statistics.mode(numbers)


def _normal(value: float, mean: float = 0, deviation: float = 1, cumulative: bool = True) -> float:
    require(deviation > 0)
    distribution = statistics.NormalDist(mean, deviation)
    return distribution.cdf(value) if cumulative else distribution.pdf(value)


def _normal_quantile(chance: float, mean: float = 0, deviation: float = 1) -> float:
    require(deviation > 0)
    return statistics.NormalDist(mean, deviation).inv_cdf(chance)


def _standardized(value: float, mean: float, deviation: float) -> float:
    require(deviation > 0)
    return (value - mean) / deviation


def _poisson(events: int, mean: float, cumulative: bool) -> float:
    require(0 <= events <= 170 and mean >= 0)
    counts = range(0 if cumulative else events, events + 1)
    return total(*(mean**count * math.exp(-mean) / math.factorial(count) for count in counts))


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


_AGGREGATES: dict[str, Callable[..., float]] = {
    "AVEDEV": lambda *numbers: _mean(*(abs(number - _mean(*numbers)) for number in numbers)),
    "AVERAGE": _mean,
    "DEVSQ": _squared_deviations,
    "GEOMEAN": lambda *numbers: statistics.geometric_mean(numbers),
    "MAX": lambda *numbers: max(numbers, default=0),
    "MEDIAN": lambda *numbers: statistics.median(numbers),
    "MIN": lambda *numbers: min(numbers, default=0),
    "MODE": _mode,
    "PRODUCT": lambda *numbers: math.prod(numbers) if numbers else 0,
    "SUM": total,
    "SUMSQ": lambda *numbers: total(*(number * number for number in numbers)),
    **dict.fromkeys(("STDEV", "STDEV.S"), lambda *numbers: math.sqrt(_variance(*numbers))),
    **dict.fromkeys(("STDEVP", "STDEV.P"), lambda *numbers: math.sqrt(_population_variance(*numbers))),
    **dict.fromkeys(("VAR", "VAR.S"), _variance),
    **dict.fromkeys(("VARP", "VAR.P"), _population_variance),
}

STATISTICAL_FUNCTIONS = {
    **{name: Function("n*", compute, skips=(str, bool, NoneType)) for name, compute in _AGGREGATES.items()},
    **dict.fromkeys(("NORMDIST", "NORM.DIST"), Function("nnnb", _normal)),
    **dict.fromkeys(("NORMINV", "NORM.INV"), Function("nnn", _normal_quantile)),
    **dict.fromkeys(("NORMSINV", "NORM.S.INV"), Function("n", _normal_quantile)),
    **dict.fromkeys(("POISSON", "POISSON.DIST"), Function("inb", _poisson)),
    "NORMSDIST": Function("n", _normal),
    "STANDARDIZE": Function("nnn", _standardized),
    "T.DIST": Function("nib", _t_distribution),
    "T.DIST.2T": Function("ni", lambda t, freedom: _t_tails(t, freedom, 2)),
    "T.DIST.RT": Function("ni", _t_tail),
    "TDIST": Function("nii", _t_tails),
}
