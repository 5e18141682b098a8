"""Keeps secrets out of what is shown. These are the only patterns by which a secret is recognised in text.

Each pattern consumes what it scans, so that the time grows only with the length of the text.
"""

import re
import threading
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

# How a pipeline's author writes secrets down, in its options and in code. A log's prose would match these too often.
_CREDENTIAL_NAME = re.compile(r"(authorization|(?<![a-z])auth|cookie|credentials?|signature|-key)$", re.IGNORECASE)
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WRITTEN = [
    re.compile(r"\bEncrypted (?P<secret>-?[0-9a-fA-F]{8,}+)|\bAES2? (?P<encoded>[\w+/=]{16,}+)"),
    re.compile(r"\b(?:Bearer|Basic) ++(?P<secret>(?![a-z]++(?![\w.~+/=-]))[\w.~+/=-]{8,}+)"),
    re.compile(r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----(?P<secret>(?:(?!-----END)[\s\S])++)"),
    re.compile(rf"(?i:\bidentified\s++(?:with\s++\S++\s++)?by)\s++(?P<secret>{_ENCLOSED}|[^\s;]++)"),
    # curl -u user:password, mysql -ppassword, sshpass -p password
    re.compile(r"""(?<!\S)(?:-u|--user)[ =]++["']?[^\s:]++:(?P<secret>[^\s"']++)"""),
    re.compile(rf"\b(?:(?:mysql|mariadb)\w*+ [^\n]{{0,200}}?(?<!\S)-p|sshpass -p *+)(?P<secret>{_ENCLOSED}|\S++)"),
]
# A name, and the value that follows it. That is a secret if the name says so.
_QUOTED_OR_WORD = re.compile(rf"{_ENCLOSED}|\S++")
_NAMED_VALUES = {
    # token = "x", PASSWORD 'x', apiKey: 'x'
    re.compile(r"""(?<![\w.-])([\w.-]++)(?:["'\]]{0,2}+\s*+[:=]{1,3}+>?\s*+| ++)[NE]?(?=["'])"""): _QUOTED_OR_WORD,
    # set("token", "x")
    re.compile(r"""\(\s*+["']([\w.-]++)["']\s*+,\s*+(?=["'])"""): _QUOTED_OR_WORD,
    # --password x
    re.compile(r"(?<!\S)--([\w-]++) ++(?!-)"): _QUOTED_OR_WORD,
    # X-Api-Key: x
    re.compile(r"""(?:^ *+|["'])([\w-]++): ++""", re.MULTILINE): re.compile(r"""[^\n"']++"""),
    # <password>x
    re.compile(r"<(?:\w++:)?([\w.-]++)(?: [^<>]*+)?(?<!/)>(?:<!\[CDATA\[)?"): re.compile(r"[^<]++"),
}


@lru_cache(maxsize=4096)
def names_a_secret(name: str) -> bool:
    return bool(_SECRET_NAME.search(name)) and not _ABOUT_A_SECRET.search(name)


@lru_cache(maxsize=4096)
def names_a_credential(name: str) -> bool:
    """Wider than `names_a_secret`: also `tokenValue`, and headers such as Authorization."""
    return names_a_secret(_WORD_START.sub("_", name)) or bool(_CREDENTIAL_NAME.search(name))


def secrets_within(value: str) -> list[str]:
    """Those in one value, such as a URL or a connection string."""
    return [value[start:end] for start, end in _spans_in_value(value)]


def masked_value(value: str) -> str:
    """One value without the secrets within it. For a message or a line of a log, use a Mask."""
    return _without(_spans_in_value(value), value)


def hidden_parts(text: str, shown: str) -> list[str]:
    """What each mask in `shown` stands for."""
    first, *between = shown.split(MASK)
    parts, start = [], len(first)
    for at, following in enumerate(between, 1):
        end = len(text) - len(following) if at == len(between) else text.index(following, start)
        parts.append(text[start:end])
        start = end + len(following)
    return parts


def with_hidden_parts(shown: str, parts: Iterable[str]) -> str:
    first, *between = shown.split(MASK)
    return first + "".join(part + following for part, following in zip(parts, between, strict=True))


class Mask:
    """Hides the secrets that it was told of, and those that the text itself marks as such."""

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        self._spellings: list[str] = []
        # Transforms learn secrets at the same time.
        self._adding = threading.Lock()
        self.add(secrets)

    @property
    def spellings(self) -> list[str]:
        """All that it has been told to hide."""
        return self._spellings

    def add(self, secrets: Iterable[str]) -> None:
        spellings: set[str] = set()
        for secret in filter(str.strip, secrets):
            # A key that a script prints reaches the log line by line.
            lines = (line.strip() for line in secret.splitlines())
            spellings |= {secret, quote(secret, safe="", errors="replace")}
            spellings |= {line for line in lines if len(line) >= SHORTEST_GUESS}
        with self._adding:
            self._spellings = sorted(spellings.union(self._spellings), key=len, reverse=True)

    def __call__(self, text: str) -> str:
        return self._hide(_spans(text), text)

    def written(self, text: str) -> str:
        """For an option's text or code."""
        return self._hide([*_written_spans(text), *_spans_in_value(text)], text)

    def _hide(self, marked: list[Span], text: str) -> str:
        """All are looked for at once, so that masking one hides no other's mark."""
        known = (spelling for spelling in self._spellings if spelling in text)
        found = [match.span() for spelling in known for match in re.finditer(re.escape(spelling), text)]
        return _without(sorted([*found, *marked]), text)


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
    return _real_secrets(found, text)


def _real_secrets(found: list[Span], text: str) -> list[Span]:
    inner = (_inside_quotes(text, *span) for span in found)
    return sorted({(start, end) for start, end in inner if not _NO_SECRET.fullmatch(text[start:end].rstrip(";"))})


def _written_spans(text: str) -> list[Span]:
    found = [match.span(match.lastgroup or 0) for pattern in _WRITTEN for match in pattern.finditer(text)]
    found += (span for name, value in _NAMED_VALUES.items() for span in _values_of_credentials(name, value, text))
    return _real_secrets(found, text)


def _values_of_credentials(name_pattern: re.Pattern[str], value_pattern: re.Pattern[str], text: str) -> Iterator[Span]:
    place = 0
    while named := name_pattern.search(text, place):
        place = named.end()
        if names_a_credential(named[1]) and (value := value_pattern.match(text, place)):
            yield value.span()
            place = value.end()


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
