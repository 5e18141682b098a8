"""Reads the five fields of a cron expression."""

import re
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from croniter import CroniterError, croniter

from jobs.errors import Refused

# Stands for L among the days of the month.
LAST_DAY = 99

_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_ALLOWED = {
    "minute": "0 to 59",
    "hour": "0 to 23",
    "day of month": "1 to 31 or L for the last",
    "month": "1 to 12 or jan to dec",
    "day of week": "0 to 7 or sun to sat",
}
# croniter takes more, such as R for a random value.
_TERM = re.compile(r"l|(\*|(?P<low>[0-9]+)(-(?P<high>[0-9]+))?)(/[0-9]+)?")


class Field(NamedTuple):
    text: str
    # In order, with Sunday as 0.
    values: list[int]
    takes_all: bool

    @property
    def starred(self) -> bool:
        """In a crontab, that changes how the two day fields combine, and what happens when the clocks change."""
        return self.text.startswith("*")


class CronFields(NamedTuple):
    minute: Field
    hour: Field
    day: Field
    month: Field
    weekday: Field

    @property
    def on_either_day(self) -> bool:
        return not self.day.starred and not self.weekday.starred


def read_fields(expression: str) -> CronFields:
    texts = _NICKNAMES.get(expression.strip().lower(), expression).split()
    if len(texts) != len(_ALLOWED):
        raise Refused(f"A cron expression has 5 fields ({', '.join(_ALLOWED)}), not {len(texts)}", field="cron")
    return CronFields(*(_read_field(position, text) for position, text in enumerate(texts)))


@lru_cache(maxsize=1024)
def _read_field(position: int, given: str) -> Field:
    numbers = croniter.ALPHACONV[position]
    numbered = re.sub("[a-z]{3}", lambda word: str(numbers.get(word[0], word[0])), given.lower())
    terms = [_TERM.fullmatch(term) for term in numbered.split(",")]
    if all(terms):
        text = ",".join(_unambiguous(term) for term in terms if term)
        with suppress(CroniterError):
            return _expanded(position, text)
    name, allowed = list(_ALLOWED.items())[position]
    raise Refused(
        f"'{given}' is no {name}: use {allowed}, in a list (1,3), a range (1-3) or a step (*/2)", field="cron"
    )


def _unambiguous(term: re.Match[str]) -> str:
    """To croniter, 5-5 is the whole way round."""
    return term["low"] if term["high"] and int(term["low"]) == int(term["high"]) else term[0]


def _expanded(position: int, text: str) -> Field:
    alone = " ".join(text if each == position else "*" for each in range(len(_ALLOWED)))
    lowest, highest = croniter.RANGES[position]
    every_value = list(range(lowest, highest + 1))
    found = croniter.expand(alone)[0][position]
    values = every_value if found == ["*"] else sorted(LAST_DAY if each == "l" else int(each) for each in found)
    return Field(text, values, takes_all=set(values) >= set(every_value))
