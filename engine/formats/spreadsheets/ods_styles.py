"""Excel's number formats as OpenDocument's cell styles."""

import re
import zlib
from copy import deepcopy

from lxml import etree

from engine.formats.spreadsheets.package import Element

NAMESPACES = {
    **{
        name: f"urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"
        for name in ("office", "table", "text", "style", "config")
    },
    "number": "urn:oasis:names:tc:opendocument:xmlns:datastyle:1.0",
    "of": "urn:oasis:names:tc:opendocument:xmlns:of:1.2",
    "dc": "http://purl.org/dc/elements/1.1/",
    "xlink": "http://www.w3.org/1999/xlink",
}
_DATE_PART = re.compile(r"(?P<minutes>(?<=h.)mm?|mm?(?=.s))|(?P<seconds>ss?(?:\.[s0]+)?)|([ymdh])\3*|.", re.IGNORECASE)
_DATE_TAGS = {"y": "year", "m": "month", "d": "day", "h": "hours"}


def named(name: str) -> str:
    """`table:name` as lxml spells it."""
    prefix, local = name.split(":")
    return f"{{{NAMESPACES[prefix]}}}{local}"


def add(parent: Element, tag: str, attributes: dict[str, str] | None = None) -> Element:
    return etree.SubElement(parent, named(tag), {named(name): value for name, value in (attributes or {}).items()})


def style_with_format(styles: Element, base: str | None, number_format: str, *, is_date: bool) -> str:
    """The name of a cell style like `base` but for its format, which is added to the automatic styles."""
    name = f"hop{zlib.crc32(f'{base} {number_format} {is_date}'.encode()):08x}"
    existing = {each.get(named("style:name")): each for each in styles}
    if name not in existing:
        (_add_date_style if is_date else _add_number_style)(styles, f"N{name}", number_format)
        if base in existing:
            styles.append(style := deepcopy(existing[base]))
        else:
            style = add(
                styles, "style:style", {"style:family": "table-cell", "style:parent-style-name": base or "Default"}
            )
        style.attrib.update({named("style:name"): name, named("style:data-style-name"): f"N{name}"})
    return name


def _add_date_style(styles: Element, name: str, mask: str) -> None:
    style = add(styles, "number:date-style", {"style:name": name})
    for part in _DATE_PART.finditer(mask):
        text = part[0].lower()
        tag = part.lastgroup or _DATE_TAGS.get(text[0])
        if not tag:
            add(style, "number:text").text = part[0]
            continue
        is_name = tag in ("month", "day") and len(text) > 2
        is_long = len(text) > (3 if is_name else 2 if tag == "year" else 1)
        element = add(style, "number:day-of-week" if is_name and tag == "day" else f"number:{tag}")
        element.set(named("number:style"), "long" if is_long else "short")
        if is_name and tag == "month":
            element.set(named("number:textual"), "true")
        if "." in text:
            element.set(named("number:decimal-places"), str(len(text.partition(".")[2])))


def _add_number_style(styles: Element, name: str, mask: str) -> None:
    style = add(styles, "number:percentage-style" if "%" in mask else "number:number-style", {"style:name": name})
    before, digits, after = (*re.split(r"([#0][#0,.]*)", mask.split(";")[0], maxsplit=1), "", "")[:3]
    if not digits:
        add(style, "number:number")
        return
    whole, _, decimals = digits.partition(".")
    places = {"number:decimal-places": str(len(decimals)), "number:min-integer-digits": str(whole.count("0"))}
    add(style, "number:text").text = before.replace('"', "")
    add(style, "number:number", {**places, "number:grouping": str("," in whole).lower()})
    add(style, "number:text").text = after.replace('"', "")
