"""Asks a REST server for page after page, in the way that its connection describes."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qsl, unquote, urljoin, urlsplit

from lxml import etree

from engine.connectors.web.messages import Reply, Request, header_list
from engine.connectors.web.rest_connection import Paging, RestConnection
from engine.connectors.web.urls import Pairs, form, origin, shown, with_query
from engine.errors import HopError
from engine.formats.json.json_path import JsonPath
from engine.formats.json.parsing import parse_json
from engine.runtime.participant import Participant
from engine.values.json_text import JACKSON

DEFAULT_PAGE_SIZE = 100
DEFAULT_MAX_PAGES = 256
_LINK = re.compile(r"""<([^>]*)>[^<]*?;\s*rel\s*=\s*("[^"]*"|'[^']*'|[^;,\s]+)""", re.IGNORECASE)
_BY_LINK = (Paging.LINK_HEADER, Paging.BODY_NEXT_URL)
_BY_COUNT = (Paging.OFFSET_LIMIT, Paging.PAGE_NUMBER)


class Pager:
    def __init__(
        self, owner: Participant[Any], connection: RestConnection, split_path: str, max_pages: int, *, xml: bool
    ) -> None:
        self._owner, self._connection, self._paging = owner, connection, connection.paging
        self._split_path, self._xml = split_path, xml
        self._max_pages = max_pages if max_pages > 0 else DEFAULT_MAX_PAGES
        self._size = connection.default_limit if connection.default_limit > 0 else DEFAULT_PAGE_SIZE

    def pages(
        self, first: Request, query: Pairs, send: Callable[[Request], Reply]
    ) -> Iterator[tuple[Reply, list[str]]]:
        """Each page, with the texts that become its rows. `query` has the transform's parameters in `first`."""
        # The cursor or URL that leads to the next page.
        lead, followed = "", {first.url}
        # Nobody chose to stop at the default, so there one more request tells whether rows would be lost.
        must_reach_end = self._max_pages == DEFAULT_MAX_PAGES and (self._split_path or self._paging not in _BY_COUNT)
        for number in range(self._max_pages + bool(must_reach_end)):
            reply = send(self._request(first, query, number, lead))
            if not reply.is_success and self._split_path:
                # Many servers answer 404 to the page after the last.
                if number and reply.status == 404 and self._paging in _BY_COUNT:
                    return
                answer = f"status {reply.status}: {reply.text()[:500]}"
                raise HopError(f"Page {number + 1} of {shown(first.url)} failed with {answer}")
            items = self._items(reply, is_first=not number)
            if number == self._max_pages and any(map(str.strip, items)):
                raise HopError(f"{shown(first.url)} has more than {number} pages. Raise the maximum number of pages")
            self._owner.log.basic(f"Fetched page {number + 1} of {shown(first.url)}")
            yield reply, items
            if not reply.is_success or (self._paging in (*_BY_COUNT, Paging.CURSOR) and not any(map(str.strip, items))):
                return
            if self._paging not in _BY_COUNT:
                lead = self._lead(reply)
                if not lead or (self._paging in _BY_LINK and lead in followed):
                    return
                followed.add(lead)
        self._owner.log.minimal(f"Stopped at the maximum of {self._max_pages} pages. The server may have more")

    def _request(self, first: Request, query: Pairs, number: int, lead: str) -> Request:
        if self._paging in _BY_LINK:
            return replace(first, url=_completed(lead, first.url, query)) if lead else first
        parameters = self._parameters(number, lead)
        if self._paging is Paging.HEADER_CURSOR:
            headers = first.headers.copy()
            headers.update(header_list(parameters.items()))
            return replace(first, headers=headers)
        if self._paging is Paging.BODY_CURSOR and isinstance(first.body, bytes):
            return replace(first, body=_merged(first.body, first.headers["Content-Type"], parameters))
        return replace(first, url=with_query(first.url, parameters.items()))

    def _parameters(self, number: int, cursor: str) -> dict[str, str]:
        connection, resolve = self._connection, self._owner.resolve
        limit = {resolve(connection.limit_param_name) or "limit": str(self._size)}
        if self._paging is Paging.OFFSET_LIMIT:
            return {resolve(connection.offset_param_name) or "offset": str(number * self._size)} | limit
        if self._paging is Paging.PAGE_NUMBER:
            return {resolve(connection.page_param_name) or "page": str(number + 1)}
        position = {resolve(connection.page_param_name) or "cursor": cursor} if cursor else {}
        return position if self._paging is Paging.CURSOR else limit | position

    def _lead(self, reply: Reply) -> str:
        connection = self._connection
        if self._paging is Paging.LINK_HEADER:
            links = _LINK.findall(reply.response.headers.get("Link", ""))
            lead = next((url for url, kinds in links if "next" in kinds.strip("\"'").lower().split()), "").strip()
        elif self._paging is Paging.BODY_NEXT_URL:
            lead = self._value(reply, connection.next_page_url_json_path, connection.next_page_url_x_path)
        else:
            return self._value(reply, connection.cursor_json_path, connection.cursor_x_path)
        return lead and urljoin(reply.url, lead)

    def _value(self, reply: Reply, json_path: str, x_path: str) -> str:
        json_path, x_path = self._owner.resolve(json_path), self._owner.resolve(x_path)
        if json_path and not self._is_x_path(json_path):
            found = next(iter(JsonPath(json_path).find(_json(reply))), None)
            return "" if found is None else found.strip() if isinstance(found, str) else JACKSON.text(found)
        return str(_evaluate(reply, f"string({x_path})")).strip() if x_path and self._xml else ""

    def _items(self, reply: Reply, *, is_first: bool) -> list[str]:
        if not self._split_path:
            return [reply.text()]
        if not reply.content.strip() and not is_first:
            return []
        if self._is_x_path(self._split_path):
            return [_xml_text(node) for node in _evaluate(reply, self._split_path)]
        document, path = _json(reply), JsonPath(self._split_path)
        found = path.find(document)
        if path.is_definite and found and isinstance(found[0], list):
            found = found[0]
        items = [JACKSON.text(each) for each in found if each is not None]
        if is_first and not items and document != []:
            holder = JsonPath(self._split_path.strip().removesuffix("[*]").removesuffix(".")).find(document)
            if all(each is None for each in holder):
                raise HopError(f"The split path {self._split_path} finds nothing in the reply: {reply.text()[:500]}")
        return items

    def _is_x_path(self, path: str) -> bool:
        return self._xml and not path.lstrip().startswith("$")


