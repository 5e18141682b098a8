"""What is sent to a web server, and what comes back."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from email.message import Message
from typing import IO

from urllib3 import BaseHTTPResponse, HTTPHeaderDict

from engine.connectors.web.urls import shown
from engine.errors import DefinitionError, HopError
from engine.values.encodings import codec


@dataclass(frozen=True)
class Request:
    method: str
    url: str
    headers: HTTPHeaderDict = field(default_factory=HTTPHeaderDict)
    body: bytes | IO[bytes] | None = None


@dataclass(frozen=True)
class Reply:
    url: str
    response: BaseHTTPResponse
    milliseconds: int

    @property
    def status(self) -> int:
        return self.response.status

    @property
    def is_success(self) -> bool:
        return 200 <= self.status < 300

    @property
    def content(self) -> bytes:
        return self.response.data or b""

    @property
    def encoding(self) -> str:
        return encoding_of(self.response.headers.get("Content-Type", ""))

    def raise_if_refused(self) -> None:
        if self.status >= 400:
            self.response.close()
            raise HopError(f"{shown(self.url)} answered with status {self.status} {self.response.reason}")

    def text(self, encoding: str = "") -> str:
        """Raises HopError for bytes that are no text, except in the page that comes with an error status."""
        encoding = encoding or self.encoding
        try:
            return self.content.decode(encoding, "strict" if self.status < 400 else "replace")
        except UnicodeDecodeError as error:
            raise not_text(self.url, error) from None


def not_text(url: str, error: UnicodeDecodeError) -> HopError:
    return HopError(
        f"The reply of {shown(url)} has the byte 0x{error.object[error.start]:02X}, which is not {error.encoding}. "
        "Set HTTP client's encoding, take REST client's binary result, or name no field or variable for the reply"
    )


def encoding_of(content_type: str) -> str:
    """UTF-8 where it names none that is known, as in Hop."""
    header = Message()
    header["Content-Type"] = content_type
    try:
        return codec(header.get_content_charset(""))
    except DefinitionError:
        return "utf-8"


def header_list(pairs: Iterable[tuple[str, str | None]]) -> HTTPHeaderDict:
    """A line break in a value becomes a space, as in Hop, so that it cannot start another header."""
    headers = HTTPHeaderDict()
    for name, value in pairs:
        if name.lower() != "content-length":
            headers.add(name, re.sub(r"[\r\n\f\v]", " ", value or ""))
    return headers
