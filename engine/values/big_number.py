"""Exact arithmetic on BigNumber values and columns."""

import decimal
from decimal import Decimal

# Python's default context rounds to 28 digits, so `a + b` on Decimals is not exact: use `EXACT.add(a, b)`.
EXACT = decimal.Context(prec=decimal.MAX_PREC, Emax=decimal.MAX_EMAX, Emin=decimal.MIN_EMIN)


def from_float(value: float) -> Decimal:
    """The shortest decimal that reads back as the same double, with Java's scale."""
    number = Decimal(repr(value))
    if not number.is_finite():
        raise ValueError("a BigNumber cannot hold it")
    if value and not 1e-3 <= abs(value) < 1e7:
        digits = len(number.normalize(EXACT).as_tuple().digits)
        number = number.quantize(Decimal((0, (1,), min(number.adjusted() - max(digits, 2) + 1, 0))), context=EXACT)
    return EXACT.plus(number)
