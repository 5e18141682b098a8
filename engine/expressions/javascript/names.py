"""Tells which names in a script stand for fields, where the fields themselves are not known."""

import re

from engine.expressions.javascript.source import with_marks

NAME = r"(?<![\w$.])(?P<name>[A-Za-z_$][\w$]*)(?![\w$])"
_GIVEN = re.compile(r"true|false|null|undefined|NaN|Infinity|this|row|rowMeta|_\w+_|[A-Z]+_PIPELINE")
# What shows that a name is the script's own: a declaration, an assignment or a list of parameters.
_BINDINGS = re.compile(
    r"\b(?:var|let|const)\s+[\w$]+(?:\s*,\s*[\w$]+)*|(?<![\w$.])[\w$]+\s*(?:[-+*/%]?=(?!=)|\+\+|--)"
    r"|\b(?:function(?:\s+[\w$]+)?|catch)\s*\([^()]*\)|\([^()]*\)\s*=>|\b(?:var|let|const)\s*[\[{][^=;]*"
)
_LANGUAGE = re.compile(
    "break|case|catch|class|const|continue|default|delete|do|each|else|extends|finally|for|function|if|in|instanceof"
    "|let|new|of|return|switch|throw|try|typeof|var|void|while|with|yield|arguments|globalThis|pipeline_Status"
    "|Array|BigInt|Boolean|Date|Error|JSON|Map|Math|Number|Object|RegExp|Set|String|Packages|java|javax|org"
)
_CALL_OR_KEY = re.compile(rf"{NAME}\s*\(|[{{,]\s*[\w$]+\s*:")


def free_names(script: str) -> list[str]:
    """Those that it reads, never gives a value, and gets neither from the language nor from Hop."""
    code = with_marks(script)
    own = set(re.findall(r"[\w$]+", " ".join(_BINDINGS.findall(code))))
    read = dict.fromkeys(re.findall(NAME, _CALL_OR_KEY.sub(" ", code)))
    return [name for name in read if name not in own and not _GIVEN.fullmatch(name) and not _LANGUAGE.fullmatch(name)]
