"""Keeps secrets out of what is shown. These are the only patterns by which a secret is recognised in text.

Each pattern consumes what it scans, so that the time grows only with the length of the text.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from urllib.parse import quote

MASK = "********"

# A value that is only guessed to be a secret is left alone if it is so short that ordinary words hold it.
SHORTEST_GUESS = 4

Span = tuple[int, int]

_SECRET_NAME = re.compile(
    r"(password|passwd|passphrase|secret|token|pwd|(api|access|private|encoder|secret).?key|(?<![a-z])pass)(?![a-z])",
    re.IGNORECASE,
)
# Such a name tells where a secret is, or how it is used.
_ABOUT_A_SECRET = re.compile(r"(file|path|folder|url|name|type|field|plugin|_id)$", re.IGNORECASE)

# Logins. The group `secret` of each is the password.
_ORACLE_PASSWORD = r"""[\w$#]++/(?P<secret>"[^"\n]*+"|[^\s/@"]++)@"""
_LOGINS = [
    # scheme://user:password@host, but not scheme://host:port/ann@example.org
    re.compile(
        r"""://[^\s/:;?\[]*+:(?![/\\]|\d++[/;?#,"'])"""
        r"(?P<secret>(?:(?!://)[^\s@])++(?:@[^\s/?;@]*+(?=@))*+)@"
    ),
    # user/password@place, where what stands before or after it tells it from a path.
    re.compile(rf"(?i:\b(?:thin:|oci8?:|userid=|(?:sqlplus|sqlldr|expdp|impdp) ++(?:-\w++ ++)*+)){_ORACLE_PASSWORD}"),
    re.compile(rf"(?<![\w$#./\\-]){_ORACLE_PASSWORD}(?=//|\(|[\w.-]++:\d{{2,5}}\b|[A-Z][A-Z\d_]++(?![\w./-]))"),
]
_AUTHORIZATION = re.compile(r"""[aA]uthorization["']?[:=] *+["']?(?i:bearer|basic|token) ++(?P<secret>[\w.~+/=-]++)""")

# Settings: `name=value`, or `"name": "value"`. What leads one tells how its value ends.
_SETTING = re.compile(
    r"""(?P<lead>[?&(]|; *+)?(?<![\w.-])(?P<name>[\w.-]++)(?:=|(?P<spaces> ++=(?!=) *+)|["']: *+(?=["']))"""
)
# These are secrets only in a URL or a connection string.
_SECRET_OPTION = re.compile(r"pass|sig|(x-\w+-)?signature|accountkey", re.IGNORECASE)
_ENCLOSED = r"""\{(?:[^}\n]|\}\})*+\}?|"(?:[^"\\\n]|\\.|"")*+"?|'(?:[^'\\\n]|\\.|'')*+'?"""
# The quote or bracket that closes the text in which a setting stands.
_CLOSING = r"""(?:["'\])>][,.:)\]}]{0,3}(?:\s|$)|["'](?:,["']|[}<]))"""
_WORD = rf"(?:Encrypted )?(?:(?!{_CLOSING}|[;&](?:\w{{1,40}}|[A-Z][\w ]{{1,40}})=|[;,](?!\S))\S)*+"
_IN_A_QUERY = re.compile(rf"(?:{_ENCLOSED})?(?:(?!{_CLOSING})[^\s&])*+")
_VALUE_AFTER = {
    "?": _IN_A_QUERY,
    "&": _IN_A_QUERY,
    ";": re.compile(rf"(?:{_ENCLOSED})(?![^\s;])|[^;\n]*+(?=;)|(?:{_ENCLOSED})?{_WORD}"),
    "(": re.compile(rf"(?:{_ENCLOSED})?[^)\n]*+"),
    "": re.compile(rf"(?:{_ENCLOSED})(?![^\s;,}})\]])|(?:{_ENCLOSED})?{_WORD}"),
}
# A variable, a statement's parameter, a switch, or what is masked already.
_NO_SECRET = re.compile(r"(\$\{[^{}]*\}|%%\w+%%|\?|true|false|null|\[(\*{8})?\]?)?[,)]?", re.IGNORECASE)


@lru_cache(maxsize=4096)
def names_a_secret(name: str) -> bool:
    return bool(_SECRET_NAME.search(name)) and not _ABOUT_A_SECRET.search(name)


def secrets_within(value: str) -> list[str]:
    """Those in one value, such as a URL or a connection string."""
    return [value[start:end] for start, end in _spans_in_value(value)]


def masked_value(value: str) -> str:
    """One value without the secrets within it. For a message or a line of a log, use a Mask."""
    return _without(_spans_in_value(value), value)


class Mask:
    """Hides the secrets that it was told of, and those that the text itself marks as such."""

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        self._spellings: list[str] = []
        self.add(secrets)

    def add(self, secrets: Iterable[str]) -> None:
        spellings = set(self._spellings)
        for secret in filter(str.strip, secrets):
            # A key that a script prints reaches the log line by line.
            lines = (line.strip() for line in secret.splitlines())
            spellings |= {secret, quote(secret, safe="", errors="replace")}
            spellings |= {line for line in lines if len(line) >= SHORTEST_GUESS}
        self._spellings = sorted(spellings, key=len, reverse=True)

    def __call__(self, text: str) -> str:
        for spelling in self._spellings:
            text = text.replace(spelling, MASK)
        return _without(_spans(text), text)


def _without(spans: list[Span], text: str) -> str:
    pieces, place = [], 0
    for start, end in spans:
        if start >= place:
            pieces += [text[place:start], MASK]
        place = max(place, end)
    return "".join([*pieces, text[place:]])


def _spans_in_value(value: str) -> list[Span]:
    # No words follow a value, so a last password with spaces in it goes on to the end.
    return [(start, min(end, len(value))) for start, end in _spans(f"{value};") if start < len(value)]


def _spans(text: str) -> list[Span]:
    patterns = [*_LOGINS] if "@" in text else []
    if "uthorization" in text:
        patterns.append(_AUTHORIZATION)
    found = [match.span("secret") for pattern in patterns for match in pattern.finditer(text)]
    if "=" in text or '":' in text or "':" in text:
        found += _secret_settings(text)
    inner = (_inside_quotes(text, *span) for span in found)
    return sorted({(start, end) for start, end in inner if not _NO_SECRET.fullmatch(text[start:end].rstrip(";"))})


def _secret_settings(text: str) -> Iterator[Span]:
    place = 0
    while setting := _SETTING.search(text, place):
        place, lead = setting.end(), (setting["lead"] or "")[:1]
        if _sets_a_secret(setting) and (value := _VALUE_AFTER[lead].match(text, place)):
            yield value.span()
            place = value.end()


def _sets_a_secret(setting: re.Match[str]) -> bool:
    name = setting["name"]
    if _SECRET_OPTION.fullmatch(name):
        return bool(setting["lead"]) and setting["lead"] != "("
    if setting["lead"]:
        return names_a_secret(name)
    # Code and logged rows have `token = x`, and a shell's PWD is its folder.
    if setting["spaces"]:
        return name.lower().endswith(("password", "pwd"))
    return names_a_secret(name) and not (name in ("PWD", "OLDPWD") and setting.string.startswith("/", setting.end()))


def _inside_quotes(text: str, start: int, end: int) -> Span:
    is_enclosed = end - start > 1 and text[start] + text[end - 1] in ("{}", '""', "''")
    return (start + 1, end - 1) if is_enclosed else (start, end)
