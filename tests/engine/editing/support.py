from functools import reduce

from engine.definitions.node import parse_xml, to_xml
from engine.definitions.parsing import parse_definition
from engine.editing import apply_edit
from engine.editing.clipboard import copied

IS_ONE = {"condition": {"leftvalue": "a", "function": "=", "value": {"type": "String", "text": "1", "isnull": False}}}


def edited(content, *edits):
    return reduce(apply_edit, edits, content)


def hop(do, ends, **more):
    return dict(zip(("from", "to"), ends.split(">"), strict=True), do=do, **more)


def copy(content, *steps, notes=()):
    return to_xml(copied(parse_definition(content), parse_xml(content, ""), steps, notes)).decode()
