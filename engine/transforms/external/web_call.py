"""What REST client, HTTP client and HTTP post share."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import TypeVar

import polars as pl

from engine.connectors.web.client import Client
from engine.connectors.web.messages import Reply, Request
from engine.connectors.web.settings import ClientSettings, Proxy, basic_login, proxy_url, timeout
from engine.connectors.web.urls import shown
from engine.definitions.options import options, tag
from engine.errors import HopError
from engine.kernels.hash_order import hash_map_order, value_hashes
from engine.tls import tls_context
from engine.transforms.external.per_row import CallPerRow, text_reader
from engine.values.field import Field, Layout
from engine.values.json_text import JSON_SIMPLE
from engine.values.types import HopType, Row, Value

PairsReader = Callable[[Row], list[tuple[str, str | None]]]


@options
class Parameter:
    field: str = tag("name", default="")
    name: str = tag("parameter", default="")


@options
class ResultFields:
    body: str = tag("name", default="")
    status: str = tag("code", default="")
    response_time: str = ""
    response_header: str = ""


@options
class WebCallOptions:
    url: str = ""
    url_in_field: bool = tag("urlInField", default=False)
    url_field: str = tag("urlField", default="")
    user: str = tag("httpLogin", default="")
    password: str = tag("httpPassword", default="")
    proxy_host: str = tag("proxyHost", default="")
    proxy_port: str = tag("proxyPort", default="")
    ignore_ssl: bool = tag("ignoreSsl", default=False)
    connect_timeout: str = tag("connectionTimeout", default="")
    read_timeout: str = tag("readTimeout", "socketTimeout", default="")
    result: ResultFields = tag(factory=ResultFields)


WebOptionsT = TypeVar("WebOptionsT", bound=WebCallOptions)


class WebCall(CallPerRow[WebOptionsT]):
    _client: Client | None = None

    @property
    def client(self) -> Client:
        assert self._client
        return self._client

    def open(self) -> None:
        self._client = Client(self, self.client_settings())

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

    def result_fields(self) -> Sequence[Field]:
        names = self.options.result
        return (
            Field(names.body),
            Field(names.status, HopType.INTEGER),
            Field(names.response_time, HopType.INTEGER),
            Field(names.response_header),
        )

    def find_fields(self, layout: Layout) -> None:
        fixed = self.resolve(self.options.url)
        in_field = self.options.url_in_field
        self.url_of = text_reader(layout, self.resolve(self.options.url_field)) if in_field else lambda row: fixed

    def pairs_reader(self, layout: Layout, parameters: Iterable[Parameter]) -> PairsReader:
        readers = [(self.resolve(each.name), text_reader(layout, self.resolve(each.field))) for each in parameters]
        return lambda row: [(name, read(row)) for name, read in readers]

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
