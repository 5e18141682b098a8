"""Tells a file's fields from a sample of it, for Get fields. A column that a type might change stays text."""

import io
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from itertools import chain, count, islice
from typing import Any

from engine.connectors.files.compression import Compression, reading
from engine.connectors.files.listing import ListEntry, name_filter, walk
from engine.connectors.files.text import marked_codec
from engine.errors import HopError
from engine.formats.delimited.splitting import Splitter, UnclosedEnclosure
from engine.locations import Location
from engine.runtime.description import Given
from engine.values.field import Field
from engine.values.types import HopType

SEPARATORS = {",": "Comma", ";": "Semicolon", "$[09]": "Tab", "|": "Bar"}
ROWS = 1000
_BYTES = 4 * 2**20
# A double holds that many digits exactly.
_EXACT_DIGITS = 15
# A leading zero or plus belongs to a code, such as a postcode or a phone number.
_WHOLE = r"-?(?:0|[1-9][0-9]*)"
_DAYS = ("yyyy-MM-dd", "yyyy/MM/dd", "dd/MM/yyyy", "MM/dd/yyyy", "dd-MM-yyyy", "MM-dd-yyyy", "dd.MM.yyyy")
_TIMES = ("", " HH:mm", " HH:mm:ss", " HH:mm:ss.SSS", "'T'HH:mm:ss", "'T'HH:mm:ss.SSS")
_DIRECTIVES = {"yyyy": "%Y", "MM": "%m", "dd": "%d", "HH": "%H", "mm": "%M", "ss": "%S", "SSS": "%f"}
_DATE_PART = re.compile("|".join(_DIRECTIVES))


def sample_file(given: Given, entries: Iterable[ListEntry]) -> Location:
    """The first that is there."""
    project, named = given.context.project, [each for each in entries if given.resolve(each.name).strip()]
    for entry in named:
        wanted = name_filter(given.resolve(entry.wildcard), given.resolve(entry.exclusion))
        at_home = project.locate(given.resolve(entry.name))
        # A commit's files get to the home only when a job runs.
        for place in (project.source.locate(at_home), at_home):
            inside = (each for each in walk(place, entry.subfolders) if wanted(each.name))
            for file in inside if place.is_folder() else [place]:
                if file.exists() and not file.is_folder():
                    return file
    names = ", ".join(each.name for each in named)
    raise HopError(f"No file is found at {names}" if names else "Choose a file first")


def delimited_rows(
    file: Location, encoding: str, splitter: Splitter, compression: Compression = Compression.NONE
) -> list[list[str | None]]:
    if not splitter.separator:
        raise HopError("No separator is set")
    with reading(file, compression) as stream:
        start = stream.read(_BYTES)
    mark, codec = marked_codec(start, encoding)
    lines = io.StringIO(start.removeprefix(mark).decode(codec, errors="replace"), newline=None).readlines()
    rows = list(islice(_records(lines[:-1] if len(start) == _BYTES else lines, splitter), ROWS))
    if any("\ufffd" in (text or "") for row in rows for text in row):
        raise HopError(f"{file} is not in the encoding {codec}. Set the file's encoding first")
    return rows


def fields_in(rows: Sequence[Sequence[Any]], header_rows: int) -> list[Field]:
    """The first row has the names, if there is a header."""
    if not rows:
        raise HopError("The file is empty")
    names = unique_names(str(top).strip() if header_rows and top is not None else "" for top in rows[0])
    columns = ([row[place] for row in rows[header_rows:] if place < len(row)] for place in range(len(names)))
    return [field_for(values).but(name=name) for name, values in zip(names, columns, strict=True)]


def unique_names(wanted: Iterable[str]) -> list[str]:
    names: dict[str, str] = {}
    for number, name in enumerate(wanted, 1):
        spellings = chain([name or f"field_{number}"], (f"{name or 'field'}_{repeat}" for repeat in count(1)))
        free = next(each for each in spellings if each.lower() not in names)
        names[free.lower()] = free
    return list(names.values())


def values_by_path(document: Any) -> dict[tuple[str, str], list[Any]]:
    """The plain values of a JSON document, by their member's name and its JSON path."""
    found = defaultdict(list)

    def visit(value: Any, name: str, path: str) -> None:
        if isinstance(value, dict):
            for key, member in value.items():
                visit(member, key, path + (f".{key}" if key.isidentifier() else f"['{key}']"))
        elif isinstance(value, list):
            for item in value:
                visit(item, name, f"{path}[*]")
        else:
            found[name, path].append(value)

    visit(document, "", "$")
    return found


def field_for(values: Iterable[Any]) -> Field:
    """For texts, or for the typed values of a spreadsheet or of JSON. It has no name."""
    present = [each for each in values if each is not None and each != ""]
    kinds = set(map(type, present))
    if kinds == {str}:
        return _field_for_texts(set(present))
    if kinds == {bool}:
        return Field("", HopType.BOOLEAN)
    if kinds and kinds <= {date, datetime}:
        return Field("", HopType.DATE)
    if kinds and kinds <= {int, float, Decimal}:
        if all(abs(each) < 2**63 and each == int(each) for each in present):
            return Field("", HopType.INTEGER)
        return Field("", HopType.NUMBER if all(each == float(each) for each in present) else HopType.BIG_NUMBER)
    return Field("")


def _records(lines: Iterable[str], splitter: Splitter) -> Iterator[list[str | None]]:
    record = ""
    for line in islice(lines, 2 * ROWS):
        record += line
        with suppress(UnclosedEnclosure):
            if record != "\n":
                yield splitter.split_line(record.removesuffix("\n"))
            record = ""


def _field_for_texts(texts: set[str]) -> Field:
    def all_match(pattern: str) -> bool:
        return all(re.fullmatch(pattern, text) for text in texts)

    if all_match("Y|N|true|false|TRUE|FALSE"):
        return Field("", HopType.BOOLEAN)
    if all_match(_WHOLE):
        return Field("", HopType.INTEGER, mask="0") if all_match("-?[0-9]{1,18}") else Field("")
    for decimal, group in (".,", ",."):
        # 1,234 may also be a thousand and more.
        if all_match(rf"{_WHOLE}([{decimal}][0-9]+)?") and not all_match(r"-?[0-9]{1,3}(,[0-9]{3})?"):
            places = min(len(text.partition(decimal)[2]) for text in texts)
            kind = HopType.NUMBER if max(map(len, texts)) <= _EXACT_DIGITS else HopType.BIG_NUMBER
            # With room for more places than the sample has, so that no value is rounded when it is written.
            most = max(_EXACT_DIGITS, *map(len, texts))
            return Field("", kind, mask=f"0.{'0' * places}".ljust(most + 2, "#"), decimal=decimal, group=group)
    # Where days and months could be swapped, two masks fit.
    masks = [day + time for day in _DAYS for time in _TIMES if _fits_dates(day + time, texts)]
    return Field("", HopType.DATE, mask=masks[0]) if len(masks) == 1 else Field("")


def _fits_dates(mask: str, texts: set[str]) -> bool:
    plain = mask.replace("'", "")
    directives = _DATE_PART.sub(lambda part: _DIRECTIVES[part[0]], plain)
    try:
        return all(len(text) == len(plain) and datetime.strptime(text, directives) for text in texts)
    except ValueError:
        return False
