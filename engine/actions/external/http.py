import shutil
import tempfile
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from functools import partial

from engine.connectors.files.transfers import copying
from engine.connectors.web.availability import AvailabilityOptions, check_available
from engine.connectors.web.client import Client
from engine.connectors.web.messages import Reply, Request, header_list, not_text
from engine.connectors.web.settings import ClientSettings, Proxy, basic_login, proxy_url
from engine.connectors.web.urls import shown, url_dataset
from engine.definitions.options import PATH, options, tag
from engine.errors import HopError
from engine.locations import Location
from engine.runtime.action import Action
from engine.runtime.checkpoints.rows import once_for
from engine.runtime.description import Description, Given, Write
from engine.runtime.log_file import name_stamp
from engine.runtime.result import Result
from engine.runtime.scopes import Scope, set_variable
from engine.tls import tls_context
from engine.values.batch import Batch

_CHUNK_BYTES = 65_536


@options
class Header:
    name: str = tag("header_name", default="")
    value: str = tag("header_value", default="", secret=True)


@options
class HttpOptions:
    url: str = tag(default="", label="URL")
    target: str = tag("targetfilename", default="", refers_to=PATH, label="Target file")
    upload: str = tag("uploadfilename", default="", refers_to=PATH, label="Upload file")
    append: bool = tag("file_appended", default=False)
    add_time: bool = tag("date_time_added", default=False, label="Add date and time to file name")
    extension: str = tag("targetfilename_extension", "targetfilename_extention", default="")
    add_to_result: bool = tag("addfilenameresult", default=False)
    reply_variable: str = ""
    headers: list[Header] = tag("headers/header", factory=list)
    for_each_row: bool = tag("run_every_row", default=False, label="Run for every result row")
    url_field: str = tag("url_fieldname", default="", label="URL field")
    upload_field: str = tag("upload_fieldname", default="")
    target_field: str = tag("dest_fieldname", default="")
    username: str = ""
    password: str = tag(default="", secret=True)
    ignore_ssl: bool = tag(default=False, label="Ignore SSL certificate check")
    proxy_host: str = ""
    proxy_port: str = ""
    non_proxy_hosts: str = tag(default="", label="Ignore proxy for hosts")

    shown_first = ("url", "target", "upload", "reply_variable", "headers")

    def target_name(self, name: str, stamp: str) -> str:
        return name + stamp + (self.extension and f".{self.extension}") if name and self.add_time else name


class Http(Action[HttpOptions]):
    title = "HTTP"
    category = "File management"

    @classmethod
    def describe(cls, options: HttpOptions, given: Given) -> Description:
        if options.for_each_row:
            return Description()
        url = url_dataset(given, options.url)
        download = Write(given.file(options.target_name(options.target, "_*")), origins=[url])
        if not given.text(options.upload):
            return copying([download])
        return copying([Write(url, origins=[given.file(options.upload)]), download])

    def execute(self, result: Result) -> bool:
        options = self.options
        with closing(Client(self, self._settings())) as client:
            for row in result.each_row() if options.for_each_row else [None]:
                once_for(row, self.as_caller(), result, partial(self._call, client, row, result))
        # With no rows it fails, as in Hop.
        return not options.for_each_row or any(map(len, result.rows))

    def _call(self, client: Client, row: Batch | None, result: Result) -> None:
        options = self.options
        url, upload, name = self._call_of(row) if row else (options.url, options.upload, options.target)
        target = self._target(name)
        self._download(client, self.resolve(url).strip(), upload, target)
        if options.add_to_result:
            self.add_result_file(result, target)

    def _settings(self) -> ClientSettings:
        options = self.options
        proxy = proxy_url(self, options.proxy_host, options.proxy_port)
        return ClientSettings(
            tls=tls_context(verify=False) if options.ignore_ssl else None,
            proxy=Proxy(proxy, exceptions=self.resolve(options.non_proxy_hosts)) if proxy else None,
            login=basic_login(self.resolve(options.username), self.password(options.password), only_when_asked=True),
        )

    def _call_of(self, row: Batch) -> tuple[str, str, str]:
        options = self.options
        has_upload = options.upload_field or "UPLOAD" in row.layout
        return (
            row.text(options.url_field or "URL").item() or "",
            (has_upload and row.text(options.upload_field or "UPLOAD").item()) or "",
            row.text(options.target_field or "DESTINATION").item() or "",
        )

    def _target(self, name: str) -> Location:
        target = self.locate(self.options.target_name(name, name_stamp(date=True, time_of_day=True)))
        if not target.parent.accepts_files():
            raise HopError(f"The target's folder {target.parent} does not exist")
        return target

    def _download(self, client: Client, url: str, upload: str, target: Location) -> None:
        self.log.basic(f"Connecting to URL: {shown(url)}")
        if url.lower().startswith("file:") and not self.resolve(upload):
            with self.locate_as_is(url).open("rb") as file:
                self._keep(iter(partial(file.read, _CHUNK_BYTES), b""), "utf-8", url, target)
            return
        reply = self._ask(client, url, upload)
        reply.raise_if_refused()
        # As in Hop, a file that is served packed, such as a .gz, is saved packed.
        self._keep(client.chunks(reply, unpacked=False), reply.encoding, url, target)

    def _ask(self, client: Client, url: str, upload: str) -> Reply:
        declared = ((self.resolve(each.name), self.resolve(each.value)) for each in self.options.headers if each.value)
        request = Request("GET", url, header_list(dict(declared).items()))
        request.headers.setdefault("Accept", "*/*")
        if not self.resolve(upload):
            return client.send(request, stream=True)
        request.headers.setdefault("Content-Type", "application/x-www-form-urlencoded")
        with self.locate(upload).open("rb") as body:
            return client.send(replace(request, method="POST", body=body), stream=True)

    def _keep(self, chunks: Iterable[bytes], encoding: str, url: str, target: Location) -> None:
        if variable := self.resolve(self.options.reply_variable):
            chunks = list(chunks)
        # The target changes only once the whole reply is here.
        with tempfile.TemporaryFile() if self.options.append else target.replacing() as content:
            size = sum(map(content.write, chunks))
            if self.options.append:
                content.seek(0)
                with target.open("ab") as file:
                    shutil.copyfileobj(content, file)
        self.log.basic(f"Finished writing {size} bytes to result file [{target}]")
        if variable:
            try:
                self.variables[variable] = text = b"".join(chunks).decode(encoding)
            except UnicodeDecodeError as error:
                raise not_text(url, error) from None
            set_variable(self.workflow, variable, text, Scope.ROOT)


@options
class WebServiceAvailableOptions(AvailabilityOptions):
    url: str = tag(default="", label="URL")


class WebServiceAvailable(Action[WebServiceAvailableOptions]):
    title = "Check if web service is available"
    category = "Conditions"

    @classmethod
    def describe(cls, options: WebServiceAvailableOptions, given: Given) -> Description:
        return Description()

    def execute(self, result: Result) -> bool:
        check_available(self, self.options.client_settings(self), self.resolve(self.options.url))
        return True
