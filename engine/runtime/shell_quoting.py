"""Tells how a POSIX shell reads a place in a script, from the text before it."""

import re
from typing import NamedTuple

BARE, SINGLE, DOUBLE, DOCUMENT, LITERAL_DOCUMENT = "", "'", '"', "<<", "<<'"

_IN_CODE = re.compile(
    r"""\\.|(?<![^\s;])#[^\n]*|(?<!<)<<-?[ \t]*(?P<quote>['"\\]?)(?P<end>[A-Za-z_]\w*)['"]?|&&|['"`();\n]""", re.DOTALL
)
_IN_QUOTES = {SINGLE: re.compile("'"), DOUBLE: re.compile(r'\\.|\$\(|["`]', re.DOTALL)}
_CLOSERS = {SINGLE: "'", DOUBLE: '"', "`": "`", "(": ")", "$(": ")"}


class Place(NamedTuple):
    quoting: str
    # The command that it is in, up to there.
    command: str


def place_after(text: str) -> Place:
    opened, position, start = [BARE], 0, 0
    while token := _IN_QUOTES.get(opened[-1], _IN_CODE).search(text, position):
        sign, position = token[0], token.end()
        if sign == _CLOSERS.get(opened[-1]):
            opened.pop()
        elif sign in _CLOSERS:
            opened.append(sign)
        elif sign in (";", "\n", "&&") and len(opened) == 1:
            start = position
        elif sign.startswith("<<") and (body := text.find("\n", position)) >= 0:
            end = re.compile(rf"\n\t*{token['end']}(?=\n)").search(text, body)
            if not end:
                return Place(LITERAL_DOCUMENT if token["quote"] else DOCUMENT, text[start:body])
            text = text[:body] + text[end.end() :]
    return Place(opened[-1] if opened[-1] in _IN_QUOTES else BARE, text[start:])