def _completed(link: str, first_url: str, query: Pairs) -> str:
    """With the parameters that it lacks, such as a key, which no other server is to see."""
    if origin(link) != origin(first_url):
        return link
    present = dict(parse_qsl(urlsplit(link).query, keep_blank_values=True))
    return with_query(link, [(name, value) for name, value in query if name not in present])


def _json(reply: Reply) -> Any:
    try:
        return parse_json(reply.text())
    except HopError as error:
        raise HopError(f"The reply of {shown(reply.url)} is not JSON: {error}") from None


def _evaluate(reply: Reply, x_path: str) -> Any:
    try:
        return etree.fromstring(reply.content, etree.XMLParser(resolve_entities=False)).getroottree().xpath(x_path)
    except etree.Error as error:
        raise HopError(f"{x_path} cannot be read from the reply of {shown(reply.url)}: {error}") from None


def _xml_text(node: Any) -> str:
    return node if isinstance(node, str) else etree.tostring(node, encoding="unicode", with_tail=False)


def _merged(body: bytes, content_type: str, parameters: dict[str, str]) -> bytes:
    if not content_type.lower().startswith("application/json"):
        # The other fields stay as they are: in their own encoding, and also where a name is repeated.
        kept = [pair for pair in body.split(b"&") if pair and unquote(pair.partition(b"=")[0]) not in parameters]
        return b"&".join([*kept, form(parameters.items()).encode()])
    typed = {name: int(text) if re.fullmatch(r"-?[1-9]\d{0,17}|0", text) else text for name, text in parameters.items()}
    with suppress(HopError, ValueError, TypeError):
        return JACKSON.text(parse_json(body.decode() or "{}") | typed).encode()
    raise HopError("The cursor cannot be added to the request's body, which is not a JSON object")
