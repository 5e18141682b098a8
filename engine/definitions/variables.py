"""Hop's variables, and the ways in which text refers to them."""

import re
from collections.abc import Callable, Iterable, Mapping

from engine.definitions.document import Parameter
from engine.errors import HopError

MAX_DEPTH = 50
MAX_VALUE_LENGTH = 64 * 2**20

_REFERENCES = (re.compile(r"%%(.*?)%%", re.DOTALL), re.compile(r"\$\{(.*?)\}", re.DOTALL))
# Narrower, as such signs also come about by chance, above all in passwords.
_PLAIN_REFERENCE = re.compile(r"\$\{([\w.-]+)\}|^%%([\w.-]+)%%$")
_HEX = re.compile(r"\$\[(.*?)\]")
_RESOLVER = re.compile(r"#\{([^:}]+):?([^}]*)\}")

# Takes a resolver's name, the rest of the reference and the variables. None leaves the reference as it is written.
Resolver = Callable[[str, str, "Variables"], str | None]


class Variables(dict[str, str]):
    resolver: Resolver | None = None

    def copy(self) -> "Variables":
        duplicate = Variables(self)
        duplicate.resolver = self.resolver
        return duplicate

    def resolve(self, text: str) -> str:
        """Unknown names stay as they are written."""
        if "$" not in text and "%%" not in text and "#{" not in text:
            return text
        for syntax in _REFERENCES:
            text = self._expand(syntax, text, (), {})
        text = _HEX.sub(lambda match: "".join(map(_character, match[1].split(","))), text)
        if resolver := self.resolver:
            text = _RESOLVER.sub(lambda match: _or(resolver(match[1], match[2], self), match[0]), text)
        return text

    def unset_in(self, text: str, *, is_password: bool = False) -> list[str]:
        """The names that would stay as they are written. A password that a variable holds may have any signs."""
        resolved = text
        for syntax in _REFERENCES:
            resolved = self._expand(syntax, resolved, (), {})
        searched = text if is_password and not _PLAIN_REFERENCE.fullmatch(resolved) else resolved
        names = (match[1] or match[2] for match in _PLAIN_REFERENCE.finditer(searched))
        return [name for name in names if name not in self]

    def activate(self, declared: Iterable[Parameter], values: Mapping[str, str]) -> None:
        """Makes each declared parameter a variable. One with neither value nor default blanks an inherited one."""
        for parameter in declared:
            fallback = parameter.default and (self.get(parameter.name) or parameter.default)
            self[parameter.name] = values.get(parameter.name) or fallback

    def _expand(self, syntax: re.Pattern[str], text: str, within: tuple[str, ...], known: dict[str, str]) -> str:
        length = 0

        def value_of(match: re.Match[str]) -> str:
            nonlocal length
            name = match[1]
            if name not in self:
                return match[0]
            if name in within or len(within) >= MAX_DEPTH:
                raise HopError(f"Variable '{name}' refers to itself: {' -> '.join((*within, name))}")
            if name not in known:
                known[name] = self._expand(syntax, self[name], (*within, name), known)
            if (length := length + len(known[name])) > MAX_VALUE_LENGTH:
                raise HopError(f"With variable '{name}' the text is too long: over {MAX_VALUE_LENGTH:,} characters")
            return known[name]

        return syntax.sub(value_of, text)


def names_in(text: str) -> list[str]:
    """The variables that it refers to itself."""
    return [name for syntax in _REFERENCES for name in syntax.findall(text)]


def _character(digits: str) -> str:
    try:
        return chr(int(digits, 16) & 0xFF)
    except ValueError:
        return "\0"


def _or(text: str | None, fallback: str) -> str:
    return fallback if text is None else text
