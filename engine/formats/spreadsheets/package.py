"""The zip of XML parts that an xlsx or ods file is. What is not changed is saved as it was, charts and all."""

import io
import time
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from typing import IO

from lxml import etree

from engine.errors import HopError

Element = etree._Element

# What zipfile raises for a damaged file.
ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError)


def parse_part(content: bytes | str) -> Element:
    return etree.fromstring(content, etree.XMLParser(resolve_entities=False, no_network=True))


class Package:
    def __init__(self, content: bytes | Mapping[str, str]) -> None:
        self._parts: dict[str, bytes | Element]
        if isinstance(content, bytes):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                self._parts = {name: archive.read(name) for name in archive.namelist()}
        else:
            self._parts = {name: text.encode() for name, text in content.items()}

    def __contains__(self, name: str) -> bool:
        return name in self._parts

    def __getitem__(self, name: str) -> Element:
        if name not in self._parts:
            raise HopError(f"It is not a workbook of this format: it has no {name}")
        part = self._parts[name]
        if isinstance(part, bytes):
            part = self._parts[name] = parse_part(part)
        return part

    def __setitem__(self, name: str, part: bytes | Element) -> None:
        self._parts[name] = part

    def discard(self, name: str) -> None:
        self._parts.pop(name, None)

    def content(self, name: str) -> bytes:
        part = self._parts[name]
        return part if isinstance(part, bytes) else etree.tostring(part, encoding="UTF-8", standalone=True)

    def save(self, stream: IO[bytes], streamed: Mapping[str, Iterator[bytes]]) -> None:
        """`streamed` has the content of parts that are too large to keep in memory."""
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
            for name in self._parts:
                chunks: Iterable[bytes] = streamed.get(name) or [self.content(name)]
                # OpenDocument wants its first part uncompressed.
                entry = zipfile.ZipInfo(name, time.localtime()[:6]) if name == "mimetype" else name
                with archive.open(entry, "w") as part:
                    part.writelines(chunks)
