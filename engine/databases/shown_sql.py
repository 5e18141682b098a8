"""SQL as logs and errors show it."""

import re

from engine.databases.dialect import Dialect

_MASK = "********"
_BEFORE_A_SECRET = re.compile(
    r"(password|identified\s+(with\s+\w+\s+)?(by|as)|credentials|secret\w*|token|_key)\s*=?\s*[(N]?$", re.IGNORECASE
)
_SETTING_A_SECRET = re.compile(
    r"""((?:password|pwd|secret\w*|token)\s*=\s*)[^\s;&'"]+|(://[^\s/:@]*:)[^\s/@]+(?=@)""", re.I
)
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
