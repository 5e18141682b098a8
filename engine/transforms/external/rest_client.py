import random
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from enum import Enum
from itertools import count

from engine.connectors.web.key_stores import trusting
from engine.connectors.web.messages import Reply, Request, encoding_of, header_list
from engine.connectors.web.rest_connection import REST_CONNECTION, Paging, RestConnection
from engine.connectors.web.settings import ClientSettings
from engine.connectors.web.urls import checked, is_whole, shown, under, with_matrix, with_query
from engine.definitions.options import FIELD, PATH, options, tag
from engine.errors import HopError
from engine.formats.json.json_path import resolved_path
from engine.runtime.description import Given, Surroundings
from engine.transforms.external.rest_paging import Pager
from engine.transforms.external.rest_streams import events, json_lines, whole_lines
from engine.transforms.external.web_call import (
    Parameter,
    RequestFields,
    WebCall,
    WebCallOptions,
    compressed,
    field_pairs,
)
from engine.values.encodings import encode
from engine.values.field import Field
from engine.values.types import HopType, Row, Value

MAX_RETRY_PAUSE_MS = 30_000

_METHODS = ("GET", "POST", "PUT", "DELETE", "HEAD", "OPTIONS", "PATCH")
_WITHOUT_BODY = ("", "GET", "HEAD", "OPTIONS")
_WITHOUT_PARAMETERS = ("", "HEAD", "OPTIONS")
_CONTENT_TYPES = {
    "TEXT PLAIN": "text/plain; charset=UTF-8",
    "XML": "application/xml; charset=UTF-8",
    "JSON": "application/json; charset=UTF-8",
    "OCTET STREAM": "application/octet-stream",
    "XHTML": "application/xhtml+xml; charset=UTF-8",
    "FORM URLENCODED": "application/x-www-form-urlencoded; charset=ISO-8859-1",
    "ATOM XML": "application/atom+xml; charset=UTF-8",
    "SVG XML": "application/svg+xml; charset=UTF-8",
    "TEXT XML": "text/xml; charset=UTF-8",
}


class StreamFormat(Enum):
    NDJSON = "NDJSON"
    SSE = "SSE"


@options
class RestParameter(Parameter):
    field: str = ""
    name: str = ""


@options
class RestClientOptions(WebCallOptions):
    connection: str = tag("connection_name", default="", refers_to=REST_CONNECTION)
    method: str = tag(default="", label="HTTP method", offers=_METHODS, new="GET")
    method_in_field: bool = tag("dynamicMethod", default=False, label="Get method from field")
    method_field: str = tag("methodFieldName", default="", offers=FIELD, when="method_in_field")
    body_field: str = tag("bodyField", default="", offers=FIELD)
    application_type: str = tag("applicationType", default="", offers=tuple(_CONTENT_TYPES))
    headers: list[RestParameter] = tag("headers/header", factory=list)
    parameters: list[RestParameter] = tag("parameters/parameter", factory=list)
    matrix_parameters: list[RestParameter] = tag("matrixParameters/matrixParameter", factory=list)
    binary_result: bool = tag("result/binary", default=False, label="Result is binary")

    non_preemptive_basic_auth: bool = False
    trust_store: str = tag("trustStoreFile", default="", refers_to=PATH)
    trust_store_password: str = tag("trustStorePassword", default="", secret=True)

    retries: int = tag("retryTimes", default=0)
    retry_delay_ms: int = tag("retryDelayMs", default=200)
    retry_statuses: list[str] = tag("retryStatusCodes/retryStatusCode", factory=list)
    retry_methods: list[str] = tag("retryMethods/retryMethod", factory=list)

    paged: bool = tag("paginationEnabled", default=False)
    max_pages: int = tag("maxPagesLoops", default=0)
    split_path: str = tag("resultSplitPath", default="")

    streamed: bool = tag("streamingEnabled", default=False, label="Source is streaming")
    stream_format: StreamFormat = tag("streamingFormat", default=StreamFormat.NDJSON, label="Record format")
    event_name_field: str = tag("streamingEventNameField", default="")
    event_id_field: str = tag("streamingEventIdField", default="")

    shown_first = (
        "connection",
        "method",
        "url",
        "url_in_field",
        "url_field",
        "body_field",
        "application_type",
        "result.body",
        "result.status",
        "headers",
        "parameters",
    )


