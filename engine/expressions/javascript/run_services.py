"""What a script asks of the run that it is part of: variables, the log, and other programs."""

import os
import socket
import subprocess
import sys
from collections.abc import Callable
from contextlib import closing
from contextvars import copy_context
from functools import partial
from typing import Any

import polars as pl

from engine.errors import HopError
from engine.expressions.javascript.file_services import CHANGING_FILES, file_services
from engine.expressions.javascript.java_services import JAVA_SERVICES
from engine.expressions.javascript.library_services import LIBRARY_SERVICES
from engine.expressions.javascript.source import for_v8
from engine.expressions.javascript.v8 import Services
from engine.expressions.javascript.wire import KnownFields
from engine.runtime.checkpoints.settings import Setting, set_in
from engine.runtime.execution import Execution
from engine.runtime.log import LogLevel
from engine.runtime.participant import Participant
from engine.runtime.programs import files_on_disk
from engine.runtime.scopes import Scope, set_variable
from engine.runtime.typed_text import Command
from engine.values import escaping
from engine.values.encodings import codec, decode
from engine.values.text import capitalize_words

_SCOPES = {"s": Scope.JVM, "r": Scope.ROOT, "p": Scope.PARENT, "g": Scope.GRANDPARENT}
_TEXT_CHANGES = {
    "initCap": capitalize_words,
    "escapeXml": escaping.escape_xml,
    "unEscapeXml": escaping.unescape_xml,
    "escapeHtml": escaping.escape_html,
    "unEscapeHtml": escaping.unescape_html,
    "escapeSql": escaping.escape_sql,
    "protectXmlCdata": escaping.in_cdata,
}


class RunServices:
    """A `height` counts runs up from the script: -1 is its transform or action, and 0 the run that holds that."""

    def __init__(self, participant: Participant[Any]) -> None:
        self.fields = KnownFields()
        self._participant = participant
        self._runs = participant.execution.lineage()

    def table(self) -> Services:
        participant = self._participant
        files = file_services(participant.locate_as_is)
        # V8 calls from a thread of its own, and what is set belongs to the work of this one.
        here: Callable[..., None] = copy_context().run
        if participant.context.preview:
            files = {**files, **{name: partial(self._refuse_call, name) for name in CHANGING_FILES}}
        return {
            **JAVA_SERVICES,
            **LIBRARY_SERVICES,
            **files,
            "scriptFile": lambda name: for_v8(files["scriptFile"](name)),
            "variable": lambda height, name: self._owner(height).variables.get(name),
            "variableNames": lambda height: list(self._owner(height).variables),
            "resolve": lambda height, text: self._owner(height).variables.resolve(text),
            "setOwnVariable": partial(here, self._set_own_variable),
            "setVariable": partial(here, self._set_variable),
            "property": participant.variables.get,
            "setProperty": lambda name, value: here(self._set_variable, name, value, "s"),
            "id": lambda height: self._owner(height).id,
            "name": lambda height: self._owner(height).name,
            "kind": lambda height: self._runs[height].kind if height < len(self._runs) else None,
            "filename": lambda height: str(participant.locate(uri)) if (uri := self._runs[height].uri) else None,
            "stop": lambda height: self._runs[height].stop(),
            "isStopped": lambda height: self._runs[height].stop_requested.is_set(),
            "startedAt": lambda height: (self._runs[height].started_at or 0) * 1000,
            "parameters": self._parameters,
            "setParameter": partial(here, self._set_parameter),
            "activateParameters": partial(here, self._activate_parameters),
            "logLevel": lambda height: self._owner(height).log.level.value,
            "sleep": participant.sleep,
            "logs": lambda level: participant.log.shows(LogLevel(level)),
            "log": self._log,
            "print": lambda stream, text: print(_well_formed(text), end="", file=getattr(sys, stream), flush=True),
            "changeText": lambda change, text: text and _TEXT_CHANGES[change](pl.Series([_well_formed(text)])).item(),
            "convert": self.fields.convert,
            "isCodepage": _is_codepage,
            "resolveAddress": _resolve_address,
            "execute": self._execute,
            "query": self._query,
        }

    def _owner(self, height: int) -> Participant[Any] | Execution:
        return self._participant if height < 0 else self._runs[height]

    def _refuse_call(self, function: str, *_: object) -> None:
        self._participant.refuse_in_preview(f"changes a file with {function}")

    def _log(self, level: str, text: str) -> None:
        self._participant.log.write(LogLevel(level), _well_formed(text))

    def _set_own_variable(self, height: int, name: str, value: str | None) -> None:
        if height >= 0:
            set_in(self._runs[height], Setting.VARIABLE, name, value and _well_formed(value))
        elif value is None:
            self._participant.variables.pop(name, None)
        else:
            self._participant.variables[name] = _well_formed(value)

    def _set_variable(self, name: str, value: str, scope: str) -> None:
        if scope not in _SCOPES:
            raise HopError(f"The scope of setVariable is 's', 'r', 'p' or 'g', not '{scope}'")
        self._set_own_variable(-1, name, value)
        set_variable(self._runs[0], name, _well_formed(value), _SCOPES[scope])

    def _parameters(self, height: int) -> dict[str, dict[str, str]]:
        run = self._runs[height]
        return {
            each.name: {"value": run.call.parameters.get(each.name, ""), "default": each.default}
            for each in run.properties.parameters
        }

    def _set_parameter(self, height: int, name: str, value: str) -> None:
        set_in(self._runs[height], Setting.PARAMETER, name, _well_formed(value))

    def _activate_parameters(self, height: int) -> None:
        run = self._runs[height]
        activated = run.variables.copy()
        activated.activate(run.properties.parameters, run.call.parameters)
        for parameter in run.properties.parameters:
            set_in(run, Setting.VARIABLE, parameter.name, activated[parameter.name])

    def _query(self, connection: str, sql: str) -> list[str]:
        # Only now, so that other scripts do not wait for the database layer to load.
        from engine.connectors.databases.access import connect
        from engine.connectors.databases.statements import Statement

        with closing(connect(self._participant, connection)) as session:
            return [self.fields.encode_rows(batch) for batch in Statement(session, sql).read()]

    def _execute(self, command: str) -> str:
        """As Java's `Runtime.exec` does it: split at spaces, with no shell and no quoting."""
        if not command.split():
            raise HopError("execProcess needs a command")
        self._participant.refuse_in_preview("runs a program with execProcess")
        quiet, built = subprocess.DEVNULL, Command(self._participant.context.typed)
        words, environment = built.arguments(built.marked(command).split()), os.environ | built.environment
        with (
            files_on_disk(self._participant),
            subprocess.Popen(words, stdin=quiet, stdout=subprocess.PIPE, stderr=quiet, env=environment) as process,
        ):
            forget = self._runs[0].on_stop(process.kill)
            output, _ = process.communicate()
            forget()
        return decode(b"".join(output.splitlines()))


def _well_formed(text: str) -> str:
    """A script can cut a surrogate pair in two, which is then left out."""
    return text.encode(errors="ignore").decode()


def _is_codepage(text: str, encoding: str) -> bool:
    try:
        text.encode().decode(codec(encoding))
    except (UnicodeError, HopError):
        return False
    return True


def _resolve_address(address: str, wants_name: bool) -> str:
    try:
        found = socket.gethostbyaddr(address)[0] if wants_name else socket.gethostbyname(address)
    except OSError:
        return "-"
    return "-" if found == address else found
