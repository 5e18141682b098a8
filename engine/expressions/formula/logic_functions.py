from collections.abc import Callable, Iterable
from types import NoneType

from engine.expressions.formula.cells import Cell, Error, Function, as_truth, as_value, compare, require


def _connective(combine: Callable[[Iterable[bool]], bool]) -> Function:
    def compute(*truths: bool) -> bool:
        require(truths, Error.VALUE)
        return combine(truths)

    return Function("b*", compute, skips=(str, NoneType))


def _choose(number: int, *choices: Cell) -> Cell:
    require(1 <= number <= len(choices), Error.VALUE)
    return choices[number - 1]


def _first_true(*pairs: Cell) -> Cell:
    require(len(pairs) % 2 == 0, Error.VALUE)
    chosen = (result for test, result in zip(pairs[::2], pairs[1::2], strict=True) if as_truth(test))
    return next(chosen, Error.NOT_AVAILABLE)


def _switch(cell: Cell, *cases: Cell) -> Cell:
    chosen = (result for case, result in zip(cases[::2], cases[1::2], strict=False) if compare(cell, case) == 0)
    return next(chosen, cases[-1] if len(cases) % 2 else Error.NOT_AVAILABLE)


def _is(*kinds: type) -> Function:
    return Function("a", lambda cell: type(cell) in kinds)


LOGIC_FUNCTIONS = {
    "AND": _connective(all),
    "CHOOSE": Function("ia*", _choose),
    "COUNT": Function("a*", lambda *cells: sum(type(cell) is float for cell in cells)),
    "COUNTA": Function("a*", lambda *cells: sum(cell is not None for cell in cells)),
    "COUNTBLANK": Function("a", lambda cell: int(cell in (None, ""))),
    "ERROR.TYPE": Function("a", lambda cell: [*Error].index(cell) + 1 if type(cell) is Error else Error.NOT_AVAILABLE),
    "FALSE": Function("", lambda: False),
    "IF": Function("ba|a", lambda test, then, otherwise=False: then if test else otherwise),
    "IFERROR": Function("aa", lambda cell, fallback: fallback if isinstance(cell, Error) else cell),
    "IFNA": Function("aa", lambda cell, fallback: fallback if cell is Error.NOT_AVAILABLE else cell),
    "IFS": Function("aa*", _first_true),
    "ISBLANK": _is(NoneType),
    "ISERR": Function("a", lambda cell: isinstance(cell, Error) and cell is not Error.NOT_AVAILABLE),
    "ISERROR": _is(Error),
    "ISEVEN": Function("n", lambda number: int(number) % 2 == 0),
    "ISLOGICAL": _is(bool),
    "ISNA": Function("a", lambda cell: cell is Error.NOT_AVAILABLE),
    "ISNONTEXT": _is(float, bool, Error, NoneType),
    "ISNUMBER": _is(float),
    "ISODD": Function("n", lambda number: int(number) % 2 == 1),
    # It is given nothing where its argument is a field.
    "ISREF": Function("a", lambda *others: not others, skips=(object,)),
    "ISTEXT": _is(str),
    "N": Function("a", lambda cell: 0 if isinstance(cell, str) else float(as_value(cell) or 0)),
    "NA": Function("", lambda: Error.NOT_AVAILABLE),
    "NOT": Function("b", lambda truth: not truth),
    "OR": _connective(any),
    "SWITCH": Function("vaa*", _switch),
    "TRUE": Function("", lambda: True),
}
