"""The text of a page, as it stands or with its white space folded."""

import re
from collections.abc import Iterator

from lxml import etree

from engine.formats.html.elements import DATA_ELEMENTS, KEEPING_SPACES, SPACES, parse

# The elements that jsoup, which Hop uses, sets apart from their neighbours.
_BLOCKS = re.compile(
    "address|article|aside|blockquote|br|button|canvas|caption|center|colgroup|d[dlt]|details|dialog|di[rv]|fieldset"
    "|figcaption|figure|footer|form|h[1-6r]|header|hgroup|li|link|listing|main|menu|meta|nav|noframes|noscript|[ou]l|p"
    "|pre|script|search|section|style|table|tbody|t[dhr]|template|tfoot|thead|title"
    "|applet|audio|embed|iframe|img|input|marquee|math|meter|object|option|output|picture|progress|select|svg"
    "|textarea|video"
)
_SPACES = re.compile("[ \t\n\f\r\xa0]+")
_INVISIBLE = re.compile("[\u200b\xad]")


def whole_text(html: str) -> str:
    return "".join("\n" * (opens and name == "br") + text for name, opens, text in _pieces(html))


def normalised_text(html: str) -> str:
    words: list[str] = []
    within_kept = 0
    for name, opens, text in _pieces(html):
        if name in KEEPING_SPACES:
            within_kept += 1 if opens else -1
        if _BLOCKS.fullmatch(name) and words and not words[-1].endswith(" "):
            words.append(" ")
        if not within_kept:
            text = _SPACES.sub(" ", _INVISIBLE.sub("", text))
            text = text.removeprefix(" ") if words and words[-1].endswith(" ") else text
        if text:
            words.append(text)
    return "".join(words).strip(SPACES)


def _pieces(html: str) -> Iterator[tuple[str, bool, str]]:
    """Each tag's name, whether it opens its element, and the text that follows it."""
    for event, element in etree.iterwalk(parse(html, comments=False), ("start", "end")):
        opens = event == "start"
        text = ("" if element.tag in DATA_ELEMENTS else element.text) if opens else element.tail
        if opens and element.tag == "pre":
            text = (text or "").removeprefix("\n")
        yield element.tag, opens, text or ""
