"""Finds the Java in a script that we lack, as far as its text shows it."""

import re
from collections.abc import Iterator, Mapping

from engine.expressions.javascript.java_members import INSTANCE_METHODS, RESULT_CLASSES, STATIC_METHODS
from engine.expressions.javascript.library_services import LENT_CLASSES, has_member, has_method
from engine.expressions.javascript.source import INDIRECT, with_marks

JAVA_CLASSES = frozenset(LENT_CLASSES) | frozenset(STATIC_METHODS)
# The objects that a script is given, and their classes.
TRANSFORM_OBJECTS = {"_transform_": "Transform"}
ACTION_OBJECTS = {
    **dict.fromkeys(("action", "_action_", "_entry_"), "Action"),
    **dict.fromkeys(("parent_workflow", "parent_job"), "Workflow"),
    "previous_result": "Result",
    "log": "LogChannel",
}

_JAVA_NAME = re.compile(
    r"(?P<new>\bnew\s+)?(?<![\w$.])"
    r"(?:(?:Packages\.)?(?P<class>(?:javax?|(?:org|com|net|edu)\.[a-z]\w*)(?:\.[a-z]\w*)+\.[A-Z]\w*)"
    r"|Packages\.(?P<other>(?!java\b)[\w.]+)|(?P<bridge>JavaImporter|JavaAdapter|XMLList|XML)(?=\s*\())"
)
_XML_LITERAL = re.compile(r"(?:[=(,]|\breturn)\s*<[A-Za-z_{>]")
_MEMBER = re.compile(r"\s*\.\s*(?P<name>[\w$]+)\s*(?P<call>\()?")
_ARGUMENTS = re.compile(r"\s*\(")
_ASSIGNED = re.compile(r"(?<![\w$.])([\w$]+)\s*=\s*\Z")
_STATEMENT_END = re.compile(r"[ \t\r]*(?:[;,}]|\n\s*[\w$}]|\s*\Z)")
# What follows a name that is assigned to, destructured, looped over or a parameter.
_BINDS = r"\s*(?:[-+*/%|&?]*=(?!=)|(?:in|of)\b)|[^()]*\)\s*(?:\{|=>)|[^;=()]*[\]}]\s*=(?!=)"


def refusals(script: str, objects: Mapping[str, str]) -> Iterator[str]:
    code = with_marks(script)
    yield from dict.fromkeys(_Reading(code).refusals(objects))
    if _XML_LITERAL.search(code):
        yield "an XML literal (E4X) in a script"


class _Reading:
    """Follows calls from where the class is certain: a class name, a given object, or a variable set only once."""

    def __init__(self, code: str) -> None:
        self._code = code

    def refusals(self, objects: Mapping[str, str]) -> Iterator[str]:
        for found in _JAVA_NAME.finditer(self._code):
            name = found["class"] or found["other"]
            if found["bridge"]:
                yield f"Rhino's {found['bridge']} in a script"
            elif name not in JAVA_CLASSES:
                yield f"the Java class {name} in a script"
            else:
                yield from self._of_class(name, found)
        for name, kind in objects.items():
            for use in self._uses(name, bindings=0):
                yield from self._of_object(kind, use.start(), use.end())

    def _of_class(self, name: str, use: re.Match[str]) -> Iterator[str]:
        member = _MEMBER.match(self._code, use.end())
        if not member:
            arguments = _ARGUMENTS.match(self._code, use.end())
            if arguments and use["new"]:
                yield from self._of_object(name.rpartition(".")[2], use.start(), self._past(arguments))
            elif not use["new"]:
                for alias in self._uses_of_variable(use.start(), use.end()):
                    yield from self._of_class(name, alias)
        elif not _has_static(name, member):
            yield f"Java's {name}.{member['name']} in a script"
        elif member["call"] and (kind := RESULT_CLASSES.get(f"{name.rpartition('.')[2]}.{member['name']}")):
            yield from self._of_object(kind, use.start(), self._past(member))

    def _of_object(self, kind: str, start: int, end: int) -> Iterator[str]:
        """The code between `start` and `end` gives an object of this class."""
        member = _MEMBER.match(self._code, end)
        if not member:
            for use in self._uses_of_variable(start, end):
                yield from self._of_object(kind, use.start(), use.end())
        elif member["call"]:
            if not _has_method(kind, member["name"]):
                yield f"Java's {kind}.{member['name']} in a script"
            elif result := RESULT_CLASSES.get(f"{kind}.{member['name']}"):
                yield from self._of_object(result, start, self._past(member))

    def _uses_of_variable(self, start: int, end: int) -> list[re.Match[str]]:
        """The later uses of the variable that is set to exactly this code, and nowhere else."""
        assigned = _ASSIGNED.search(self._code, max(start - 100, 0), start)
        if not assigned or not _STATEMENT_END.match(self._code, end):
            return []
        return [use for use in self._uses(assigned[1], bindings=1) if use.start() > end]

    def _uses(self, name: str, bindings: int) -> list[re.Match[str]]:
        """None, unless it is sure that the name gets a value only that many times."""
        word = rf"(?<![\w$.]){re.escape(name)}(?![\w$])"
        bound = re.findall(rf"\bfunction\s+{word}|{word}(?!\s*\.)(?={_BINDS})", self._code)
        if len(bound) != bindings or INDIRECT.search(self._code) or re.search(r"\bwith\s*\(", self._code):
            return []
        return list(re.finditer(rf"(?P<new>\bnew\s+)?{word}", self._code))

    def _past(self, opening: re.Match[str]) -> int:
        """Where the arguments end whose bracket ends this match."""
        depth = 1
        for bracket in re.compile(r"[()]").finditer(self._code, opening.end()):
            depth += 1 if bracket[0] == "(" else -1
            if not depth:
                return bracket.end()
        return len(self._code)


def _has_static(java_class: str, member: re.Match[str]) -> bool:
    if java_class in LENT_CLASSES:
        return has_member(java_class, member["name"])
    return not member["call"] or member["name"] in STATIC_METHODS[java_class].split()


def _has_method(kind: str, name: str) -> bool:
    if kind == "BigDecimal":
        return has_method(name)
    return kind not in INSTANCE_METHODS or name in ("toString", *INSTANCE_METHODS[kind].split())
