"""Respells a Java regular expression for the `regex` library and, where it can, for Polars.

Java's flags are applied while reading, so the result needs none, and its classes are spelled out.
"""

import re
import string
import unicodedata
from dataclasses import dataclass

_MAX_DEPTH = 100
_LINE_ENDS = r"\n\r\x85\u2028\u2029"
_WORD = "a-zA-Z0-9_"
_UNICODE_WORD = r"\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\u200c\u200d"
_CONTROLS = {"t": "\t", "n": "\n", "r": "\r", "f": "\f", "a": "\a", "e": "\x1b"}
# Each class as it is by default, and under the flag U.
_SHORTHANDS = {
    "d": ("0-9", r"\p{Nd}"),
    "w": (_WORD, _UNICODE_WORD),
    "s": (r"\x20\t-\r", r"\p{White_Space}"),
    "h": (r"\x20\t\xa0\u1680\u180e\u2000-\u200a\u202f\u205f\u3000",) * 2,
    "v": (r"\n-\r\x85\u2028\u2029",) * 2,
}
_POSIX = {
    "Lower": ("a-z", r"\p{Lowercase}"),
    "Upper": ("A-Z", r"\p{Uppercase}"),
    "Alpha": ("a-zA-Z", r"\p{Alphabetic}"),
    "Digit": _SHORTHANDS["d"],
    "Alnum": ("a-zA-Z0-9", r"\p{Alphabetic}\p{Nd}"),
    "Punct": (r"\x21-\x2f\x3a-\x40\x5b-\x60\x7b-\x7e", r"\p{P}"),
    "Graph": (r"\x21-\x7e", r"[^\p{White_Space}\p{Cc}\p{Cn}]"),
    "Print": (r"\x20-\x7e", r"[^\p{Zl}\p{Zp}\p{Cc}\p{Cn}]"),
    "Blank": (r"\x20\t", r"\p{Zs}\t"),
    "Cntrl": (r"\x00-\x1f\x7f", r"\p{Cc}"),
    "XDigit": ("0-9a-fA-F", r"\p{Nd}\p{Hex_Digit}"),
    "Space": _SHORTHANDS["s"],
    "ASCII": (r"\x00-\x7f",) * 2,
}
_JAVA_CLASSES = {
    "javaLowerCase": r"\p{Lowercase}",
    "javaUpperCase": r"\p{Uppercase}",
    "javaLetter": r"\p{L}",
    "javaAlphabetic": r"\p{Alphabetic}",
    "javaDigit": r"\p{Nd}",
    "javaLetterOrDigit": r"\p{L}\p{Nd}",
    "javaSpaceChar": r"\p{Z}",
    "javaISOControl": r"\p{Cc}",
    "javaWhitespace": r"\t-\r\x1c-\x1f[\p{Z}&&[^\xa0\u2007\u202f]]",
    "LD": r"\p{L}\p{Nd}",
    "L1": r"\x00-\xff",
}
_CATEGORY = re.compile("[CLMNPSZ][a-z]?")
_QUANTIFIER = re.compile(r"(?:[*+?]|\{(\d{1,9})(?:,\d{0,9})?\})([?+]?)")
_CODE_POINT = re.compile(
    r"0([0-3][0-7][0-7]|[0-7][0-7]?)|x(?:([0-9a-fA-F]{2})|\{([0-9a-fA-F]{1,6})\})"
    r"|u([dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}|[0-9a-fA-F]{4})|c(.)|N\{([^}]*)\}"
)
_QUOTED = re.compile(r"\\Q(.*?)(?:\\E|\Z)|\\.", re.DOTALL)
_GROUP_START = re.compile(r"\?(?:(<?[=!]|>)|<([a-zA-Z][a-zA-Z0-9]*)>|([idmsuxU]*)(?:-([idmsuxU]*))?([:)]))")
_PROPERTY = re.compile(r"([pP])(?:\{([\w =-]+)\}|([A-Z]))")
_REFERENCE = re.compile(r"[1-9]\d?|k<([a-zA-Z][a-zA-Z0-9]*)>")
_COMMENT = re.compile(r"(?:[ \t-\r]|#[^\n\r]*)*")


@dataclass(frozen=True, slots=True)
class Spelling:
    exact: str
    # None where Polars' engine, which never backtracks, cannot do the same.
    polars: str | None
    may_be_empty: bool = False
    # Polars' spelling holds only for text without line ends.
    minds_line_ends: bool = False


def respell(pattern: str, flags: str = "") -> Spelling:
    """Raises ValueError for what Java would not compile."""
    unquoted = _QUOTED.sub(lambda m: m[0] if m[1] is None else "".join(f"\\x{{{ord(c):x}}}" for c in m[1]), pattern)
    reader = _Reader(unquoted, flags)
    whole = reader.alternatives()
    if reader.position < len(unquoted):
        raise ValueError("a ')' closes no group")
    return whole


def _same(text: str) -> Spelling:
    return Spelling(text, text)


