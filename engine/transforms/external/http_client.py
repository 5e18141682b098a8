from collections.abc import Iterable, Sequence
from dataclasses import replace

from engine.connectors.web.messages import Request, header_list
from engine.connectors.web.urls import checked, with_query
from engine.definitions.options import ENCODING, options, tag
from engine.runtime.description import Surroundings
from engine.transforms.external.web_call import Parameter, RequestFields, WebCall, WebCallOptions, field_pairs
from engine.values.encodings import codec
from engine.values.field import Layout
from engine.values.types import Row, Value


@options
class HttpClientOptions(WebCallOptions):
    encoding: str = tag(default="", offers=ENCODING)
    parameters: list[Parameter] = tag("lookup/arg", factory=list)
    headers: list[Parameter] = tag("lookup/header", factory=list, label="Custom HTTP headers")

    shown_first = ("url", "url_in_field", "url_field", "result.body", "result.status", "parameters", "headers")


class HttpClient(WebCall[HttpClientOptions]):
    title = "HTTP client"
    category = "Utility"
    error_code = "HTTP001"

    @classmethod
    def calls_once(cls, options: HttpClientOptions, *, has_input: bool) -> bool:
        return not has_input

    @classmethod
    def request_fields(cls, options: HttpClientOptions, given: Surroundings) -> RequestFields:
        query, headers = field_pairs(given, options.parameters), field_pairs(given, options.headers)
        return replace(super().request_fields(options, given), query=query, headers=headers)

    def prepare(self, layout: Layout) -> None:
        super().prepare(layout)
        self._encoding = self.options.encoding and codec(self.resolve(self.options.encoding))

    def call(self, row: Row) -> Iterable[Sequence[Value]]:
        query = [(name, value or "") for name, value in self.pairs(row, self.fields.query) if name]
        url = with_query(checked(self.url_of(row)), query)
        reply = self.send_alone(Request("GET", url, header_list(self.pairs(row, self.fields.headers))))
        yield self.results(reply, self.text_of(reply, self._encoding))
