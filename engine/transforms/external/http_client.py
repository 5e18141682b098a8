from collections.abc import Iterable, Sequence

from engine.connectors.web.messages import Request, header_list
from engine.connectors.web.urls import checked, with_query
from engine.definitions.options import options, tag
from engine.transforms.external.web_call import Parameter, WebCall, WebCallOptions
from engine.values.encodings import codec
from engine.values.field import Layout
from engine.values.types import Row, Value


@options
class HttpClientOptions(WebCallOptions):
    encoding: str = ""
    parameters: list[Parameter] = tag("lookup/arg", factory=list)
    headers: list[Parameter] = tag("lookup/header", factory=list)


class HttpClient(WebCall[HttpClientOptions]):
    title = "HTTP client"
    error_code = "HTTP001"
    calls_without_input = True

    def find_fields(self, layout: Layout) -> None:
        super().find_fields(layout)
        self._parameters = self.pairs_reader(layout, self.options.parameters)
        self._headers = self.pairs_reader(layout, self.options.headers)
        self._encoding = self.options.encoding and codec(self.resolve(self.options.encoding))

    def call(self, row: Row) -> Iterable[Sequence[Value]]:
        query = [(name, value or "") for name, value in self._parameters(row) if name]
        url = with_query(checked(self.url_of(row)), query)
        reply = self.send_alone(Request("GET", url, header_list(self._headers(row))))
        yield self.results(reply, self.text_of(reply, self._encoding))
