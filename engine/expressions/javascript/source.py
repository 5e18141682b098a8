"""Reads a user's script before it runs: what it uses, and what V8 spells differently from Rhino."""

import re

# A slash starts a regular expression only where a value may start.
_NOT_CODE = re.compile(
    r"""//[^\n]*|/\*.*?(?:\*/|\Z)|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?|`(?:[^`\\]|\\.)*+`?"""
    r"|(?:(?<=[(,=:\[!&|?{};])|(?<=return))\s*+/(?![/*])(?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*+\]?)*+/?",
    re.DOTALL,
)
_LANDMARK = re.compile(r"[(){}]|(?<![\w$.])(?:(?:let|const)(?=\s+[\w$\[{])|for\s+each\s*\(\s*(?:\w+\s+)?[\w$]+\s+in\b)")
_WHOLE_ROWS = re.compile(r"(?<![\w$.])(?:row|createRowCopy|LoadScriptFile)(?![\w$])|\bputRow\b")
_FUNCTION = re.compile(r"(?<![\w$.])function\s+(?P<name>\w+)\s*\(")
INDIRECT = re.compile(r"\b(?:eval|Function|this|globalThis|LoadScriptFile)\b")
_UNBOXING_CALL = re.compile(r"(?<![\w$.])(?:upper|lower|[lr]?trim|parseInt|parseFloat|Number|String|Math\.\w+)\s*\($")
_ARITHMETIC = tuple("+-*/%<>")


def uses_whole_rows(script: str) -> bool:
    """Whether it may read `row` or put rows of its own, also in a file that it loads."""
    return bool(_WHOLE_ROWS.search(code_only(script)))


def needs_box(script: str, name: str) -> bool:
    """Whether the script might tell a field's box from the plain value in it, which V8 handles much quicker."""
    code = with_marks(script)
    if "`" in script or INDIRECT.search(code):
        return True
    uses = re.finditer(rf"(?<![\w$]){re.escape(name)}(?![\w$])", code)
    return not all(
        _unboxes(code[max(use.start() - 40, 0) : use.start()].rstrip(), code[use.end() :][:40].lstrip()) for use in uses
    )


def _unboxes(before: str, after: str) -> bool:
    if after.startswith(".") or (after.startswith(")") and _UNBOXING_CALL.search(before)):
        return True
    is_operand = after.startswith(_ARITHMETIC) or before.endswith(_ARITHMETIC)
    return is_operand and not before.endswith(("!", "typeof", "=>"))


def for_v8(script: str) -> str:
    """Rhino has `for each`, and its `const` and outermost `let` are variables that last like those of `var`."""
    code, pieces, done, depth = code_only(script), [], 0, 0
    loops: list[int] = []
    for found in _LANDMARK.finditer(code):
        text = found[0]
        if text in "({":
            depth += 1
        elif text in ")}":
            depth -= 1
            if loops and loops[-1] == depth:
                loops.pop()
                text += ")"
        elif text.startswith("for"):
            loops.append(depth)
            depth += 1
            text = text.replace("each", "", 1).removesuffix("in") + "of __hop.valuesOf("
        elif depth == 0 or (text == "const" and not code[: found.start()].rstrip().endswith("(")):
            text = "var"
        pieces += [script[done : found.start()], text]
        done = found.end()
    return "".join(pieces) + script[done:]


def for_loop_body(script: str) -> str:
    """A function declared in a block cannot share its name with a variable, so such a one is assigned to it."""
    code, shared = code_only(script), []
    for found in reversed([*_FUNCTION.finditer(code)]):
        name, before = found["name"], code[: found.start()]
        is_declaration = before.count("{") == before.count("}") and not before.rstrip().endswith(tuple("=(,:?!&|"))
        if is_declaration and re.search(rf"(?<![\w$.])(?:var\s+{name}\b|{name}\s*=[^=])", code):
            shared.append(f"var {name} = {name}$declared; ")
            script = f"{script[: found.end('name')]}$declared{script[found.end('name') :]}"
    return for_v8("".join(shared) + script)


def code_only(script: str) -> str:
    """With spaces in place of comments, strings and regular expressions."""
    return _NOT_CODE.sub(lambda found: " " * len(found[0]), script)


def with_marks(script: str) -> str:
    """As `code_only`, but a text or regular expression leaves a 0 where it starts, to show that a value is there."""

    def blanked(found: re.Match[str]) -> str:
        text = found[0].lstrip()
        if text.startswith(("//", "/*")):
            return re.sub(r"[^\n]", " ", text)
        return found[0].removesuffix(text) + "0".ljust(len(text))

    return _NOT_CODE.sub(blanked, script)
