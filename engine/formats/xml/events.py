"""A document as the events of Java's streaming parser, read a piece at a time."""

from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple, NoReturn
from xml.parsers import expat

from engine.formats.xml.parsing import BadXml


class EventType(IntEnum):
    START_ELEMENT = 1
    END_ELEMENT = 2
    CHARACTERS = 4
    START_DOCUMENT = 7
    END_DOCUMENT = 8
    ATTRIBUTE = 10
    CDATA = 12
    NAMESPACE = 13


class Event(NamedTuple):
    type: EventType
    line: int
    column: int
    # An element's name as it is written, or a text.
    content: str = ""
    attributes: dict[str, str] | None = None


def events_of(chunks: Iterable[bytes], encoding: str | None) -> Iterator[Event]:
    """Expat refuses entities that multiply. Comments and processing instructions give no event, but end a text."""
    parser = expat.ParserCreate(encoding)
    ready = [Event(EventType.START_DOCUMENT, 1, 1)]
    pieces: list[str] = []
    text_start = last_start = document_end = (0, 0)
    # The latest bytes that the parser was given, and how many it was given in all.
    latest, total = b"", 0

    def position() -> tuple[int, int]:
        return parser.CurrentLineNumber, parser.CurrentColumnNumber + 1

    def add_text(text: str) -> None:
        nonlocal text_start
        text_start = text_start if pieces else position()
        pieces.append(text)

    def end_text(kind: EventType = EventType.CHARACTERS) -> None:
        if pieces:
            ready.append(Event(kind, *text_start, "".join(pieces)))
            pieces.clear()

    def start_cdata() -> None:
        end_text()
        add_text("")

    def start_element(name: str, attributes: dict[str, str]) -> None:
        nonlocal last_start
        end_text()
        last_start = position()
        ready.append(Event(EventType.START_ELEMENT, *last_start, name, attributes))

    def end_element(name: str) -> None:
        nonlocal last_start, document_end
        is_bare = any(last_start) and not pieces
        end_text()
        line, column = position()
        # Java puts the end of <a/> where it starts, and expat behind it.
        is_empty = is_bare and latest.endswith(b"/>", 0, parser.CurrentByteIndex - total + len(latest))
        ready.append(Event(EventType.END_ELEMENT, *(last_start if is_empty else (line, column)), name))
        last_start, document_end = (0, 0), (line, column if is_empty else column + len(name) + len("</>"))

    def refuse(*_: object) -> NoReturn:
        raise BadXml(f"Line {parser.CurrentLineNumber} uses an external entity, and those are never read")

    parser.StartElementHandler = start_element
    parser.EndElementHandler = end_element
    parser.CharacterDataHandler = add_text
    parser.StartCdataSectionHandler = start_cdata
    parser.EndCdataSectionHandler = lambda: end_text(EventType.CDATA)
    parser.CommentHandler = lambda _: end_text()
    parser.ProcessingInstructionHandler = lambda _target, _data: end_text()
    parser.ExternalEntityRefHandler = parser.SkippedEntityHandler = refuse
    try:
        for chunk in chunks:
            latest, total = latest[-1:] + chunk, total + len(chunk)
            parser.Parse(chunk, False)
            yield from ready
            ready.clear()
        parser.Parse(b"", True)
    except (expat.ExpatError, ValueError) as error:
        yield from ready
        raise BadXml(f"This is not well-formed XML: {error}") from None
    yield from ready
    yield Event(EventType.END_DOCUMENT, *document_end)
