import os
import re
import shlex
from collections.abc import Iterable, Sequence
from itertools import dropwhile

from engine.definitions.options import FIELD, options, tag
from engine.errors import HopError, RowError
from engine.runtime.description import Surroundings
from engine.runtime.programs import NotStarted, output_text, run_program
from engine.runtime.typed_text import Command
from engine.transforms.external.per_row import CallPerRow
from engine.values.field import Field
from engine.values.types import HopType, Row, Value

# What Hop reports for a program that could not be started.
NOT_STARTED_STATUS = 1


@options
class ArgumentField:
    name: str = tag("argumentFieldName", default="", offers=FIELD)


@options
class ExecuteProcessOptions:
    command_field: str = tag("processfield", default="", label="Process field", offers=FIELD)
    output_field: str = tag("resultfieldname", default="", label="Result fieldname")
    error_field: str = tag("errorfieldname", default="")
    status_field: str = tag("exitvaluefieldname", default="", label="Exit value fieldname")
    fail_on_error: bool = tag("failwhennotsuccess", default=False, label="Fail if not success")
    line_delimiter: str = tag("outputlinedelimiter", default="", label="Output line delimiter")
    arguments_in_fields: bool = tag("argumentsInFields", default=False)
    argument_fields: list[ArgumentField] = tag("argumentFields/argumentField", factory=list, when="arguments_in_fields")

    @property
    def argument_names(self) -> list[str]:
        return [each.name for each in self.argument_fields] if self.arguments_in_fields else []


class ExecuteProcess(CallPerRow[ExecuteProcessOptions]):
    title = "Execute a process"
    category = "Utility"
    side_effect = "runs a program"
    error_code = "ExecProcess001"

    def open(self) -> None:
        if not self.options.output_field:
            raise HopError("No field is named for the output of the process")

    @classmethod
    def result_fields(cls, options: ExecuteProcessOptions) -> Sequence[Field]:
        return (
            Field(options.output_field, length=100),
            Field(options.error_field, length=100),
            Field(options.status_field, HopType.INTEGER, length=10, precision=0),
        )

    @classmethod
    def input_names(cls, options: ExecuteProcessOptions, given: Surroundings) -> Iterable[str | None]:
        return options.command_field, *options.argument_names

    def call(self, row: Row) -> Iterable[Sequence[Value]]:
        command = self.text(row, self.options.command_field) or ""
        if not command.strip():
            raise HopError(f"Field '{self.options.command_field}' names no process to run")
        built = Command(self.context.typed)
        words = [command] if self.options.arguments_in_fields else split_command(built.marked(command))
        words += [built.marked(self.text(row, name) or "") for name in self.options.argument_names]
        words, environment = built.arguments(words), os.environ | built.environment
        output: list[str] = []
        errors: list[str] = []
        try:
            status = run_program(
                self, words, output.append, errors.append, environment=environment, output_errors="surrogateescape"
            )
        except NotStarted as error:
            status, said, complaint = NOT_STARTED_STATUS, None, str(error)
        else:
            said, complaint = output_text(self._joined(output).encode(errors="surrogateescape")), self._joined(errors)
        if status and self.options.fail_on_error:
            reason = f"'{words[0]}' ended with exit status {status}: {complaint or said}"
            raise RowError(reason.removesuffix(": "), field=self.options.output_field, code=self.error_code)
        yield said, complaint, status

    def _joined(self, lines: list[str]) -> str:
        return self.resolve(self.options.line_delimiter).join(dropwhile(lambda line: not line, lines))


def split_command(command: str) -> list[str]:
    """Quotes group words, unless one is left open. A backslash is an ordinary character."""
    words = shlex.shlex(command, posix=True)
    words.whitespace_split, words.commenters, words.escape = True, "", ""
    return list(words) if re.fullmatch(r"""(?:[^'"]|'[^']*'|"[^"]*")*""", command) else command.split()
