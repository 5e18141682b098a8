"""Tells a line end that ends a record from one that is inside an enclosure."""

import re

from engine.formats.delimited.splitting import Splitter

# How far before a block's last enclosure to look for one that settles the matter.
_TAIL_BYTES = 8192


class RecordEnds:
    """In UTF-8. It agrees with `Splitter.record_pattern`, and reads no line twice however long a field is."""

    def __init__(self, splitter: Splitter) -> None:
        self._quote = splitter.enclosure.encode()
        if not self._quote:
            return
        raw = splitter.for_bytes()
        quote, opening = re.escape(raw.enclosure), raw.opening_pattern
        record = rf"(?:{raw.bare_pattern}|{opening}{raw.enclosed_pattern}{quote}|(?!{opening})[^\r\n])*+"
        self._records = _compiled(rf"(?:{record}(?:[\r\n]++|\Z))*+")
        self._rest_of_field = _compiled(raw.enclosed_pattern + quote)
        # A single enclosure after plain text either closes a field or is text itself. Neither leaves a field open.
        marks = re.escape(raw.separator + raw.enclosure + raw.escape)
        self._settling = _compiled(rf"{quote}(?<=[^{marks}\r\n]{quote})(?!{quote})")

    def last_in(self, lines: bytes, *, inside: bool = False) -> int:
        """Where the last whole record of these lines ends, or 0. With `inside`, they start inside an enclosure."""
        if not self._quote or (last := lines.rfind(self._quote)) < 0:
            return 0 if inside else len(lines)
        end = last + len(self._quote)
        settled = self._settling.search(lines, max(last - _TAIL_BYTES, 0))
        if settled and self._records.fullmatch(lines, settled.end(), end):
            return len(lines)
        start = 0
        if inside:
            if not (closed := self._rest_of_field.match(lines)):
                return 0
            start = closed.end()
        records = self._records.match(lines, start)
        return records.end() if records and (records[0] or start == len(lines)) else 0


def _compiled(pattern: str) -> re.Pattern[bytes]:
    return re.compile(pattern.encode("latin-1"), re.DOTALL)
