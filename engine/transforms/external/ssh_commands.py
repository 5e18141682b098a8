from collections.abc import Iterable, Sequence

from engine.connectors.ssh.session import SshOptions, SshSession
from engine.definitions.options import FIELD, options, tag
from engine.errors import HopError
from engine.kernels.threads import second_thread
from engine.runtime.description import Surroundings
from engine.runtime.programs import output_text
from engine.runtime.typed_text import Command
from engine.transforms.external.per_row import CallPerRow
from engine.values.field import Field
from engine.values.types import HopType, Row, Value


@options
class SshCommandsOptions(SshOptions):
    command: str = tag(default="", label="Commands", language="shell")
    command_in_field: bool = tag("dynamicCommandField", default=False, label="Get commands from field")
    command_field: str = tag("commandfieldname", default="", offers=FIELD, when="command_in_field")
    output_field: str = tag("stdOutFieldName", default="stdOut", label="Response field name")
    has_errors_field: str = tag("stdErrFieldName", default="stdErr", label="Error response field name")

    shown_first = ("host", "port", "user", "password", "command", "output_field", "has_errors_field")


class SshCommands(CallPerRow[SshCommandsOptions]):
    title = "Run SSH commands"
    category = "Utility"
    side_effect = "runs commands on a server"
    error_code = "SSH001"
    _session: SshSession | None = None

    def open(self) -> None:
        if not self.options.output_field:
            raise HopError("No field is named for the output of the commands")
        self._session = SshSession(self, self.options)
        self._session.open()

    def close(self) -> None:
        if self._session:
            self._session.close()

    @classmethod
    def calls_once(cls, options: SshCommandsOptions, *, has_input: bool) -> bool:
        return not options.command_in_field

    @classmethod
    def result_fields(cls, options: SshCommandsOptions) -> Sequence[Field]:
        return Field(options.output_field), Field(options.has_errors_field, HopType.BOOLEAN)

    @classmethod
    def input_names(cls, options: SshCommandsOptions, given: Surroundings) -> Iterable[str | None]:
        return [options.command_field] if options.command_in_field else []

    def call(self, row: Row) -> Iterable[Sequence[Value]]:
        options, session = self.options, self._session
        built = Command(self.context.typed)
        if options.command_in_field:
            command = built.marked(self.text(row, options.command_field) or "")
        else:
            command = built.resolved(options.command, self.variables)
        command = built.script(command, is_local=False)
        if not command:
            raise HopError("The command is empty")
        assert session

        def execute() -> tuple[bytes, bytes]:
            stdin, stdout, stderr = session.client.exec_command(command)
            stdin.close()
            with stdout.channel, second_thread() as beside:
                # Both at once, since unread text of either kind holds the other back.
                errors = beside.submit(stderr.read)
                said = stdout.read(), errors.result()
                stdout.channel.recv_exit_status()
            if not session.client.get_transport().is_active():
                raise EOFError("the connection broke before the command ended")
            return said

        output, errors = session.perform(execute)
        yield output_text(output) + errors.decode(errors="replace"), bool(errors)
