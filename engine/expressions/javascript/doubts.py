"""Finds where a script takes a field for a plain value. A field is an object, as in Hop, so that goes wrong."""

import re
from collections.abc import Iterator

from engine.expressions.javascript.source import with_marks

_NAME = r"(?<![\w$.])(?P<name>[A-Za-z_$][\w$]*)(?![\w$])"
_NOTHING = r"(?:null|undefined)\b"
# Each doubtful use of a name, and its kind.
_USES = {
    rf"(?:[(=?:,;{{&|]|\breturn|^)\s*{_NAME}\s*[!=]==\s*+(?!{_NOTHING})": "===",
    rf"(?<!null)(?<!undefined)(?<!\s)\s*[!=]==\s*{_NAME}(?=\s*(?:[);,?:&|}}]|$))": "===",
    rf"\bswitch\s*\(\s*{_NAME}\s*\)": "switch",
    rf"(?:\bif\s*\(|&&|\|\|)\s*(?:!\s*)?{_NAME}\s*(?:\)|&&|\|\|)": "if",
    rf"(?:(?<![=!<>])=|\(|\breturn)\s*(?:!\s*)?{_NAME}\s*\?(?![.?])": "if",
}
_ADVICE = {
    "===": "'===' and '!==' never find the field '{0}' equal to a value. Write '==' or '!='",
    "switch": "no case of a switch matches the field '{0}'. Write String({0}) or Number({0})",
    "if": "the field '{0}' counts as true unless it is null, even if it is false, 0 or empty. Compare it with a value",
}
_GIVEN = re.compile(r"true|false|null|undefined|NaN|Infinity|this|row|rowMeta|_\w+_|[A-Z]+_PIPELINE")
# What shows that a name is the script's own: a declaration, an assignment or a list of parameters.
_BINDINGS = re.compile(
    r"\b(?:var|let|const)\s+[\w$]+(?:\s*,\s*[\w$]+)*|(?<![\w$.])[\w$]+\s*(?:[-+*/%]?=(?!=)|\+\+|--)"
    r"|\b(?:function(?:\s+[\w$]+)?|catch)\s*\([^()]*\)|\([^()]*\)\s*=>|\b(?:var|let|const)\s*[\[{][^=;]*"
)


def doubts_about_fields(script: str) -> Iterator[str]:
    """The script alone does not say what the fields are, so any name that it never gives a value is taken for one."""
    code = with_marks(script)
    bindings = " ".join(_BINDINGS.findall(code))
    own = set(re.findall(r"[\w$]+", bindings))
    uses = ((kind, use["name"]) for pattern, kind in _USES.items() for use in re.finditer(pattern, code, re.MULTILINE))
    for kind, name in dict.fromkeys(uses):
        if name not in own and not _GIVEN.fullmatch(name):
            yield f"in the script, {_ADVICE[kind].format(name)}"
