"""Parses an expression by a Lark grammar that lies beside its language's code."""

from functools import cache, lru_cache
from importlib.resources import files

from lark import Lark, Token, Tree, UnexpectedInput

from engine.errors import UnsupportedError

# Evaluation recurses. A chain such as `a + b + c` is one level deeper for each operator.
MAX_DEPTH = 200

Syntax = Tree[Token]


@lru_cache(maxsize=1024)
def parse(package: str, text: str, description: str) -> Syntax:
    """`description` names the text in an error, as in "the formula". Callers share the tree, so none may change it."""
    shown = text if len(text) <= 200 else f"{text[:200]}..."
    try:
        tree = _parser(package).parse(text)
    except UnexpectedInput as error:
        at_end = getattr(getattr(error, "token", None), "type", "") == "$END"
        place = "its end" if at_end else f"'{text[error.pos_in_stream :][:20]}'"
        raise UnsupportedError(f"{description} '{shown}' cannot be read at {place}") from None
    level = [tree]
    for _ in range(MAX_DEPTH):
        level = [branch for each in level for branch in branches(each)]
        if not level:
            return tree
    raise UnsupportedError(f"{description} '{shown}' nests more than {MAX_DEPTH} levels deep")


def branches(tree: Syntax) -> list[Syntax]:
    return [child for child in tree.children if isinstance(child, Tree)]


def word(tree: Syntax) -> str:
    """The node's own token: its operator, name or literal."""
    return next((str(child) for child in tree.children if isinstance(child, Token)), "")


@cache
def _parser(package: str) -> Lark:
    return Lark((files(package) / "grammar.lark").read_text("utf-8"), parser="lalr")
