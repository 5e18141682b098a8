import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import Any, TypeVar

from engine.connectors.files.listing import files_in, matching, name_filter
from engine.connectors.files.naming import ensure_folder
from engine.connectors.ssh.host_keys import SSH_PORT
from engine.connectors.ssh.session import SshOptions, SshSession
from engine.connectors.ssh.sftp import SFTP_CONNECTION, Afterwards, enter, send
from engine.definitions.options import PATH, options, tag
from engine.errors import HopError
from engine.locations import Location
from engine.locations.unresolved import not_set
from engine.runtime.action import Action
from engine.runtime.description import Description, Given, Surroundings, Write
from engine.runtime.result import Result


@options
class SftpOptions(SshOptions):
    connection: str = tag(default="", refers_to=SFTP_CONNECTION)
    remote_folder: str = tag("sftpdirectory", default="")
    wildcard: str = ""
    names_from_rows: bool = tag("copyprevious", default=False, label="Copy previous results to args")
    keep_time: bool = tag("preserveTargetFileTimestamp", default=False, label="Preserve timestamp")

    def server(self, given: Surroundings) -> SshOptions:
        name = given.resolve(self.connection)
        return given.metadata.load(SFTP_CONNECTION, name, SshOptions) if name else self

    def remote_address(self, given: Given) -> str:
        """The remote folder as a file name would have it. Empty if the connection cannot be read."""
        try:
            server = self.server(given)
        except HopError:
            return ""
        port = given.text(server.port).strip()
        place = given.text(server.host).strip() + ("" if port in ("", str(SSH_PORT)) else f":{port}")
        return f"sftp://{place}/{given.text(self.remote_folder).strip('/')}"


SftpOptionsT = TypeVar("SftpOptionsT", bound=SftpOptions)


class SftpAction(Action[SftpOptionsT]):
    @classmethod
    def refusals(cls, options: SftpOptionsT) -> Iterable[str]:
        return () if options.connection else options.refusals()

    @contextmanager
    def connected(self, *, create_folder: bool = False) -> Iterator[tuple[SshSession, Any]]:
        """The session, and its SFTP client in the remote folder."""
        settings = self.options.server(self)
        folder = self.resolve(self.options.remote_folder)
        if self.names_a_variable(folder):
            raise not_set(folder)
        with closing(SshSession(self, settings)) as session:
            session.open()
            files = session.perform(session.client.open_sftp)
            if folder:
                session.perform(partial(enter, files, folder, create=create_folder))
            yield session, files


@options
class SftpGetOptions(SftpOptions):
    target_folder: str = tag("targetdirectory", default="", refers_to=PATH)
    create_target_folder: bool = tag("createtargetfolder", default=False)
    remove: bool = tag(default=False, label="Remove files afterwards")
    add_to_result: bool = tag("isaddresult", default=False)

    shown_first = ("connection", "host", "port", "user", "password", "remote_folder", "wildcard", "target_folder")


class SftpGet(SftpAction[SftpGetOptions]):
    title = "Get a file with SFTP"
    category = "File transfer"

    @classmethod
    def describe(cls, options: SftpGetOptions, given: Given) -> Description:
        wildcard = (not options.names_from_rows and options.wildcard) or ".*"
        remote = options.remote_address(given)
        reads = [matching(given, remote, wildcard)] if remote else []
        return Description(reads=reads, writes=[Write(matching(given, options.target_folder, wildcard))])

    def execute(self, result: Result) -> bool:
        options = self.options
        names = set(_first_column(result)) if options.names_from_rows else None
        if names is not None and not names:
            return True
        wanted = names.__contains__ if names else name_filter(self.resolve(options.wildcard))
        folder = self.locate(options.target_folder)
        ensure_folder(folder, create=options.create_target_folder)
        result.files_retrieved = 0
        with self.connected() as (session, files):
            for entry in session.perform(files.listdir_attr):
                if stat.S_ISDIR(entry.st_mode or 0) or not wanted(entry.filename):
                    continue
                if "/" in entry.filename or entry.filename in (".", ".."):
                    raise HopError(f"The server lists '{entry.filename}', which would be written outside {folder}")
                target = folder.child(entry.filename)
                with target.replacing() as content:
                    session.perform(partial(files.getfo, entry.filename, content))
                session.note_transfer(self.resolve(options.remote_folder), entry.filename, writes=False)
                result.files_retrieved += 1
                if options.keep_time and target.local_path:
                    os.utime(target.local_path, (entry.st_mtime, entry.st_mtime))
                if options.add_to_result:
                    self.add_result_file(result, target)
                if options.remove:
                    session.perform(partial(files.remove, entry.filename))
        return True


