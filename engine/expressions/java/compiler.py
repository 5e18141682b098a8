"""Turns the syntax of a Java expression into a typed function of a row."""

import difflib
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from engine.errors import DefinitionError, MissingField, UnsupportedError
from engine.expressions.grammar import Syntax, branches, parse, word
from engine.expressions.java import operators
from engine.expressions.java.library import CONSTANTS, METHODS, Method, index_methods, without_package
from engine.expressions.java.operators import Evaluator, Term, constant
from engine.expressions.java.typing_rules import present

_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|([0-3]?[0-7]?[0-7])|(.))")
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", '"': '"', "'": "'", "\\": "\\"}
_CLASS_PATH = re.compile(r"([a-z]\w*\.)+[A-Z]\w*")
_CONSTANT_PATH = re.compile(r"(\w+\.)*[A-Z]\w*\.[A-Z\d_]+")


def read_java(text: str) -> Syntax:
    """Raises UnsupportedError for Java that no types of fields could make runnable here."""
    syntax = parse(__package__, text, "the Java expression")
    methods = _methods({})
    for node in syntax.iter_subtrees():
        if _CONSTANT_PATH.fullmatch(_path(node)) and without_package(_path(node)) not in CONSTANTS:
            raise UnsupportedError(f"Java's {_path(node)} in an expression")
        static = _static_name(node)
        if not static or static in methods:
            continue
        # Before a dot, a lone name may be a field as well as a class.
        path = _path(branches(node)[0]) if node.data == "method" else ""
        if node.data != "method" or _CLASS_PATH.fullmatch(path) or f"#{word(node)}" not in methods:
            called = f"new {word(node)}" if node.data == "new" else f"{path}.{word(node)}".lstrip(".")
            raise UnsupportedError(f"Java's {called}() in an expression")
    return syntax


def names_in(node: Syntax) -> Iterator[str]:
    """Those that are neither a class nor a constant, and so should be fields. It needs no types."""
    if without_package(_path(node)) in CONSTANTS:
        return
    if node.data == "name":
        yield word(node)
    starts_with_class = node.data == "method" and _static_name(node) in _methods({})
    for part in branches(node)[1:] if starts_with_class else branches(node):
        yield from names_in(part)


class Compiler:
    """`types` has the Java type of each field. `used` collects those that the evaluator takes, in its order."""

    def __init__(self, types: Mapping[str, str], properties: Mapping[str, str]) -> None:
        self.used: list[str] = []
        self._types = types
        self._methods = _methods(properties)

    def term(self, node: Syntax) -> Term:
        parts, name = branches(node), word(node)
        match node.data:
            case "literal":
                return _literal(name)
            case "name" | "member":
                return self._named(node)
            case "binary":
                return operators.binary(name, self.term(parts[0]), self.term(parts[1]))
            case "unary":
                return operators.unary(name, self.term(parts[0]))
            case "cast":
                return operators.cast(name.strip("() \t\r\n"), self.term(parts[0]))
            case "choice":
                return operators.choice(*map(self.term, parts))
            case "array":
                return operators.array(without_package(name), [*map(self.term, parts)])
            case "item":
                return _call("[]", [Method("String", ("String[]", "int"), _item)], [*map(self.term, parts)])
        arguments = [*map(self.term, branches(parts[-1]))]
        static = _static_name(node)
        if static in self._methods and _path(parts[0]) not in self._types:
            return _call(static, self._methods[static], arguments)
        return _call(name, self._methods.get(f"#{name}", []), [self.term(parts[0]), *arguments])

    def _named(self, node: Syntax) -> Term:
        path = _path(node)
        if path in self._types:
            if path not in self.used:
                self.used.append(path)
            position = self.used.index(path)
            return Term(self._types[path], lambda row: row[position])
        if without_package(path) in CONSTANTS:
            return constant(*CONSTANTS[without_package(path)])
        if node.data == "name":
            spellings = {name.lower(): name for name in self._types}
            nearest = difflib.get_close_matches(path.lower(), spellings, n=1)
            guess = f"Did you mean '{spellings[nearest[0]]}'? " if nearest else ""
            raise MissingField(
                f"'{path}' is no field, nor Java that runs here. {guess}The fields are: {', '.join(self._types)}"
            )
        if word(node) != "length":
            raise UnsupportedError(f"Java's {path or word(node)} is not available")
        return _call("length", [Method("int", ("String[]",), len)], [self.term(branches(node)[0])])


def _methods(properties: Mapping[str, str]) -> dict[str, list[Method]]:
    return METHODS | index_methods({"String System.getProperty(String [String?])": properties.get})


def _path(node: Syntax) -> str:
    """`a.b.c` for such a chain of names, and blank for anything else."""
    if node.data == "member" and (owner := _path(branches(node)[0])):
        return f"{owner}.{word(node)}"
    return word(node) if node.data == "name" else ""


def _static_name(node: Syntax) -> str:
    """What a call is called in the library if it is a static one."""
    if node.data == "method":
        return f"{without_package(_path(branches(node)[0]))}.{word(node)}"
    return {"new": f"{without_package(word(node))}.new", "function": f"HopFunctions.{word(node)}"}.get(node.data, "")


def _call(name: str, overloads: Sequence[Method], arguments: list[Term]) -> Term:
    given = [argument.type for argument in arguments]
    for method in overloads:
        if (wanted := method.parameters_for(given)) is not None:
            return Term(method.returns, _applied(method.compute, [*map(_passed, arguments, wanted)]))
    raise UnsupportedError(f"Java's {name} is not available for ({', '.join(given)})")


def _applied(compute: Callable[..., Any], arguments: list[Evaluator]) -> Evaluator:
    return lambda row: compute(*[argument(row) for argument in arguments])


def _passed(argument: Term, parameter: str) -> Evaluator:
    evaluate = argument.as_type(parameter)
    return evaluate if parameter.endswith("?") else lambda row: present(evaluate(row))


def _item(items: list[str], position: int) -> str:
    if not 0 <= position < len(items):
        raise ValueError(f"there is no item {position} among {len(items)}")
    return items[position]


def _literal(text: str) -> Term:
    if text[0] in "\"'":
        units = _ESCAPE.sub(_unescaped, text[1:-1]).encode("utf-16-le", "surrogatepass")
        return constant("String" if text[0] == '"' else "char", units.decode("utf-16-le", "replace"))
    digits = text.lower().replace("_", "")
    if not digits.startswith("0x") and re.search("[.ed]", digits):
        return constant("double", float(digits.removesuffix("d")))
    base = 16 if digits.startswith("0x") else 8 if re.fullmatch("0[0-7]+l?", digits) else 10
    number = int(digits.removesuffix("l"), base)
    if number >= 2**63:
        raise DefinitionError(f"{text} is too large for Java's long")
    return constant("long" if digits.endswith("l") or number >= 2**31 else "int", number)


def _unescaped(found: re.Match[str]) -> str:
    unit, octal, letter = found.groups()
    if letter and letter not in _ESCAPED:
        raise DefinitionError(f"\\{letter} is no escape in Java. For the backslash itself, write \\\\")
    return _ESCAPED[letter] if letter else chr(int(unit, 16) if unit else int(octal, 8))
