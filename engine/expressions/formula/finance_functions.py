import math

from engine.expressions.formula.cells import Function
from engine.expressions.formula.statistical_functions import total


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


def _interest(rate: float, period: int, periods: int, present: float) -> float:
    return rate * _future_value(rate, period - 1, _payment(rate, periods, present), present)


def _principal(rate: float, period: int, periods: int, present: float) -> float:
    return _payment(rate, periods, present) - _interest(rate, period, periods, present)


FINANCE_FUNCTIONS = {
    "FV": Function("nnn|nn", _future_value),
    "IPMT": Function("niin", _interest),
    "NPER": Function("nnn|nn", _periods),
    "NPV": Function("nn*", lambda rate, *flows: total(*(flow / (1 + rate) ** n for n, flow in enumerate(flows, 1)))),
    "PMT": Function("nnn|nn", _payment),
    "PPMT": Function("niin", _principal),
    "PV": Function("nnn|nn", _present_value),
}