def _joined(parts: list[Spelling], separator: str, may_be_empty: bool, around: str = "{}") -> Spelling:
    for_polars = [part.polars for part in parts if part.polars is not None]
    before, _, after = around.partition("{}")
    return Spelling(
        before + separator.join(part.exact for part in parts) + after,
        before + separator.join(for_polars) + after if len(for_polars) == len(parts) else None,
        may_be_empty,
        any(part.minds_line_ends for part in parts),
    )


def _escaped(letter: str) -> str:
    return letter if letter.isascii() and letter.isalnum() else f"\\U{ord(letter):08x}"


class _Reader:
    def __init__(self, pattern: str, flags: str) -> None:
        self.pattern = pattern
        self.position = 0
        self.flags = set(flags)
        self.groups = 0
        self.depth = 0

    def alternatives(self) -> Spelling:
        branches = [self._sequence()]
        while self._skip("|"):
            branches.append(self._sequence())
        return _joined(branches, "|", any(branch.may_be_empty for branch in branches))

    def _sequence(self) -> Spelling:
        parts = []
        while self._peek() not in ("", "|", ")"):
            parts.append(self._repeated(self._atom()))
        return _joined(parts, "", all(part.may_be_empty for part in parts))

    def _repeated(self, atom: Spelling) -> Spelling:
        if self._peek() not in ("*", "+", "?", "{"):
            return atom
        found = self._take(_QUANTIFIER)
        if not found:
            raise ValueError("a '{' starts no repetition")
        optional = found[0][0] in "*?" or int(found[1] or 1) == 0
        # The engines disagree on how often a loop may match nothing.
        portable = atom.polars is not None and not atom.may_be_empty and found[2] != "+"
        for_polars = f"(?:{atom.polars}){found[0]}" if portable else None
        return Spelling(f"(?:{atom.exact}){found[0]}", for_polars, optional or atom.may_be_empty, atom.minds_line_ends)

    def _atom(self) -> Spelling:
        letter = self._next()
        if letter in "*+?{":
            raise ValueError(f"'{letter}' has nothing to repeat")
        if letter == "(":
            return self._group()
        if letter == "[":
            return self._cased(self._class())
        if letter == ".":
            return _same("(?s:.)" if "s" in self.flags else f"[^{self._line_ends}]")
        if letter == "^":
            return self._line_start()
        if letter == "$":
            return self._line_end("m" in self.flags)
        return self._escape() if letter == "\\" else self._literal(letter)

    def _group(self) -> Spelling:
        outer_flags = set(self.flags)
        start = self._take(_GROUP_START)
        if start and start[5]:
            self.flags = (self.flags | set(start[3])) - set(start[4] or "")
            if start[5] == ")":
                return Spelling("", "", may_be_empty=True)
            opening = "(?:"
        elif start and start[1]:
            opening = f"(?{start[1]}"
        else:
            self.groups += 1
            opening = f"(?P<{start[2]}>" if start else "("
        self._descend()
        inner = self.alternatives()
        self.depth -= 1
        if not self._skip(")"):
            raise ValueError("a group is not closed")
        self.flags = outer_flags
        if start and start[1]:
            return Spelling(f"{opening}{inner.exact})", None, may_be_empty=True)
        return _joined([inner], "", inner.may_be_empty, opening + "{})")

    def _escape(self) -> Spelling:
        if reference := self._take(_REFERENCE):
            name = reference[1] or reference[0]
            if name.isdigit() and len(name) == 2 and int(name) > self.groups:
                name, self.position = name[0], self.position - 1
            return Spelling(f"(?{'i' if 'i' in self.flags else ''}:\\g<{name}>)", None, may_be_empty=True)
        letter = self.pattern[self.position : self.position + 1]
        if letter and letter in "AzZbBGRX":
            self.position += 1
            return self._special(letter)
        members = self._named_class()
        return self._literal(self._escaped_letter()) if members is None else _same(members)

    def _special(self, letter: str) -> Spelling:
        if letter == "Z":
            return self._line_end(multiline=False)
        if letter in "bB":
            word = f"[{_SHORTHANDS['w']['U' in self.flags]}]"
            edge = f"(?:(?<={word})(?!{word})|(?<!{word})(?={word}))"
            if letter == "B":
                return Spelling(f"(?!{edge})", None, may_be_empty=True)
            return Spelling(edge, None if "U" in self.flags else r"(?-u:\b)", may_be_empty=True)
        if letter == "R":
            return _same(rf"(?:\r\n|[{_SHORTHANDS['v'][0]}])")
        return Spelling(r"\Z" if letter == "z" else f"\\{letter}", f"\\{letter}" if letter in "Az" else None, True)

    @property
    def _line_ends(self) -> str:
        return r"\n" if "d" in self.flags else _LINE_ENDS

    @property
    def _not_inside_crlf(self) -> str:
        return "" if "d" in self.flags else r"(?!(?<=\r)\n)"

    def _line_start(self) -> Spelling:
        if "m" not in self.flags:
            return Spelling(r"\A", r"\A", may_be_empty=True)
        return Spelling(rf"(?<![^{self._line_ends}])(?!\Z){self._not_inside_crlf}", None, may_be_empty=True)

    def _line_end(self, multiline: bool) -> Spelling:
        crlf = "" if "d" in self.flags else r"\r\n|"
        ahead = f"(?![^{self._line_ends}])" if multiline else rf"(?=(?:{crlf}[{self._line_ends}])?\Z)"
        return Spelling(ahead + self._not_inside_crlf, r"\z", may_be_empty=True, minds_line_ends=True)

    def _literal(self, letter: str) -> Spelling:
        members = self._range(letter, letter)
        return self._cased(members if members == _escaped(letter) else f"[{members}]")

    def _cased(self, spelled: str) -> Spelling:
        if "i" in self.flags and self.flags & {"u", "U"}:
            return Spelling(f"(?i-f:{spelled})", f"(?i:{spelled})")
        return _same(spelled)

    def _range(self, first: str, last: str) -> str:
        if first > last:
            raise ValueError(f"the range {first}-{last} runs backwards")
        members = _escaped(first) if first == last else f"{_escaped(first)}-{_escaped(last)}"
        if "i" in self.flags:
            members += "".join(letter.swapcase() for letter in string.ascii_letters if first <= letter <= last)
        return members

    def _class(self) -> str:
        self._descend()
        negated = self._skip("^")
        operands = [""]
        while not (any(operands) and self._skip("]")):
            if not self._peek():
                raise ValueError("a character class is not closed")
            if self._skip("&&"):
                operands.append("")
            else:
                operands[-1] += self._class_member()
        self.depth -= 1
        filled = [members for members in operands if members]
        body = filled[0] if len(filled) == 1 else "&&".join(f"[{members}]" for members in filled)
        return f"[^{body}]" if negated else f"[{body}]"

    def _class_member(self) -> str:
        first = self._next()
        if first == "[":
            return self._class()
        if first == "\\":
            if members := self._named_class():
                return members
            first = self._escaped_letter()
        if self._peek() != "-" or self.pattern[self.position + 1 : self.position + 2] in ("]", "[", ""):
            return self._range(first, first)
        self.position += 1
        last = self._next()
        return self._range(first, self._escaped_letter() if last == "\\" else last)

    def _named_class(self) -> str | None:
        letter = self.pattern[self.position : self.position + 1]
        if letter.lower() in _SHORTHANDS:
            self.position += 1
            members = _SHORTHANDS[letter.lower()]["U" in self.flags]
        elif found := self._take(_PROPERTY):
            members = self._property(found[2] or found[3])
        else:
            return None
        return f"[^{members}]" if letter.isupper() else f"[{members}]"

    def _property(self, name: str) -> str:
        bare = name.removeprefix("Is")
        if "i" in self.flags and bare in ("Lower", "Upper", "Ll", "Lu", "Lt"):
            bare = "Alpha" if bare in _POSIX else "LC"
        if bare in _POSIX:
            return _POSIX[bare]["U" in self.flags or name.startswith("Is")]
        if bare in _JAVA_CLASSES:
            return _JAVA_CLASSES[bare]
        if name.startswith("Is") or "=" in name or bare == "LC" or _CATEGORY.fullmatch(name):
            return f"\\p{{{bare}}}"
        if name.startswith("In"):
            return f"\\p{{Block={name[2:]}}}"
        raise ValueError(f"the character property {name} is unknown")

    def _escaped_letter(self) -> str:
        if found := self._take(_CODE_POINT):
            octal, short, long, units, control, name = found.groups()
            if units:
                return bytes.fromhex(units.replace("\\u", "")).decode("utf-16-be", "surrogatepass")
            if name is not None:
                try:
                    return unicodedata.lookup(name)[0]
                except KeyError:
                    raise ValueError(f"no character is called {name}") from None
            return chr(ord(control) ^ 64 if control else int(octal, 8) if octal else int(short or long, 16))
        letter = self.pattern[self.position : self.position + 1]
        self.position += 1
        if letter in _CONTROLS:
            return _CONTROLS[letter]
        if not letter or (letter.isascii() and letter.isalnum()):
            raise ValueError(f"\\{letter} is no valid escape")
        return letter

    def _descend(self) -> None:
        self.depth += 1
        if self.depth > _MAX_DEPTH:
            raise ValueError(f"it nests more than {_MAX_DEPTH} levels deep")

    def _peek(self) -> str:
        if "x" in self.flags:
            self._take(_COMMENT)
        return self.pattern[self.position : self.position + 1]

    def _next(self) -> str:
        letter = self._peek()
        if not letter:
            raise ValueError("it ends too early")
        self.position += 1
        return letter

    def _skip(self, text: str) -> bool:
        self._peek()
        found = self.pattern.startswith(text, self.position)
        self.position += len(text) * found
        return found

    def _take(self, token: re.Pattern[str]) -> re.Match[str] | None:
        found = token.match(self.pattern, self.position)
        if found:
            self.position = found.end()
        return found
