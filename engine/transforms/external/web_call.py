"""What REST client, HTTP client and HTTP post share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TypeVar

import polars as pl

from engine.connectors.web.client import Client
from engine.connectors.web.messages import Reply, Request
from engine.connectors.web.settings import ClientSettings, Proxy, basic_login, proxy_url, timeout
from engine.connectors.web.urls import shown, url_dataset
from engine.definitions.options import FIELD, options, tag
from engine.errors import HopError
from engine.kernels.hash_order import hash_map_order, value_hashes
from engine.runtime.description import Description, Given, Surroundings, Write
from engine.tls import tls_context
from engine.transforms.external.per_row import CallPerRow
from engine.values.datasets import Dataset
from engine.values.field import Field
from engine.values.json_text import JSON_SIMPLE
from engine.values.types import HopType, Row, Value

# Names in a request, each with the input field that holds its value.
FieldPairs = Sequence[tuple[str, str]]


@options
class Parameter:
    field: str = tag("name", default="", offers=FIELD)
    name: str = tag("parameter", default="")


@options
class ResultFields:
    body: str = tag("name", default="", label="Result field name")
    status: str = tag("code", default="", label="HTTP status code field name")
    response_time: str = tag(default="", label="Response time field name")
    response_header: str = tag(default="", label="Response header field name")


@options
class WebCallOptions:
    url: str = tag(default="", label="URL", when="not url_in_field")
    url_in_field: bool = tag("urlInField", default=False, label="Accept URL from field")
    url_field: str = tag("urlField", default="", label="URL field name", offers=FIELD, when="url_in_field")
    user: str = tag("httpLogin", default="", label="HTTP login")
    password: str = tag("httpPassword", default="", label="HTTP password", secret=True)
    proxy_host: str = tag("proxyHost", default="")
    proxy_port: str = tag("proxyPort", default="")
    ignore_ssl: bool = tag("ignoreSsl", default=False, label="Ignore SSL certificate check")
    connect_timeout: str = tag("connectionTimeout", default="")
    read_timeout: str = tag("readTimeout", "socketTimeout", default="")
    result: ResultFields = tag(factory=ResultFields, label="Output fields")


@dataclass(frozen=True)
class RequestFields:
    """The names of the input fields that fill each part of a request."""

    url: str | None
    method: str | None = None
    body: str | None = None
    headers: FieldPairs = ()
    query: FieldPairs = ()
    matrix: FieldPairs = ()
    form: FieldPairs = ()

    @property
    def sent(self) -> list[tuple[str, str]]:
        """What a server may store."""
        return [*([] if self.body is None else [("body", self.body)]), *self.form, *self.query, *self.matrix]


def field_pairs(given: Surroundings, parameters: Iterable[Parameter]) -> FieldPairs:
    return [(given.resolve(each.name), given.resolve(each.field)) for each in parameters]


WebOptionsT = TypeVar("WebOptionsT", bound=WebCallOptions)


class WebCall(CallPerRow[WebOptionsT]):
    _client: Client | None = None

    @classmethod
    def request_fields(cls, options: WebOptionsT, given: Surroundings) -> RequestFields:
        return RequestFields(given.resolve(options.url_field) if options.url_in_field else None)

    @classmethod
    def changes_server(cls, options: WebOptionsT, given: Given) -> bool:
        return False

    @classmethod
    def address(cls, options: WebOptionsT, given: Given) -> str:
        """The URL, if it is the same for every row."""
        return "" if options.url_in_field else options.url

    @classmethod
    def input_names(cls, options: WebOptionsT, given: Surroundings) -> Iterable[str | None]:
        fields = cls.request_fields(options, given)
        return fields.url, fields.method, *(field for _, field in (*fields.headers, *fields.sent))

    @classmethod
    def result_fields(cls, options: WebOptionsT) -> Sequence[Field]:
        names = options.result
        return (
            Field(names.body),
            Field(names.status, HopType.INTEGER),
            Field(names.response_time, HopType.INTEGER),
            Field(names.response_header),
        )

    @classmethod
    def datasets_read(cls, options: WebOptionsT, given: Given) -> Sequence[Dataset]:
        url = cls.address(options, given)
        is_read = options.result.body or not cls.changes_server(options, given)
        return [url_dataset(given, url)] if url and is_read else []

    @classmethod
    def describe(cls, options: WebOptionsT, given: Given) -> Description:
        description = super().describe(options, given)
        if not (cls.changes_server(options, given) and (url := cls.address(options, given))):
            return description
        layout = given.input
        columns = {name: layout[field] for name, field in cls.request_fields(options, given).sent}
        return replace(description, writes=[Write(url_dataset(given, url), columns, origins=[])])

    @property
    def client(self) -> Client:
        assert self._client
        return self._client

    def open(self) -> None:
        self._client = Client(self, self.client_settings())
        self.fields = self.request_fields(self.options, self)
        self._fixed_url = self.resolve(self.options.url)

    def close(self) -> None:
        if self._client:
            self._client.close()

    def client_settings(self) -> ClientSettings:
        options = self.options
        proxy = proxy_url(self, options.proxy_host, options.proxy_port)
        return ClientSettings(
            timeout(self, options.connect_timeout),
            timeout(self, options.read_timeout),
            tls_context(verify=False) if options.ignore_ssl else None,
            Proxy(proxy) if proxy else None,
            basic_login(self.resolve(options.user), self.password(options.password)),
            retries_when_busy=True,
        )

    def url_of(self, row: Row) -> str | None:
        return self._fixed_url if self.fields.url is None else self.text(row, self.fields.url)

    def pairs(self, row: Row, fields: FieldPairs) -> list[tuple[str, str | None]]:
        return [(name, self.text(row, field)) for name, field in fields]

    def send_alone(self, request: Request) -> Reply:
        """Without the cookies of earlier rows, and with a refused login as an error."""
        self.client.cookies.clear()
        reply = self.client.send(compressed(request))
        if reply.status == 401:
            raise HopError(f"{shown(request.url)} refused the login (status 401)")
        return reply

    def text_of(self, reply: Reply, encoding: str = "") -> str | None:
        """A reply that no field takes need not be text."""
        return reply.text(encoding) if self.options.result.body else None

    def results(self, reply: Reply, body: Value) -> list[Value]:
        headers = headers_as_json(reply) if self.options.result.response_header else None
        return [body, reply.status, reply.milliseconds, headers]


def compressed(request: Request) -> Request:
    request.headers.setdefault("Accept-Encoding", "gzip, x-gzip, deflate")
    return request


def headers_as_json(reply: Reply) -> str:
    headers = reply.response.headers
    values = {name: headers.getlist(name) for name in _in_hop_order(tuple(headers))}
    members = {name: each if len(each) > 1 else each[0] for name, each in values.items()}
    return JSON_SIMPLE.text(members)


@lru_cache(maxsize=64)
def _in_hop_order(names: tuple[str, ...]) -> list[str]:
    column = pl.Series(names, dtype=pl.String)
    return column.gather(hash_map_order(value_hashes(column, HopType.STRING))).to_list()
