import os
import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from engine.definitions.node import Node
from engine.definitions.options import PATH, options, tag
from engine.errors import HopError
from engine.locations import LocalLocation
from engine.locations.view import file_view
from engine.runtime.action import Action
from engine.runtime.checkpoints.rows import once_for
from engine.runtime.description import Description, Given
from engine.runtime.log import LogLevel
from engine.runtime.log_file import logging_to, name_stamp
from engine.runtime.programs import run_program
from engine.runtime.result import Result
from engine.runtime.typed_text import Command
from engine.values.batch import Batch


def _numbered_arguments(action: Node) -> tuple[str, ...]:
    arguments: list[str] = []
    while argument := action.get(f"argument{len(arguments)}"):
        arguments.append(argument)
    return tuple(arguments)


def _write_numbered(arguments: tuple[str, ...], action: Node) -> None:
    # An empty one would end the list.
    given = list(filter(None, arguments))
    for number in range(len(given), len(_numbered_arguments(action))):
        action.put(f"argument{number}", [])
    for number, argument in enumerate(given):
        action.set(f"argument{number}", argument)


@options
class ShellOptions:
    filename: str = tag(default="", refers_to=PATH, label="Script file name", when="not has_own_script")
    work_directory: str = tag(default="", refers_to=PATH, label="Working directory")
    has_own_script: bool = tag("insertScript", default=False, label="Insert script", new=True)
    script: str = tag(default="", language="shell", when="has_own_script")
    arguments: list[str] = tag("arguments/argument", factory=list)
    numbered_arguments: tuple[str, ...] = tag(".", default=(), parse=_numbered_arguments, write=_write_numbered)
    arguments_from_rows: bool = tag("arg_from_previous", default=False, label="Copy previous results to args")
    for_each_row: bool = tag("exec_per_row", default=False, label="Execute for every input row")
    has_log_file: bool = tag("set_logfile", default=False, label="Specify logfile")
    log_file: str = tag("logfile", default="", when="has_log_file")
    log_extension: str = tag("logext", default="", when="has_log_file")
    log_level: LogLevel = tag("loglevel", default=LogLevel.BASIC, when="has_log_file")
    append_to_log: bool = tag("set_append_logfile", default=False, when="has_log_file")
    add_date: bool = tag(default=False, label="Include date in logfile", when="has_log_file")
    add_time: bool = tag(default=False, label="Include time in logfile", when="has_log_file")

    shown_first = ("has_own_script", "script", "filename", "work_directory", "arguments")


class Shell(Action[ShellOptions]):
    title = "Shell"
    category = "Scripting"

    @classmethod
    def describe(cls, options: ShellOptions, given: Given) -> Description:
        """What the script itself reads and writes cannot be told."""
        return Description(reads=[] if options.has_own_script else [given.file(options.filename)])

    def execute(self, result: Result) -> bool:
        self._command = Command(self.context.typed)
        with self._log_file(result), self._script() as script:
            self._exported = self._variables_for(script)
            for row, arguments in self._calls(result):
                command = self._command.arguments([str(script), *arguments])
                once_for(row, self.as_caller(), result, partial(self._call, command, result))
                if result.errors:
                    return False
        return True

    def _calls(self, result: Result) -> Iterable[tuple[Batch | None, list[str]]]:
        written = (*self.options.arguments, *self.options.numbered_arguments)
        declared = [self._command.resolved(each, self.variables) for each in written]
        from_rows = self.options.arguments_from_rows
        if self.options.for_each_row:
            return ((row, self._texts(row) if from_rows else declared) for row in result.each_row())
        return [(None, [text for row in result.each_row() for text in self._texts(row)] if from_rows else declared)]

    def _call(self, command: list[str], result: Result) -> None:
        result.exit_status = self._run(command)
        if result.exit_status:
            result.errors, result.reason = 1, f"The script ended with exit status {result.exit_status}"

    def _run(self, command: list[str]) -> int:
        self.log.basic(f"Executing command : {' '.join(command)}")
        return run_program(
            self,
            command,
            lambda line: self.log.basic(f"(stdout) {line}"),
            lambda line: self.log.error(f"(stderr) {line}"),
            folder=self._folder(),
            environment=os.environ | self._exported | self._command.environment,
        )

    def _variables_for(self, script: Path) -> dict[str, str]:
        """Any name may steer some program. So one that an operator has made up is only for a script that names it."""
        variables = {name: value for name, value in self.variables.items() if name and "=" not in name}
        made_up = variables.keys() & self.context.typed.undeclared
        made_up -= {parameter.name for parameter in self.execution.properties.parameters}
        written = " ".join([self.options.script, *self.options.arguments, *self.options.numbered_arguments])
        if made_up and not self.options.has_own_script and (file := LocalLocation(script)).exists():
            written += " " + file.read_bytes().decode(errors="replace")
        for name in sorted(made_up - set(re.findall(r"[\w.]+", written)) - set(re.findall(r"\w+", written))):
            self.log.minimal(
                f"Warning: the parameter {name} is not in the script's environment, as the workflow does not declare "
                "it and the script does not name it"
            )
            del variables[name]
            if name in self.context.variables:
                variables[name] = self.context.variables[name]
        return variables

    def _folder(self) -> Path | None:
        if not self.options.work_directory.strip():
            return None
        folder = self._local(self.options.work_directory)
        if not LocalLocation(folder).is_folder():
            raise HopError(f"The working directory {folder} does not exist")
        return folder

    def _local(self, name: str) -> Path:
        location = self.locate(name).resolved()
        if not location.local_path:
            raise HopError(f"A script and its working directory have to be on this machine, and {location} is not")
        return location.local_path

    @contextmanager
    def _script(self) -> Iterator[Path]:
        if not self.options.has_own_script:
            yield self._local(self.options.filename)
            return
        # With its variables resolved, it may hold secrets.
        with tempfile.TemporaryDirectory(prefix="hop", dir=file_view().private_folder) as folder:
            script = Path(folder, "shell")
            text = re.sub(r"\r\n?", "\n", self._command.resolved(self.options.script, self.variables))
            script.write_bytes(self._command.script(text).encode())
            script.chmod(0o700)
            yield script

    @contextmanager
    def _log_file(self, result: Result) -> Iterator[None]:
        options = self.options
        if not options.has_log_file:
            yield
            return
        stamp = name_stamp(date=options.add_date, time_of_day=options.add_time)
        file = self.locate(options.log_file + stamp + (f".{options.log_extension}" if options.log_extension else ""))
        self.log.level = options.log_level
        with logging_to(file, self.log, append=options.append_to_log, create_folder=True):
            self.add_result_file(result, file, kind="LOG")
            yield

    def _texts(self, row: Batch) -> list[str]:
        return [self._command.marked(row.text(position).item() or "") for position in range(len(row.layout))]
