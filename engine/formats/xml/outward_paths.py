"""Finds the parts of an XPath that lead out of a row's own node, such as `../header/batch`.

XPath would search all the other rows again for each row, though such a part has one value for many rows.
What is not recognised here is only evaluated the slow way.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

_NAME = r"[^\W\d][\w.-]*"
_TEST = rf"(?:{_NAME}(?::(?:{_NAME}|\*)|\(\))?|\*)"
_PREDICATES = r"(?:\[_*])*"
_STEPS = rf"(?://?(?:\.\.?|(?:@|[a-z-]+::)?{_TEST}){_PREDICATES})*"
_UP = rf"(?:\.\.|(?:parent|ancestor|ancestor-or-self)::{_TEST}{_PREDICATES})"
# These match an outline.
_OUTWARD = re.compile(rf"(?:(?:\./)?(?P<anchor>{_UP}(?:/{_UP})*)|(?=/)){_STEPS}")
_SIBLING = re.compile(rf"(?P<way>preceding|following)-sibling::(?P<name>{_NAME}(?::{_NAME})?)\[_](?P<rest>{_STEPS})")
_CALL = re.compile(r"(?!(?:id|lang|processing-instruction)\b)(?P<name>[a-z-]*)\s*\((?P<arguments>_+)\)")
_CONSTANT = re.compile(rf"""|'_*'|"_*"|[\d.]*\d\.?|\${_NAME}""")
_OPERATOR = re.compile(r"""(?<=[\w\])'".])\s*(?:\*|\s(?:and|or|div|mod)\s)|(?<![\w.-])-|[=<>!|+,]""")
_NESTING = re.compile(r"""('[^']*'|"[^"]*")|.""", re.DOTALL)
# With these operators, and in other functions, all of a path's nodes count and not only the text of the first.
_TAKES_NODES = re.compile(r"[=<>|]|\s(?:and|or)\s")
_TAKES_TEXT = re.compile(r"concat|contains|normalize-space|number|round|floor|ceiling|st.*|substring.*|translate")


def anchors_of(path: str) -> list[str] | None:
    """Paths to the nodes on which alone its value depends. None if it may depend on the row's own node."""
    anchors: list[str] = []
    for _, operand in _operands(path):
        outline = _outline(operand)
        if found := _OUTWARD.fullmatch(outline):
            anchors.append(operand[slice(*found.span("anchor"))] if found["anchor"] else "/*")
        elif (call := _CALL.fullmatch(outline)) and (inner := _arguments(operand, call)).strip():
            if (more := anchors_of(inner)) is None:
                return None
            anchors += more
        elif not _CONSTANT.fullmatch(outline):
            return None
    return list(dict.fromkeys(anchors))


def nearest_sibling(path: str) -> tuple[bool, str, str] | None:
    """For `preceding-sibling::name[1]/rest`: whether it looks back, the name, and the path from there."""
    found = _SIBLING.fullmatch(_outline(path))
    if not found or not path.startswith("[1]", found.end("name")):
        return None
    return found["way"] == "preceding", found["name"], "." + path[found.start("rest") :]


def with_variables(path: str, parts: dict[str, str], *, as_text: bool = True) -> str:
    """With a variable for each outward part that is a single value. Adds those parts to `parts`."""
    as_text = as_text and not _TAKES_NODES.search(_outline(path))
    for start, operand in reversed(list(_operands(path))):
        call, changed = _CALL.fullmatch(_outline(operand)), operand
        if (anchors_of(operand) or nearest_sibling(operand)) and (call["name"] if call else as_text):
            parts[name := f"outward{len(parts)}"] = operand
            changed = f"${name} "
        elif call:
            takes_text = bool(_TAKES_TEXT.fullmatch(call["name"])) if call["name"] else as_text
            changed = f"{call['name']}({with_variables(_arguments(operand, call), parts, as_text=takes_text)})"
        path = path[:start] + changed + path[start + len(operand) :]
    return path


def is_call(path: str) -> bool:
    return bool(_CALL.fullmatch(_outline(path)))


def _arguments(operand: str, call: re.Match[str]) -> str:
    return operand[slice(*call.span("arguments"))]


def _operands(path: str) -> Iterator[tuple[int, str]]:
    """What stands between the outermost operators and commas, each with its position."""
    cuts = [(0, 0), *(each.span() for each in _OPERATOR.finditer(_outline(path))), (len(path), 0)]
    for (_, start), (end, _) in pairwise(cuts):
        text = path[start:end]
        yield end - len(text.lstrip()), text.strip()


def _outline(path: str) -> str:
    """With `_` for each character inside quotes, brackets and parentheses."""
    outline, depth = "", 0
    for token in _NESTING.finditer(path):
        text = token[0]
        depth -= text in (")", "]")
        outline += "_" * len(text) if depth else text[0] + "_" * (len(text) - 2) + text[0] if token[1] else text
        depth += text in ("(", "[")
    return outline
