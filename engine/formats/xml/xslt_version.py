"""Hop gives every stylesheet to Saxon, so one that says it is of version 1.0 may well use what came later."""

import re
from collections.abc import Iterator

from engine.formats.xml.parsing import Element

XSL = "{http://www.w3.org/1999/XSL/Transform}"

_LATER_ELEMENTS = ("analyze-string", "for-each-group", "function", "next-match", "perform-sort", "sequence")
# What may stand before a parenthesis in XSLT 1.0: functions, node tests and operators.
_FIRST_CALLS = frozenset(
    """and boolean ceiling comment concat contains count current div document element-available false floor
    format-number function-available generate-id id key lang last local-name mod name namespace-uri node
    normalize-space not number or position processing-instruction round starts-with string string-length substring
    substring-after substring-before sum system-property text translate true unparsed-entity-uri""".split()  # noqa: SIM905
)
_CALL = re.compile(r"""'[^']*'|"[^"]*"|(?<![\w:$])([^\W\d][\w.:-]*)\s*\(""")


def needs_later_xslt(root: Element) -> bool:
    if not root.get("version", "1.0").startswith("1."):
        return True
    if next(root.iter(*(XSL + name for name in _LATER_ELEMENTS)), None) is not None:
        return True
    called = {name.rpartition("::")[2] for expression in _expressions(root) for name in _CALL.findall(expression)}
    # One with a prefix is an extension, such as those of EXSLT, which libxslt has.
    return any(name and ":" not in name for name in called - _FIRST_CALLS)


def _expressions(root: Element) -> Iterator[str]:
    for element in root.iter("{*}*"):
        for name, value in element.items():
            if element.tag.startswith(XSL) and name in ("select", "test", "match", "use"):
                yield str(value)
            else:
                yield from re.findall(r"{([^}]*)}", str(value).replace("{{", ""))
