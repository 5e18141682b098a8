import io
import posixpath
from collections.abc import Iterable, Sequence
from typing import IO

from engine.connectors.files.naming import ensure_folder
from engine.connectors.ssh.session import SshOptions, SshSession
from engine.connectors.ssh.sftp import SFTP_CONNECTION, Afterwards, enter, send
from engine.definitions.options import options, tag
from engine.errors import HopError
from engine.locations import Location
from engine.locations.unresolved import not_set
from engine.transforms.external.per_row import CallPerRow, TextReader, text_reader
from engine.values.field import Layout
from engine.values.types import Row, Value


@options
class SftpConnection(SshOptions):
    starts_at_home: bool = tag("userDirIsRoot", default=False)


@options
class SftpPutOptions:
    connection: str = tag(default="", refers_to=SFTP_CONNECTION)
    source_field: str = tag("sourceFileFieldName", default="")
    source_is_content: bool = tag("inputIsStream", default=False)
    folder_field: str = tag("remoteDirectoryFieldName", default="")
    name_field: str = tag("remoteFilenameFieldName", default="")
    create_folder: bool = tag("createRemoteFolder", default=False)
    afterwards: Afterwards = tag("aftersftpput", default=Afterwards.NOTHING)
    done_folder_field: str = tag("destinationfolderFieldName", default="")
    create_done_folder: bool = tag("createdestinationfolder", default=False)
    add_to_result: bool = tag("addFilenameToResult", default=False)


class SftpPut(CallPerRow[SftpPutOptions]):
    title = "SFTP put"
    error_code = "SFTPPUT001"
    _session: SshSession | None = None

    def open(self) -> None:
        self._server = self.metadata.load(SFTP_CONNECTION, self.resolve(self.options.connection), SftpConnection)

    def close(self) -> None:
        if self._session:
            self._session.close()

    def find_fields(self, layout: Layout) -> None:
        def reader(field: str) -> TextReader:
            return text_reader(layout, self.resolve(field)) if field else lambda row: None

        chosen = self.options
        self._source_at = layout.position(self.resolve(chosen.source_field))
        self._source, self._folder = reader(chosen.source_field), reader(chosen.folder_field)
        self._name = reader(chosen.name_field)
        self._done_folder = reader(chosen.done_folder_field if chosen.afterwards is Afterwards.MOVE else "")

    def call(self, row: Row) -> Iterable[Sequence[Value]]:
        value = row[self._source_at]
        if self.options.source_is_content and isinstance(value, bytes) and value:
            self._send(io.BytesIO(value), row)
        elif not (text := self._source(row)):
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
        folder, name = (
            each.replace("\\", "/").strip() for each in (self._folder(row) or "", self._name(row) or own_name)
        )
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

        self._connected().perform(upload)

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
            folder = self.locate(self._done_folder(row) or "")
            ensure_folder(folder, create=self.options.create_done_folder)
            source.move_to(moved := folder.child(source.name))
            source = moved
        if self.options.add_to_result:
            self.add_result_file(source)
