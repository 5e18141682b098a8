"""SQL as logs and errors show it."""

import re

from engine.databases.dialect import Dialect

_MASK = "********"
_SECRET = r"(?:password|pwd|credentials|secret\w*|token|(?:api|access|private|symmetric)_?key)"
_BEFORE_A_SECRET = re.compile(rf"({_SECRET}|identified\s+(with\s+\w+\s+)?(by|as))\s*=?\s*[(N]?$", re.IGNORECASE)
# In a connection string or a URL.
_SETTING_A_SECRET = re.compile(rf"""({_SECRET}\s*=\s*)[^\s;&'"]+|(://[^\s/:@]*:)[^\s/@]+(?=@)""", re.IGNORECASE)
# Oracle takes it without quotes.
_BARE_PASSWORD = re.compile(r"(identified\s+by\s+)\w\S*", re.IGNORECASE)


def shown_sql(sql: str, dialect: Dialect) -> str:
    """On one line, without comments, and without what SQL itself marks as a secret."""
    shown: list[str] = []
    for kind, text in dialect.text.pieces(sql):
        if kind == "code":
            text = _BARE_PASSWORD.sub(rf"\1{_MASK}", text)
        elif kind == "comment":
            text = " "
        elif text[1:-1] == dialect.password != "" or _BEFORE_A_SECRET.search(shown[-1]):
            text = f"'{_MASK}'"
        else:
            text = _SETTING_A_SECRET.sub(rf"\1\2{_MASK}", text)
        shown.append(text)
    return " ".join("".join(shown).split())
