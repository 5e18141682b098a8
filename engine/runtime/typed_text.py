"""Keeps what an operator has typed one piece of text in a command, wherever in the run it has been copied to."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from engine.definitions.typed_values import NotAllowed
from engine.definitions.variables import Variables
from engine.runtime.shell_quoting import BARE, DOCUMENT, DOUBLE, LITERAL_DOCUMENT, SINGLE, place_after

# No shell makes anything of such a word, so it is put in just as Hop does it.
_ONE_WORD = re.compile(r"[\w@%+=:,./-]*| +")
# Within quotes, these mean nothing to any shell or language.
_WORDS = re.compile(r"[\w@%+=:,./() -]*")

_SHELL = r"(?<![\w.-])(?:ba|da|a|k|z)?sh"
_TAKES_A_SCRIPT = re.compile(rf"{_SHELL}\s+(?:-\w+\s+)*-\w*c\s")
_READS_AGAIN = re.compile(rf"(?<![\w.-])(?:eval|ssh|su|trap)\s|{_TAKES_A_SCRIPT.pattern}|{_SHELL}\s+(?:-\w+\s+)*<<")
_OTHER_LANGUAGE = re.compile(rf"#!(?![^\n]*{_SHELL}\b)")
_LIST_OF_A_LOOP = re.compile(r"\s*(?:do\s+|then\s+)?for\s+\w+\s+in\s[^(`]*")

# A shell does not read a variable's value as code. So a misjudged place could spoil the text, but not run it.
_REFERENCES = {BARE: '"${%s}"', DOUBLE: "${%s}", SINGLE: "'\"${%s}\"'", DOCUMENT: "${%s}"}
# No command can hold a NUL.
_MARK = re.compile("\0([0-9]+)\0")


def is_one_word(text: str) -> bool:
    return bool(_ONE_WORD.fullmatch(text))


@dataclass
class Typed:
    """It is empty unless an operator launched the run, or a file's arrival did."""

    values: Mapping[str, str] = field(default_factory=dict)
    undeclared: Collection[str] = ()
    # What the project's authors give to each variable, which may be code even if a typed value looks like a part of it.
    authored: Mapping[str, Collection[str]] = field(default_factory=dict)

    def spans_in(self, text: str) -> list[tuple[int, int, str]]:
        """Where typed values are that are more than a word, with a parameter's name. Those that overlap are joined."""
        found = sorted(
            (each.start(), each.start() + len(form), name)
            for name, value in self.values.items()
            for form in {value, value.strip()}
            if not is_one_word(form) and form in text
            for each in re.finditer(f"(?={re.escape(form)})", text)
        )
        spans: list[tuple[int, int, str]] = []
        for start, end, name in found:
            if spans and start <= spans[-1][1]:
                spans[-1] = spans[-1][0], max(end, spans[-1][1]), spans[-1][2]
            else:
                spans.append((start, end, name))
        return spans

    def is_in(self, name: str, value: str) -> bool:
        return value not in self.authored.get(name, ()) and bool(self.spans_in(value))


class Command:
    """Builds one command. While it is resolved and split, marks stand for the typed values in it."""

    def __init__(self, typed: Typed) -> None:
        self._typed = typed
        self._pieces: list[tuple[str, str]] = []
        # What the program needs in its environment for that.
        self.environment: dict[str, str] = {}

    def marked(self, text: str) -> str:
        """For text that a field has brought."""
        for start, end, name in reversed(self._typed.spans_in(text)):
            self._pieces.append((name, text[start:end]))
            text = f"{text[:start]}\0{len(self._pieces) - 1}\0{text[end:]}"
        return text

    def resolved(self, text: str, variables: Variables) -> str:
        marked = variables.copy()
        marked.update((name, self.marked(value)) for name, value in variables.items() if self._typed.is_in(name, value))
        return marked.resolve(text)

    def arguments(self, words: Sequence[str]) -> list[str]:
        """Each is passed as it is, except for the script of `sh -c`."""
        done: list[str] = []
        for word in words:
            shell = _TAKES_A_SCRIPT.search(before := " ".join([*done, ""]))
            done.append(self.script(word) if shell and shell.end() == len(before) else self._unmarked(word))
        return done

    def script(self, text: str, *, is_local: bool = True) -> str:
        """Raises NotAllowed for a value that cannot be kept as text there."""
        is_known_shell = is_local and not _OTHER_LANGUAGE.match(text)
        if not self._pieces:
            return text
        return _MARK.sub(lambda mark: self._as_text(int(mark[1]), text[: mark.start()], is_known_shell), text)

    def _unmarked(self, text: str) -> str:
        return _MARK.sub(lambda mark: self._pieces[int(mark[1])][1], text) if self._pieces else text

    def _as_text(self, number: int, before: str, is_known_shell: bool) -> str:
        name, value = self._pieces[number]
        quoting, command = place_after(before)
        if _READS_AGAIN.search(command):
            raise refusal(name, "a command that hands it to another shell")
        if _WORDS.fullmatch(value) and (not is_known_shell or quoting == LITERAL_DOCUMENT):
            return f'"{value}"' if quoting == BARE else value
        if not is_known_shell or quoting == LITERAL_DOCUMENT or _has_code_in_a_subscript(value):
            raise refusal(name, "a script in which it could run as code")
        self.environment[variable := f"HOP_TYPED_{number}"] = value
        if quoting == BARE and _LIST_OF_A_LOOP.fullmatch(command) and _WORDS.fullmatch(value):
            return f"${{{variable}}}"
        return _REFERENCES[quoting] % variable


def refusal(name: str, place: str) -> NotAllowed:
    return NotAllowed(
        f"The parameter {name} has spaces or signs, and would go into {place}. "
        "Give one word of letters, digits and @%+=:,./-_ or have a developer of the project set it"
    )


def _has_code_in_a_subscript(value: str) -> bool:
    """Where bash wants a number, it runs the command in `a[$(command)]`, even from a variable."""
    return any(sign in value.partition("[")[2] for sign in ("$(", "${", "`"))
