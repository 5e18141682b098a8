"""Date masks that are valid, and so obeyed, but are unlikely to mean what their author thought."""

import re
from collections.abc import Iterator

_QUOTED = re.compile(r"'[^']*'")


def doubts_about(mask: str) -> Iterator[str]:
    letters = _QUOTED.sub(" ", mask)

    def has(any_of: str) -> bool:
        return any(letter in letters for letter in any_of)

    if has("m") and has("ydY") and not has("HhKkM"):
        yield "'mm' is minutes, and the month is 'MM'"
    if re.search(r"[Hh]:MM|MM:ss", letters):
        yield "'MM' is the month, and minutes are 'mm'"
    if has("Y") and has("Mmd") and not has("w"):
        yield "'YYYY' is the week's year, which differs from 'yyyy' around New Year"
    if has("D") and has("Mm"):
        yield "'DD' is the day of the year, and the day of the month is 'dd'"
    if has("h") and has("m") and not has("a"):
        yield "'hh' runs from 1 to 12, and the 24-hour clock is 'HH'"
    if re.search(r"mm:SS(?!S)", letters):
        yield "'SS' is milliseconds, and seconds are 'ss'"
