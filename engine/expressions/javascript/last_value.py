"""A script's value in Rhino is that of the last expression statement that ran.

V8 forgets that value at every `if` and loop, so that `true; if (bad) false` never is true.
"""

import re
from collections.abc import Iterator

from engine.expressions.javascript.source import with_marks

# A property takes its dot along, since it may be named as a keyword is.
_TOKEN = re.compile(r"(?:\.\s*)?[\w$]+|\S")
_WORD = re.compile(r"[\w$]")
_COLON = re.compile(r"\s*:")
_VALUE_END = re.compile(r"[\w$)\]}]$")
_HEADS = {"if", "for", "while", "switch", "catch", "with"}
_BEFORE_BODY = {"else", "do", "try", "finally"}
_DECLARING = {"var", "let", "const", "function", "class"}
_NO_EXPRESSION = {*_HEADS, *_BEFORE_BODY, *_DECLARING, "case", "default", "throw", "break", "continue", "return"}
_INFIX = {"in", "instanceof"}
_NEED_MORE = {*_NO_EXPRESSION, *_INFIX, "new", "typeof", "void", "delete"}


def keeping_last_value(script: str) -> str:
    """Has each expression statement outside functions leave its value in `__hop.lastValue`."""
    for start in reversed([*_expression_starts(with_marks(script))]):
        script = f"{script[:start]}__hop.lastValue = {script[start:]}"
    return script


def _expression_starts(code: str) -> Iterator[int]:
    # For each open bracket that is no block, whether a statement follows its end.
    brackets: list[bool] = []
    starts, in_case, previous, previous_end = True, False, "", 0
    for found in _TOKEN.finditer(code):
        token, is_word = found[0], _WORD.match(found[0])
        if is_word and token not in _INFIX and "\n" in code[previous_end : found.start()] and not brackets:
            starts = starts or (bool(_VALUE_END.search(previous)) and previous not in _NEED_MORE)
        if starts and token not in ";{}" and token not in _NO_EXPRESSION and not _COLON.match(code, found.end()):
            yield found.start()
        if token in "([" or (token == "{" and not starts):
            brackets.append(not brackets and token == "(" and previous in _HEADS)
            starts = False
        elif brackets:
            starts = token in ")]}" and brackets.pop()
        else:
            starts = token in ";{}" or token in _BEFORE_BODY or (in_case and token == ":")
            in_case = token in ("case", "default") or (in_case and not starts)
        previous, previous_end = token, found.end()
