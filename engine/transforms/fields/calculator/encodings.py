"""The functions between text and its hexadecimal, Base64 and URL forms."""

import re
from collections.abc import Callable

import polars as pl

from engine.errors import RowError
from engine.transforms.fields.calculator.call import Call, Function, Operand, Result, giving
from engine.values.compare import is_null
from engine.values.encodings import decode
from engine.values.java_codecs import from_base64, url_decoded, url_encoded
from engine.values.rowwise import map_texts, only
from engine.values.types import HopType

_TEXT = HopType.STRING


def _unless_empty(change: Callable[[str], str]) -> Function:
    return giving(_TEXT, lambda call: map_texts(change, only(call.a.to(_TEXT), ~is_null(call.a.column, call.a.field))))


def _low_bytes_in_hex(text: str) -> str:
    if wide := re.search(r"[^\x00-\xff]", text):
        raise RowError(f"'{wide[0]}' does not fit in one byte. Use CHAR_TO_HEX_ENCODE, which keeps every character")
    return text.encode("latin-1").hex().upper()


def _from_hex(digits: str, width: int, encoding: str) -> str:
    if stray := re.search("[^0-9A-Fa-f]", digits):
        raise RowError(f"'{stray[0]}' is not a hexadecimal digit")
    return decode(bytes.fromhex("0" * (-len(digits) % width) + digits), encoding)


def _to_base64(call: Call) -> pl.Series:
    content = call.a.column if call.a.type is HopType.BINARY else call.a.to(_TEXT).cast(pl.Binary)
    return content.bin.encode("base64")


def _from_base64(call: Call) -> Result:
    encoded, kind = call.a.to(_TEXT), call.target.type
    if kind is HopType.BINARY:
        return Result(map_texts(from_base64, encoded, kind), kind)
    text = map_texts(lambda each: decode(from_base64(each)), encoded)
    return Result(Operand(call.a.field.but(type=_TEXT), text).to(kind), kind)


FUNCTIONS = {
    "BYTE_TO_HEX_ENCODE": giving(_TEXT, lambda call: map_texts(_low_bytes_in_hex, call.a.to(_TEXT))),
    "HEX_TO_BYTE_DECODE": _unless_empty(lambda digits: _from_hex(digits, 2, "latin-1")),
    "CHAR_TO_HEX_ENCODE": _unless_empty(lambda text: text.encode("utf-16-be").hex().upper()),
    "HEX_TO_CHAR_DECODE": _unless_empty(lambda digits: _from_hex(digits, 4, "utf-16-be")),
    "BASE64_ENCODE": giving(_TEXT, lambda call: _to_base64(call).str.strip_chars_end("=")),
    "BASE64_ENCODE_PADDED": giving(_TEXT, _to_base64),
    "BASE64_DECODE": Function(_from_base64, _TEXT),
    "URL_ENCODE": giving(_TEXT, lambda call: map_texts(url_encoded, call.a.java_text())),
    "URL_DECODE": giving(_TEXT, lambda call: map_texts(url_decoded, call.a.java_text())),
}
