"""Finds the variables that decide where a run connects to, which secret it takes, or which code it runs."""

import re
from collections.abc import Callable, Iterator

from engine.definitions.contents import Contents, Entry
from engine.definitions.job_dates import DUE, FILE, LAST_SUCCESS, PREVIOUS
from engine.definitions.variables import names_in
from engine.masking import names_a_credential

# Gives the names, of those in a text, that have a say.
Pick = Callable[[str], list[str]]

_OF_THE_ENGINE = re.compile(
    r"(PARENT_)?PROJECT_HOME|REMOTE_ALSO_SEND|HOP_\w*(ENCODER|FOLDER|OPTIONS)\w*|(java|javax|user)\..*"
    rf"|(?!{DUE}|{PREVIOUS}|{LAST_SUCCESS}|{FILE}$)Internal\..*"
)
# Scripts often name these. No other variable gets into a script's environment unless the script names it.
_OF_PROGRAMS = re.compile(
    r"PATH|HOME|SHELL|IFS|CDPATH|PS4|SHELLOPTS|TMPDIR|(BASH|LD|DYLD|JAVA|GIT|SSH|AWS)_.*|BASHOPTS|NODE_OPTIONS"
    r"|(PYTHON|PERL|PG|RUBY)[A-Z5]+|(?i:\w+_proxy)"
)
_SERVER = r"host|server|proxy|endpoint|url(?!y)|(^|_|server|proxy|ftp)port"
_CONNECTING_TAG = re.compile(rf"(?!.*time_?out).*({_SERVER}|connection|user_?(name)?$|login|run_?conf|key_?file|store)")
_NAMES_A_SERVER = re.compile(_SERVER, re.IGNORECASE)
_FILE_TAG = re.compile(r"file|folder|dir")
_STARTS_A_PROGRAM = ("shell/filename", "shell/work_directory")

# In any text: a URL up to its path, and what a variable resolver is asked for.
_ADDRESS = re.compile(r"://[^\s/?]*|#\{(?:\$\{[^}]*\}|[^}])*")
_WEB_PATH = re.compile(r"(?<![:/])[/?].*", re.DOTALL)
# The first word of a command, and the script that an interpreter is given.
_PROGRAM = re.compile(
    r"(?:^|[;&|(`\n]|(?<![\w.-])(?:then|do|else|if|exec|eval|source|\.|sudo|env|nohup|\w{0,2}sh|python[\d.]*|perl)\s)"
    r"""\s*+(?:-\w++\s++)*+(?!\w+=)(?=["']?([^\s;&|]*))"""
)
_SHELL_VARIABLE = re.compile(r"\$\{?(\w+)")


def reserved_names(contents: Contents) -> dict[str, str]:
    """Each with what it has a say in. A variable that one of them is made from is among them too."""
    found: dict[str, str] = {}
    waiting = [each for entry in contents.entries for each in _deciding(entry, contents)]
    done: set[tuple[str, Pick]] = set()
    for name, where, pick in waiting:
        if (name, pick) not in done:
            done.add((name, pick))
            found.setdefault(name, where)
            for value in contents.values_of(name):
                waiting += ((each, where, pick) for each in pick(_up_to_a_web_path(value, contents)))
    return found


def reserved_by_name(name: str, contents: Contents) -> str:
    """What reads a variable of this name without being told to, if anything."""
    if _OF_THE_ENGINE.fullmatch(name):
        return "the engine's own settings"
    if not _OF_PROGRAMS.fullmatch(name):
        return ""
    return next((f"the programs of {entry.where}" for entry in contents.entries if entry.path.startswith("shell/")), "")


def file_option_with(name: str, contents: Contents) -> str:
    """Where a file's name holds the variable, so that a URL in it could lead to a server."""
    for entry in contents.entries:
        if _FILE_TAG.search(entry.path.partition("/")[2]) and name in names_in(entry.text):
            return entry.where
    return ""


def _deciding(entry: Entry, contents: Contents) -> Iterator[tuple[str, str, Pick]]:
    text = entry.text
    is_setting = entry.folder is None and "/configurationvariables/" not in entry.path
    is_connecting = _CONNECTING_TAG.match(entry.tag) or names_a_credential(entry.tag) or "/connections/" in entry.path
    if is_setting or is_connecting or entry.is_call or entry.path in _STARTS_A_PROGRAM:
        names = [text] if "field" in entry.tag else names_in(_up_to_a_web_path(text, contents))
    else:
        names = [name for address in _ADDRESS.findall(text) for name in names_in(address)]
    yield from ((name, entry.where, names_in) for name in names)
    if command := entry.command or (text if entry.path == "shell/file" else ""):
        yield from ((name, entry.where, _in_a_command) for name in _in_a_command(command))


def _in_a_command(command: str) -> list[str]:
    def names(text: str) -> list[str]:
        return [*names_in(text), *_SHELL_VARIABLE.findall(text)]

    programs = (name for word in _PROGRAM.findall(command) for name in names(word))
    return [*programs, *filter(_NAMES_A_SERVER.search, names(command))]


def _up_to_a_web_path(text: str, contents: Contents) -> str:
    """What follows the server in a web address leads nowhere else."""
    if not names_in(text):
        return ""
    readings = contents.readings(Entry("", "", text, None))
    return _WEB_PATH.sub("", text) if all(each.startswith(("http://", "https://")) for each in readings) else text
