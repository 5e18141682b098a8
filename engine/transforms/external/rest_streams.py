"""The records of a reply that goes on arriving: lines of JSON, or server-sent events."""

import codecs
import io
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from engine.connectors.web.messages import Reply, not_text


class Record(NamedTuple):
    text: str
    event_name: str | None = None
    event_id: str | None = None


def whole_lines(chunks: Iterable[bytes], reply: Reply) -> Iterator[list[str]]:
    """The lines that each chunk completes."""
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(reply.encoding)(), translate=True)
    rest = ""
    try:
        for chunk in chunks:
            *lines, rest = (rest + decoder.decode(chunk)).split("\n")
            yield lines
        yield (rest + decoder.decode(b"", final=True)).split("\n")
    except UnicodeDecodeError as error:
        yield (rest + error.object[: error.start].decode(reply.encoding)).replace("\r\n", "\n").split("\n")[:-1]
        raise not_text(reply.url, error) from None


def json_lines(arrivals: Iterable[list[str]]) -> Iterator[list[Record]]:
    return ([Record(line) for line in lines if line.strip()] for lines in arrivals)


def events(arrivals: Iterable[list[str]]) -> Iterator[list[Record]]:
    data, name, last_id = "", None, None
    for lines in arrivals:
        complete = []
        for line in lines:
            key, _, value = line.partition(":")
            value = value.removeprefix(" ")
            if not line and data:
                complete.append(Record(data, name, last_id))
                data, name = "", None
            elif key == "data":
                data = f"{data}\n{value}" if data else value
            elif key == "event":
                name = value
            elif key == "id":
                last_id = value
        yield complete
    if data:
        yield [Record(data, name, last_id)]
