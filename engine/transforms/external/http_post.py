from collections.abc import Iterable, Sequence
from dataclasses import replace

from urllib3 import encode_multipart_formdata
from urllib3.fields import RequestField

from engine.connectors.web.messages import Request, header_list
from engine.connectors.web.urls import checked, form
from engine.definitions.options import ENCODING, FIELD, options, tag
from engine.runtime.description import Given, Surroundings
from engine.transforms.external.web_call import Parameter, RequestFields, WebCall, WebCallOptions, field_pairs
from engine.values.encodings import codec, encode
from engine.values.field import Layout
from engine.values.types import Row, Value


@options
class Argument(Parameter):
    is_header: bool = tag("header", default=False, label="Put in header")


@options
class HttpPostOptions(WebCallOptions):
    encoding: str = tag(default="", offers=ENCODING)
    content_type: str = tag("contentType", default="")
    entity_field: str = tag("requestEntity", default="", label="Request entity field", offers=FIELD)
    entity_is_file: bool = tag("postafile", default=False, label="Post a file")
    multipart: bool = tag("multipartupload", default=False, label="Use multipart upload")
    arguments: list[Argument] = tag("lookup/arg", factory=list, label="Body (header) parameters")
    query: list[Parameter] = tag("lookup/query", factory=list, label="Query parameters")

    shown_first = (
        "url",
        "url_in_field",
        "url_field",
        "entity_field",
        "content_type",
        "result.body",
        "result.status",
        "arguments",
        "query",
    )


class HttpPost(WebCall[HttpPostOptions]):
    title = "HTTP post"
    category = "Output"
    side_effect = "posts to a server"
    error_code = "HTTPPOST001"

    @classmethod
    def request_fields(cls, options: HttpPostOptions, given: Surroundings) -> RequestFields:
        return replace(
            super().request_fields(options, given),
            body=given.resolve(options.entity_field) if options.entity_field else None,
            headers=field_pairs(given, (each for each in options.arguments if each.is_header)),
            form=field_pairs(given, (each for each in options.arguments if not each.is_header)),
            query=field_pairs(given, options.query),
        )

    @classmethod
    def changes_server(cls, options: HttpPostOptions, given: Given) -> bool:
        return True

    def prepare(self, layout: Layout) -> None:
        super().prepare(layout)
        self._charset = self.resolve(self.options.encoding)
        # An unknown one fails the run, not each row.
        codec(self._charset)

    def call(self, row: Row) -> Iterable[Sequence[Value]]:
        headers = header_list(self.pairs(row, self.fields.headers))
        is_multipart = self.options.entity_is_file or self.options.multipart
        body, content_type = self._multipart_body(row) if is_multipart else self._plain_body(row)
        headers.setdefault("Content-type", content_type)
        reply = self.send_alone(Request("POST", checked(self.url_of(row)), headers, body))
        body_text, status, milliseconds, response_headers = self.results(reply, self.text_of(reply))
        yield body_text, status, milliseconds, "" if status == 204 else response_headers

    def _plain_body(self, row: Row) -> tuple[bytes, str]:
        # Hop leaves out the `charset=`, and sends its "query" parameters as the body, always in Latin-1.
        content_type = "; ".join(filter(None, [self.resolve(self.options.content_type) or "text/xml", self._charset]))
        if fields := self.pairs(row, self.fields.form):
            return form(fields, self._charset).encode(), content_type
        if query := self.pairs(row, self.fields.query):
            return form(query, "ISO-8859-1").encode(), content_type
        return encode(self.text(row, self.fields.body) or "", self._charset), content_type

    def _multipart_body(self, row: Row) -> tuple[bytes, str]:
        text_type = f"text/plain; charset={self._charset or 'UTF-8'}"
        fields = self.pairs(row, self.fields.form)
        parts = [_part(name, encode(value or "", self._charset), text_type) for name, value in fields]
        entity = self.text(row, self.fields.body) or ""
        if entity and self.options.entity_is_file:
            file = self.locate(entity)
            parts.append(_part("file", file.read_bytes(), filename=file.name))
        elif entity:
            parts.append(_part("file", encode(entity, self._charset)))
        return encode_multipart_formdata(parts)


def _part(
    name: str, content: bytes, content_type: str = "application/octet-stream", filename: str | None = None
) -> RequestField:
    part = RequestField(name, content, filename)
    part.make_multipart(content_type=content_type)
    return part