@options
class SftpPutOptions(SftpOptions):
    local_folder: str = tag("localdirectory", default="", refers_to=PATH)
    takes_result_files: bool = tag("copypreviousfiles", default=False, label="Copy previous result files to args")
    create_remote_folder: bool = tag("createRemoteFolder", default=False)
    afterwards: Afterwards = tag("aftersftpput", default=Afterwards.NOTHING, label="After SFTP put")
    # From before there was a choice.
    remove: bool = tag(default=False, label="Remove files afterwards")
    done_folder: str = tag("destinationfolder", default="", refers_to=PATH, label="Destination folder")
    create_done_folder: bool = tag("createdestinationfolder", default=False, label="Create destination folder")
    add_to_result: bool = tag("addFilenameResut", default=False)
    succeeds_without_files: bool = tag("successWhenNoFile", default=False, label="Success when no file")

    shown_first = ("connection", "host", "port", "user", "password", "local_folder", "wildcard", "remote_folder")


class SftpPut(SftpAction[SftpPutOptions]):
    title = "Put a file with SFTP"
    category = "File transfer"

    @classmethod
    def describe(cls, options: SftpPutOptions, given: Given) -> Description:
        is_listed = not (options.names_from_rows or options.takes_result_files)
        wildcard = (is_listed and options.wildcard) or ".*"
        folders = [options.remote_address(given), options.done_folder if options.afterwards is Afterwards.MOVE else ""]
        return Description(
            reads=[matching(given, options.local_folder, wildcard)] if is_listed else [],
            writes=[Write(matching(given, folder, wildcard)) for folder in folders if folder],
        )

    def execute(self, result: Result) -> bool:
        options = self.options
        if (options.names_from_rows and not any(result.rows)) or (options.takes_result_files and not result.files):
            return True
        if options.afterwards is Afterwards.MOVE:
            ensure_folder(self.locate(options.done_folder), create=options.create_done_folder)
        sources = self._sources(result)
        with self.connected(create_folder=options.create_remote_folder) as (session, files):
            for source in sources:
                with source.open("rb") as content:
                    session.perform(partial(send, files, content, source.name))
                session.note_transfer(self.resolve(options.remote_folder), source.name, writes=True)
                if options.keep_time:
                    session.perform(partial(files.utime, source.name, (source.modified_ms() // 1000,) * 2))
                self._finish_with(source, result)
        result.files_retrieved = len(sources)
        if not sources and not options.succeeds_without_files:
            raise HopError("There is no file to send")
        return True

    def _sources(self, result: Result) -> list[Location]:
        options = self.options
        if not options.names_from_rows and not options.takes_result_files:
            wanted = name_filter(self.resolve(options.wildcard))
            return list(files_in(self.locate(options.local_folder), wanted, subfolders=False))
        named = list(map(self.locate_as_is, _first_column(result))) if options.names_from_rows else []
        named += [file.location for file in result.files.values()] if options.takes_result_files else []
        by_name: dict[str, Location] = {}
        for file in named:
            if not file.exists():
                self.log.error(f"{file} does not exist, so it is not sent")
            elif by_name.setdefault(file.name, file) != file:
                raise HopError(f"{file} would overwrite {by_name[file.name]} on the server")
        return list(by_name.values())

    def _finish_with(self, source: Location, result: Result) -> None:
        options = self.options
        if options.afterwards is Afterwards.MOVE:
            source.move_to(self.locate(options.done_folder).child(source.name))
        elif options.afterwards is Afterwards.DELETE or options.remove:
            source.delete()
        elif options.add_to_result:
            self.add_result_file(result, source)


def _first_column(result: Result) -> Iterator[str]:
    return (text for batch in result.rows for text in batch.text(0) if text)
