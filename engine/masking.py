"""Keeps secrets out of what a run reports."""

import re
from collections.abc import Iterable
from urllib.parse import quote

MASK = "********"

# A value that is only guessed to be a secret is left alone if it is so short that ordinary words hold it.
SHORTEST_GUESS = 4

_SECRET_NAME = re.compile(
    r"(password|passwd|passphrase|secret|token|pwd|(api|access|private|encoder).?key|(?<![a-z])pass)(?![a-z])",
    re.IGNORECASE,
)
# Such a name tells where a secret is, or how it is used.
_ABOUT_A_SECRET = re.compile(r"(file|path|folder|url|name|type|field|plugin|_id)$", re.IGNORECASE)
_URL_PASSWORD = re.compile(r"(://[^\s/:@]*:)[^\s/@]+@")


def names_a_secret(name: str) -> bool:
    return bool(_SECRET_NAME.search(name)) and not _ABOUT_A_SECRET.search(name)


class Mask:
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
        return _URL_PASSWORD.sub(rf"\1{MASK}@", text) if "@" in text else text
