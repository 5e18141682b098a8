"""Tells SQL's own signs from the same signs in comments, literals and quoted names."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property

from engine.errors import HopError

STANDARD_LITERAL = r"'(?:[^']|'')*+'"
BACKSLASH_LITERAL = r"'(?:[^'\\]|\\.|'')*+'"
QUOTED_NAME = r'"[^"]*"'
DOLLAR_LITERAL = r"(?<![\w$])(?P<dollars>\$(?:[^\W\d]\w*)?\$).*?(?P=dollars)"
LINE_COMMENT, BLOCK_COMMENT = r"--[^\r\n]*", r"/\*.*?\*/"
COMMENTS = (LINE_COMMENT, BLOCK_COMMENT)
_HINT = r"/\*\+.*?\*/"
_DEEPEST_COMMENT = 8
_FURTHER_CHANGES = re.compile(
    r"\b(nextval|next\s+value\s+for|commit(?=\s*$)|exec|execute|(create|alter|drop|truncate)\s+\w+)\b", re.IGNORECASE
)


def _nested_comment(depth: int) -> str:
    inner = f"|{_nested_comment(depth - 1)}" if depth else ""
    return rf"/\*(?:(?!/\*|\*/).{inner})*+\*/"


NESTING_COMMENTS = (LINE_COMMENT, _nested_comment(_DEEPEST_COMMENT), BLOCK_COMMENT)


class SqlText:
    """For one dialect, given as patterns for its literals, its quoted names and its comments."""

    def __init__(self, literals: list[str], names: list[str], comments: tuple[str, ...] = COMMENTS) -> None:
        self._literals, self._names, self._comments = literals, names, comments
        comment = "|".join(comments)
        self._token = re.compile(
            f"(?P<literal>{'|'.join(literals)})|(?P<name>{'|'.join([*names, _HINT])})|(?P<comment>{comment})", re.DOTALL
        )

    @property
    def has_backslash_escapes(self) -> bool:
        return BACKSLASH_LITERAL in self._literals

    def with_backslash_escapes(self, has_them: bool) -> "SqlText":
        """For a server that is set to read a backslash in a plain literal as an escape, or not to."""
        old, new = (STANDARD_LITERAL, BACKSLASH_LITERAL) if has_them else (BACKSLASH_LITERAL, STANDARD_LITERAL)
        swaps = {old.replace("'", sign): new.replace("'", sign) for sign in "'\""}
        return SqlText([swaps.get(literal, literal) for literal in self._literals], self._names, self._comments)

    @cached_property
    def of_scripts(self) -> "SqlText":
        """Hop takes the comments out of a script by its own rules, which come before the database's."""
        return SqlText(self._literals, self._names, (*COMMENTS, *self._comments))

    def pieces(self, sql: str) -> Iterator[tuple[str, str]]:
        """The whole text, as pairs of a kind (`code`, `literal`, `name` or `comment`) and a piece."""
        start = 0
        for token in self._token.finditer(sql):
            yield "code", sql[start : token.start()]
            yield str(token.lastgroup), token[0]
            start = token.end()
        yield "code", sql[start:]

    def is_query(self, statement: str) -> bool:
        """Whether it only reads, and so may stand in brackets inside another statement."""
        code = " ".join(text for kind, text in self.pieces(statement) if kind == "code")
        changes = re.search(r"\b(into|insert|update|delete|merge)\b", code, re.IGNORECASE)
        return first_word(code) in ("SELECT", "WITH", "VALUES", "TABLE") and not changes

    def changes_nothing(self, statement: str) -> bool:
        """Stricter than `is_query`: SQL Server needs no semicolon between statements, and no sequence rolls back."""
        code = " ".join(text for kind, text in self.pieces(statement) if kind == "code")
        return self.is_query(statement) and not _FURTHER_CHANGES.search(code)

    def is_literal(self, sql: str) -> bool:
        token = self._token.match(sql)
        return bool(token and token["literal"] == sql)

    def rewrite_code(self, sql: str, pattern: str, replacement: Callable[[re.Match[str]], str]) -> str:
        return "".join(
            re.sub(pattern, replacement, text) if kind == "code" else text for kind, text in self.pieces(sql)
        )

    def without_comments(self, sql: str) -> str:
        return "".join(" " if kind == "comment" else text for kind, text in self.pieces(sql)).strip()

    def one_query(self, sql: str) -> str:
        """Without the comments and the last semicolon, which some drivers refuse."""
        if query := self.without_comments(sql).rstrip("; \t\r\n"):
            return query
        raise HopError("There is no SQL to run")

    def statements(self, script: str) -> list[str]:
        """Split at semicolons, without comments."""
        statements: list[list[str]] = [[]]
        for kind, text in self.pieces(script):
            first, *further = text.split(";") if kind == "code" else [" " if kind == "comment" else text]
            statements[-1].append(first)
            statements += ([piece] for piece in further)
        return [statement for pieces in statements if (statement := "".join(pieces).strip())]

    def around_marks(self, sql: str) -> list[str]:
        """The text before, between and after the `?` marks. As in JDBC, `??` stands for a question mark itself."""
        parts = [""]
        for kind, text in self.pieces(sql):
            for piece in re.split(r"(\?\??)", text) if kind == "code" else [text]:
                if piece == "?":
                    parts.append("")
                else:
                    parts[-1] += "?" if piece == "??" else piece
        return parts

    def count_marks(self, sql: str) -> int:
        return len(self.around_marks(sql)) - 1

    def with_marks_for_names(self, sql: str) -> tuple[str, list[str]]:
        """Turns each `{name}` into a `?`, and lists the names."""
        names: list[str] = []

        def mark(match: re.Match[str]) -> str:
            names.append(match[1].strip())
            return "?"

        marked = self.rewrite_code(sql, r"(?<!\$)\{([^{}]+)\}", mark)
        if names and self.count_marks(sql):
            raise HopError("The SQL has both ? and {name} parameters. Use one kind")
        return marked, names


def first_word(statement: str) -> str:
    """In capitals, of a statement without comments."""
    match = re.match(r"[\s(]*(\w+)", statement)
    return match[1].upper() if match else ""
