"""Finds where a script takes a field for a plain value. A field is an object, as in Hop, so that goes wrong."""

import re
from collections.abc import Iterator

from engine.expressions.javascript.names import NAME, free_names
from engine.expressions.javascript.source import with_marks

_NOTHING = r"(?:null|undefined)\b"
# Each doubtful use of a name, and its kind.
_USES = {
    rf"(?:[(=?:,;{{&|]|\breturn|^)\s*{NAME}\s*[!=]==\s*+(?!{_NOTHING})": "===",
    rf"(?<!null)(?<!undefined)(?<!\s)\s*[!=]==\s*{NAME}(?=\s*(?:[);,?:&|}}]|$))": "===",
    rf"\bswitch\s*\(\s*{NAME}\s*\)": "switch",
    rf"(?:\bif\s*\(|&&|\|\|)\s*(?:!\s*)?{NAME}\s*(?:\)|&&|\|\|)": "if",
    rf"(?:(?<![=!<>])=|\(|\breturn)\s*(?:!\s*)?{NAME}\s*\?(?![.?])": "if",
}
_ADVICE = {
    "===": "'===' and '!==' never find the field '{0}' equal to a value. Write '==' or '!='",
    "switch": "no case of a switch matches the field '{0}'. Write String({0}) or Number({0})",
    "if": "the field '{0}' counts as true unless it is null, even if it is false, 0 or empty. Compare it with a value",
}


def doubts_about_fields(script: str) -> Iterator[str]:
    code, fields = with_marks(script), free_names(script)
    uses = ((kind, use["name"]) for pattern, kind in _USES.items() for use in re.finditer(pattern, code, re.MULTILINE))
    for kind, name in dict.fromkeys(uses):
        if name in fields:
            yield f"in the script, {_ADVICE[kind].format(name)}"
