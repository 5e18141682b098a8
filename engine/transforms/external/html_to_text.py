import re
from collections.abc import Iterable, Iterator

from lxml import etree

from engine.definitions.options import options, tag
from engine.runtime.transform import BatchTransform
from engine.values.batch import Batch
from engine.values.field import Field
from engine.values.types import HopType, column_of

# The elements that jsoup, which Hop uses, sets apart from their neighbours.
_BLOCKS = re.compile(
    "address|article|aside|blockquote|br|button|canvas|caption|center|colgroup|d[dlt]|details|dialog|di[rv]|fieldset"
    "|figcaption|figure|footer|form|h[1-6r]|header|hgroup|li|link|listing|main|menu|meta|nav|noframes|noscript|[ou]l|p"
    "|pre|script|search|section|style|table|tbody|t[dhr]|template|tfoot|thead|title"
    "|applet|audio|embed|iframe|img|input|marquee|math|meter|object|option|output|picture|progress|select|svg"
    "|textarea|video"
)
_WITHOUT_TEXT = ("script", "style", "iframe", "noembed", "noframes", "xmp")
_KEEP_SPACES = ("pre", "textarea", "title", "plaintext")
_SPACES = re.compile("[ \t\n\f\r\xa0]+")
_INVISIBLE = re.compile("[\u200b\xad]")


@options
class HtmlToTextOptions:
    html_field: str = tag("htmlField", default="")
    output_field: str = tag("outputField", default="html2text_output")
    clean_only: bool = tag("cleanOnly", default=False)
    normalise: bool = tag("normalisedText", default=False)


class HtmlToText(BatchTransform[HtmlToTextOptions]):
    title = "HTML to text"
    supports_error_hop = True

    @classmethod
    def refusals(cls, options: HtmlToTextOptions) -> Iterable[str]:
        if options.clean_only:
            yield "clean only"

    def process(self, batch: Batch) -> Batch:
        read = normalised_text if self.options.normalise else whole_text
        pages = ((page or "").strip(" \t\n\f\r") for page in batch.text(self.options.html_field))
        texts = (read(page) if page else None for page in pages)
        return batch.append((Field(self.options.output_field), column_of(texts, HopType.STRING)))


def whole_text(html: str) -> str:
    return "".join("\n" * (opens and name == "br") + text for name, opens, text in _pieces(html))


def normalised_text(html: str) -> str:
    words: list[str] = []
    within_kept = 0
    for name, opens, text in _pieces(html):
        if name in _KEEP_SPACES:
            within_kept += 1 if opens else -1
        if _BLOCKS.fullmatch(name) and words and not words[-1].endswith(" "):
            words.append(" ")
        if not within_kept:
            text = _SPACES.sub(" ", _INVISIBLE.sub("", text))
            text = text.removeprefix(" ") if words and words[-1].endswith(" ") else text
        if text:
            words.append(text)
    return "".join(words).strip(" \t\n\f\r")


def _pieces(html: str) -> Iterator[tuple[str, bool, str]]:
    """Each tag's name, whether it opens its element, and the text that follows it."""
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # Hop reads a fragment of a body, in which these end nothing.
    fragment = re.sub(r"</(?:body|html)\s*>", "", html, flags=re.IGNORECASE)
    # jsoup keeps a carriage return, which other parsers drop.
    fragment = re.sub(r"(<[^<>]*>)|\r", lambda found: found[1] or "&#13;", fragment)
    for event, element in etree.iterwalk(etree.fromstring(f"<body>{fragment}".encode(), parser), ("start", "end")):
        opens = event == "start"
        text = ("" if element.tag in _WITHOUT_TEXT else element.text) if opens else element.tail
        if opens and element.tag == "pre":
            text = (text or "").removeprefix("\n")
        yield element.tag, opens, text or ""
