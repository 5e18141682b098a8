"""The three forms of a reply."""

from typing import Any

import simplejson
from django.contrib.auth import get_user
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from engine.engines.remote.wire import DECLARATION, NOT_IN_XML, to_xml


def xml_text(name: str, tags: dict[str, Any]) -> str:
    return NOT_IN_XML.sub("\ufffd", to_xml(name, tags))


def xml_reply(name: str, tags: dict[str, Any], status: int = 200) -> HttpResponse:
    return HttpResponse(DECLARATION + xml_text(name, tags), content_type="text/xml; charset=utf-8", status=status)


def json_reply(value: Any, status: int = 200) -> HttpResponse:
    # simplejson writes a Decimal as a number, with all of its digits.
    content = simplejson.dumps(value, indent=2, separators=(",", " : "), ignore_nan=True)
    return HttpResponse(content, content_type="application/json; charset=utf-8", status=status)


def html_reply(request: HttpRequest, page: str, status: int = 200, /, **context: Any) -> HttpResponse:
    by_credentials = "Authorization" in request.headers
    context["session_user"] = get_user(request) if by_credentials else request.user
    return render(request, f"hop/{page}.html", context, status=status)
