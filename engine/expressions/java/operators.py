"""Typed pieces of an expression, and what Java's operators make of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from engine.errors import DefinitionError
from engine.expressions.java import typing_rules as rules
from engine.expressions.java.typing_rules import BOXES, NUMBERS, checked, present, primitive, promoted, to_primitive
from engine.expressions.java_format import to_string

Evaluator = Callable[[Sequence[Any]], Any]


@dataclass(frozen=True, slots=True)
class Term:
    type: str
    evaluate: Evaluator

    def as_type(self, kind: str) -> Evaluator:
        """Unboxed and widened, if `kind` is primitive."""
        evaluate = self.evaluate
        if kind == self.type or kind not in BOXES:
            return evaluate
        if primitive(self.type) == kind:
            return lambda row: present(evaluate(row))
        return lambda row: to_primitive(kind, evaluate(row))


def constant(kind: str, value: Any) -> Term:
    return Term(kind, lambda _: value)


def unary(sign: str, term: Term) -> Term:
    if sign == "!":
        truth = _condition(term)
        return Term("boolean", lambda row: not truth(row))
    return binary("*", constant("int", int(f"{sign}1")), term)


def binary(sign: str, left: Term, right: Term) -> Term:
    if sign in ("&&", "||"):
        p, q = _condition(left), _condition(right)
        return Term("boolean", (lambda row: p(row) and q(row)) if sign == "&&" else (lambda row: p(row) or q(row)))
    if sign == "+" and "String" in (left.type, right.type):
        return _applied("String", lambda a, b: to_string(a) + to_string(b), left.evaluate, right.evaluate)
    kind = promoted(left.type, right.type)
    # Java compares two objects by identity, which depends on where they came from. Here their values decide.
    if sign in ("==", "!=") and not (kind and (left.type in BOXES or right.type in BOXES)):
        return _applied("boolean", rules.COMPARISONS[sign], left.evaluate, right.evaluate)
    if sign in rules.BITWISE and not kind:
        return _applied("boolean", rules.BITWISE[sign], _condition(left), _condition(right))
    if not kind or (kind == "double" and sign in rules.BITWISE):
        raise DefinitionError(f"Java has no {left.type} {sign} {right.type}")
    first, second = left.as_type(kind), right.as_type(kind)
    if sign in rules.COMPARISONS:
        return _applied("boolean", rules.COMPARISONS[sign], first, second)
    if kind == "double":
        return _applied(kind, rules.ON_DOUBLES[sign], first, second)
    operation = rules.ON_WHOLES[sign]
    return Term(kind, lambda row: checked(operation(first(row), second(row)), kind))


def choice(test: Term, then: Term, otherwise: Term) -> Term:
    kinds = {then.type, otherwise.type}
    if len(kinds - {"null"}) == 1:
        (kind,) = kinds - {"null"}
        kind = BOXES.get(kind, kind) if "null" in kinds else kind
    elif len(shared := set(map(primitive, kinds))) == 1:
        (kind,) = shared
    else:
        kind = promoted(*kinds) or ("Date" if kinds == {"Date", "Timestamp"} else "Object")
    truth, first, second = _condition(test), then.as_type(kind), otherwise.as_type(kind)
    return Term(kind, lambda row: first(row) if truth(row) else second(row))


def cast(kind: str, term: Term) -> Term:
    between_numbers = kind in NUMBERS and primitive(term.type) in NUMBERS
    if not (between_numbers or rules.fits(term.type, kind)):
        raise DefinitionError(f"Java cannot cast {term.type} to {kind}")
    return Term(kind, term.as_type(kind))


def array(kind: str, items: list[Term]) -> Term:
    if misfit := next((item for item in items if not rules.fits(item.type, kind)), None):
        raise DefinitionError(f"an array of {kind} cannot hold a {misfit.type}")
    return Term(f"{kind}[]", lambda row: [item.evaluate(row) for item in items])


def _condition(term: Term) -> Evaluator:
    if primitive(term.type) != "boolean":
        raise DefinitionError(f"a condition should be boolean, not {term.type}")
    return term.as_type("boolean")


def _applied(kind: str, operation: rules.Operation, first: Evaluator, second: Evaluator) -> Term:
    return Term(kind, lambda row: operation(first(row), second(row)))
