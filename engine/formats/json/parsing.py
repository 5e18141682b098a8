"""Reads JSON as leniently as Hop's JSON input does."""

import json
import re
from decimal import Decimal
from typing import Any

from engine.connectors.files.documents import Document
from engine.connectors.files.text import read_text
from engine.errors import HopError
from engine.locations import Location
from engine.values.json_text import exact_number

# Hop keeps a longer number as it is written.
_LONGEST_DOUBLE = 18
_DECODER = json.JSONDecoder(
    strict=False, parse_float=lambda text: Decimal(text) if len(text) > _LONGEST_DOUBLE else exact_number(text)
)
_LOOSE_TOKEN = re.compile(
    r""""(?:[^"\\]|\\.)*+"|'(?P<quoted>(?:[^'\\]|\\.)*+)'|(?P<spare>,(?=\s*+[,}\]]))"""
    r"""|(?P<bare>[^\s"',:{}\[\]][^",:{}\[\]\n]*+)(?P<colon>:)?""",
    re.DOTALL,
)
# What changes in a text when its single quotes become double ones.
_REQUOTED = {"\\'": "'", '"': '\\"'}
_LITERAL = re.compile(r"true|false|null|NaN|-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?")


def load_document(document: Document) -> Any:
    if isinstance(document, Location):
        return parse_json(read_text(document, "UTF-8"))
    text = (document or "").removeprefix("\ufeff")
    # To Hop, a field of plain text is a document in which no path is found.
    return parse_json(text) if text.lstrip()[:1] in ("{", "[", '"') else text or {}


def parse_json(text: str) -> Any:
    try:
        try:
            return _DECODER.decode(text)
        except json.JSONDecodeError as error:
            return _parse_loosely(text, error)
    except (RecursionError, ValueError) as error:
        raise HopError(f"The JSON is nested too deeply, or has too long a number: {error}") from None


def _parse_loosely(text: str, fault: json.JSONDecodeError) -> Any:
    """Allows single quotes, none at all, and spare commas."""
    place = f"line {fault.lineno}, column {fault.colno}"
    if fault.msg == "Extra data":
        raise HopError(f"More follows the JSON document at {place}. Read JSON Lines with Text file input first")
    try:
        if text.lstrip()[:1] in ("{", "["):
            return _DECODER.decode(_LOOSE_TOKEN.sub(_made_strict, text))
    except json.JSONDecodeError:
        pass
    raise HopError(f"This is not valid JSON: {fault.msg} at {place}")


def _made_strict(token: re.Match[str]) -> str:
    if token["quoted"] is not None:
        content = re.sub(r'\\.|"', lambda part: _REQUOTED.get(part[0], part[0]), token["quoted"])
        return f'"{content}"'
    if token["bare"]:
        word, colon = token["bare"].strip(), token["colon"] or ""
        return word if _LITERAL.fullmatch(word) and not colon else json.dumps(word) + colon
    return "" if token["spare"] else token[0]