class RestClient(WebCall[RestClientOptions]):
    title = "REST client"
    category = "Utility"
    side_effect = "sends a request that may change a server"
    error_code = "Rest001"

    @classmethod
    def has_side_effect(cls, options: RestClientOptions) -> bool:
        return options.method_in_field or options.method.strip().upper() not in _WITHOUT_BODY

    @classmethod
    def calls_once(cls, options: RestClientOptions, *, has_input: bool) -> bool:
        return not has_input

    @classmethod
    def request_fields(cls, options: RestClientOptions, given: Surroundings) -> RequestFields:
        in_field = options.method_in_field
        has_parameters = in_field or options.method not in _WITHOUT_PARAMETERS
        has_body = in_field or options.method not in _WITHOUT_BODY
        return replace(
            super().request_fields(options, given),
            method=given.resolve(options.method_field) if in_field else None,
            body=(has_body and given.resolve(options.body_field)) or None,
            headers=field_pairs(given, options.headers),
            query=field_pairs(given, options.parameters if has_parameters else ()),
            matrix=field_pairs(given, options.matrix_parameters if has_parameters else ()),
        )

    @classmethod
    def changes_server(cls, options: RestClientOptions, given: Given) -> bool:
        return not options.method_in_field and given.text(options.method).strip().upper() not in _WITHOUT_BODY

    @classmethod
    def address(cls, options: RestClientOptions, given: Given) -> str:
        name = given.text(options.connection)
        if options.url_in_field or not name:
            return super().address(options, given)
        try:
            base = given.metadata.load(REST_CONNECTION, name, RestConnection).base_url
        except HopError:
            return ""
        return options.url if is_whole(given.text(options.url)) else under(base, options.url)

    @classmethod
    def result_fields(cls, options: RestClientOptions) -> Sequence[Field]:
        body, *others = super().result_fields(options)
        event = [Field(options.event_name_field), Field(options.event_id_field)] if options.streamed else []
        return body.but(type=HopType.BINARY) if options.binary_result else body, *others, *event

    def open(self) -> None:
        options = self.options
        name = self.resolve(options.connection)
        self._connection = self.metadata.load(REST_CONNECTION, name, RestConnection) if name else None
        self._content_type = _CONTENT_TYPES.get(options.application_type, _CONTENT_TYPES["TEXT PLAIN"])
        self._fixed_method = self.resolve(options.method)
        self._pager = None
        if options.paged and self._connection and self._connection.paging is not Paging.NONE:
            path = resolved_path(options.split_path, self.variables)
            self._pager = Pager(self, self._connection, path, options.max_pages, xml="xml" in self._content_type)
        if options.binary_result and (options.paged or options.streamed):
            raise HopError("A binary result cannot be paged or streamed")
        if options.streamed and (self._pager or options.split_path):
            raise HopError("A streamed reply cannot be paged or split")
        super().open()

    def client_settings(self) -> ClientSettings:
        if self._connection:
            return self._connection.client_settings(self)
        options, settings = self.options, super().client_settings()
        if options.trust_store and not options.ignore_ssl:
            context = trusting(self.locate(options.trust_store), self.password(options.trust_store_password))
            context.load_default_certs()
            settings = replace(settings, tls=context)
        login = settings.login and replace(settings.login, only_when_asked=options.non_preemptive_basic_auth)
        return replace(settings, login=login)

    def call(self, row: Row) -> Iterable[Sequence[Value]]:
        request = self._request(row)
        if self._pager:
            for reply, items in self._pager.pages(request, self.pairs(row, self.fields.query), self._send):
                _, *details = self.results(reply, None)
                self.emit_now(row, ([item, *details] for item in items))
        elif self.options.streamed:
            self._emit_stream(row, self._send(request))
        else:
            reply = self._send(request)
            yield self.results(reply, reply.content if self.options.binary_result else self.text_of(reply))

    def _request(self, row: Row) -> Request:
        fields = self.fields
        method = _checked_method(self.text(row, fields.method) if self.options.method_in_field else self._fixed_method)
        base = self.resolve(self._connection.base_url) if self._connection else ""
        url = with_matrix(checked(under(base, self.url_of(row) or "")), self.pairs(row, fields.matrix))
        headers = header_list(dict(self.pairs(row, fields.headers)).items())
        wants_events = self.options.streamed and self.options.stream_format is StreamFormat.SSE
        headers.setdefault("Accept", "text/event-stream" if wants_events else self._content_type.partition(";")[0])
        body = None
        if method not in _WITHOUT_BODY:
            body = self._content(row, headers.setdefault("Content-Type", self._content_type))
        return compressed(Request(method, with_query(url, self.pairs(row, fields.query)), headers, body))

    def _content(self, row: Row, content_type: str) -> bytes:
        if (content := self.binary(row, self.fields.body)) is not None:
            return content
        return encode(self.text(row, self.fields.body) or "", encoding_of(content_type))

    def _send(self, request: Request) -> Reply:
        options = self.options
        if request.method not in options.retry_methods:
            return self.client.send(request, stream=options.streamed)
        for attempt in count():
            try:
                reply = self.client.send(request, stream=options.streamed)
                if str(reply.status) not in options.retry_statuses:
                    break
                reply.response.close()
                raise HopError(f"{shown(request.url)} answered with status {reply.status}, on try {attempt + 1}")
            except HopError as error:
                if attempt >= options.retries:
                    raise
                self.log.detailed(f"Trying again: {error}")
            pause = min(options.retry_delay_ms * 2**attempt, MAX_RETRY_PAUSE_MS) / 2
            self.sleep((pause + random.uniform(0, options.retry_delay_ms)) / 1000)
        return reply

    def _emit_stream(self, row: Row, reply: Reply) -> None:
        chunks = self.client.chunks(reply)
        if not reply.is_success:
            answer = next(chunks, b"").decode(errors="replace")[:500]
            raise HopError(f"{shown(reply.url)} answered with status {reply.status}: {answer}")
        _, status, _, headers = self.results(reply, None)
        read = events if self.options.stream_format is StreamFormat.SSE else json_lines
        for records in read(whole_lines(chunks, reply)):
            self.emit_now(row, ((each.text, status, 0, headers, each.event_name, each.event_id) for each in records))


def _checked_method(text: str | None) -> str:
    method = (text or "").strip()
    if not re.fullmatch(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+", method):
        raise HopError(f"{method!r} is no HTTP method" if method else "No HTTP method is set")
    return method.upper() if method.upper() in _METHODS else method
