import io
import posixpath
from collections.abc import Iterable, Sequence
from typing import IO, NamedTuple

from engine.connectors.files.naming import ensure_folder
from engine.connectors.ssh.session import SshOptions, SshSession
from engine.connectors.ssh.sftp import SFTP_CONNECTION, Afterwards, enter, send
from engine.definitions.options import FIELD, options, tag
from engine.errors import HopError
from engine.locations import Location
from engine.locations.unresolved import not_set
from engine.runtime.description import Surroundings
from engine.transforms.external.per_row import CallPerRow
from engine.values.types import Row, Value


@options
class SftpConnection(SshOptions):
    starts_at_home: bool = tag("userDirIsRoot", default=False, label="Paths are relative to the home directory")


@options
class SftpPutOptions:
    connection: str = tag(default="", refers_to=SFTP_CONNECTION)
    source_field: str = tag("sourceFileFieldName", default="", label="Source file/content field", offers=FIELD)
    source_is_content: bool = tag("inputIsStream", default=False, label="The field holds the content")
    folder_field: str = tag("remoteDirectoryFieldName", default="", label="Remote folder field", offers=FIELD)
    name_field: str = tag("remoteFilenameFieldName", default="", label="Remote file name field", offers=FIELD)
    create_folder: bool = tag("createRemoteFolder", default=False, label="Create the remote folder")
    afterwards: Afterwards = tag("aftersftpput", default=Afterwards.NOTHING, label="After the upload")
    done_folder_field: str = tag("destinationfolderFieldName", default="", label="Move to folder field", offers=FIELD)
    create_done_folder: bool = tag("createdestinationfolder", default=False, label="Create the destination folder")
    add_to_result: bool = tag("addFilenameToResult", default=False)


class InputNames(NamedTuple):
    source: str
    folder: str | None
    name: str | None
    done_folder: str | None


class SftpPut(CallPerRow[SftpPutOptions]):
    title = "SFTP put"
    category = "Experimental"
    side_effect = "writes to a server"
    error_code = "SFTPPUT001"
    _session: SshSession | None = None

    def open(self) -> None:
        self._server = self.metadata.load(SFTP_CONNECTION, self.resolve(self.options.connection), SftpConnection)
        self._names = self.input_names(self.options, self)

    def close(self) -> None:
        if self._session:
            self._session.close()

    @classmethod
    def input_names(cls, options: SftpPutOptions, given: Surroundings) -> InputNames:
        done_folder = options.done_folder_field if options.afterwards is Afterwards.MOVE else ""
        optional = (options.folder_field, options.name_field, done_folder)
        return InputNames(
            given.resolve(options.source_field), *(given.resolve(each) if each else None for each in optional)
        )

    def call(self, row: Row) -> Iterable[Sequence[Value]]:
        if self.options.source_is_content and (value := self.binary(row, self._names.source)):
            self._send(io.BytesIO(value), row)
        elif not (text := self.text(row, self._names.source)):
            raise HopError(f"There is nothing to send: field '{self.options.source_field}' is empty")
        elif self.options.source_is_content:
            self._send(io.BytesIO(text.encode()), row)
        else:
            source = self.locate_as_is(text)
            with source.open("rb") as content:
                self._send(content, row, source.name)
            self._finish_with(source, row)
        yield ()

    def _send(self, content: IO[bytes], row: Row, own_name: str = "") -> None:
        texts = (self.text(row, self._names.folder) or "", self.text(row, self._names.name) or own_name)
        folder, name = (each.replace("\\", "/").strip() for each in texts)
        if not name:
            raise HopError("The file has no name on the server")
        # As in Hop, the connection alone says where a path starts.
        folder = posixpath.join("." if self._server.starts_at_home else "/", folder.lstrip("/"))
        if self.names_a_variable(path := posixpath.join(folder, name)):
            raise not_set(path)

        def upload() -> None:
            self._files.chdir(None)
            enter(self._files, folder, create=self.options.create_folder)
            send(self._files, content, name.lstrip("/"))

        session = self._connected()
        session.perform(upload)
        session.note_transfer(folder, name, writes=True)

    def _connected(self) -> SshSession:
        """At the first file, so that a run without any needs no server."""
        if not self._session:
            session = SshSession(self, self._server)
            try:
                session.open()
                self._files = session.perform(session.client.open_sftp)
            except HopError:
                session.close()
                raise
            self._session = session
        return self._session

    def _finish_with(self, source: Location, row: Row) -> None:
        if self.options.afterwards is Afterwards.DELETE:
            source.delete()
            return
        if self.options.afterwards is Afterwards.MOVE:
            folder = self.locate(self.text(row, self._names.done_folder) or "")
            ensure_folder(folder, create=self.options.create_done_folder)
            source.move_to(moved := folder.child(source.name))
            source = moved
        if self.options.add_to_result:
            self.add_result_file(source)
