"""SQL as logs and errors show it."""

import re

from engine.connectors.databases.dialect import Dialect
from engine.masking import MASK, Mask

_SECRET = r"(?:password|pwd|credentials|secret\w*|token|(?:api|access|private|symmetric)_?key)"
_BEFORE_A_SECRET = re.compile(rf"({_SECRET}|identified\s+(with\s+\w+\s+)?(by|as))\s*=?\s*[(N]?$", re.IGNORECASE)
# Oracle takes it without quotes.
_BARE_PASSWORD = re.compile(r"(identified\s+by\s+)\w\S*", re.IGNORECASE)


def shown_sql(sql: str, dialect: Dialect) -> str:
    """On one line, without comments, and without what SQL itself marks as a secret."""
    shown: list[str] = []
    for kind, text in dialect.text.pieces(sql):
        if kind == "code":
            text = _BARE_PASSWORD.sub(rf"\1{MASK}", text)
        elif kind == "comment":
            text = " "
        elif text[1:-1] == dialect.password != "" or _BEFORE_A_SECRET.search(shown[-1]):
            text = f"'{MASK}'"
        else:
            text = Mask()(text)
        shown.append(text)
    return " ".join("".join(shown).split())
