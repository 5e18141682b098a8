from collections.abc import Iterable, Sequence

from engine.connectors.ssh.session import SshOptions, SshSession
from engine.definitions.options import options, tag
from engine.errors import HopError
from engine.kernels.threads import second_thread
from engine.runtime.programs import output_text
from engine.transforms.external.per_row import CallPerRow, text_reader
from engine.values.batch import Batch
from engine.values.field import Field, Layout
from engine.values.types import HopType, Row, Value


@options
class SshCommandsOptions(SshOptions):
    command: str = ""
    command_in_field: bool = tag("dynamicCommandField", default=False)
    command_field: str = tag("commandfieldname", default="")
    output_field: str = tag("stdOutFieldName", default="stdOut")
    has_errors_field: str = tag("stdErrFieldName", default="stdErr")


class SshCommands(CallPerRow[SshCommandsOptions]):
    title = "Run SSH commands"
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

    def run(self) -> None:
        if self.options.command_in_field:
            super().run()
        else:
            self.feed(Batch.nulls(Layout(), 1))

    def result_fields(self) -> Sequence[Field]:
        return Field(self.options.output_field), Field(self.options.has_errors_field, HopType.BOOLEAN)

    def find_fields(self, layout: Layout) -> None:
        fixed, in_field = self.resolve(self.options.command), self.options.command_in_field
        self._command = text_reader(layout, self.options.command_field) if in_field else lambda row: fixed

    def call(self, row: Row) -> Iterable[Sequence[Value]]:
        command, session = self._command(row), self._session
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
