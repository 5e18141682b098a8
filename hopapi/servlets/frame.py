"""What every servlet has in common: the login, the parameters, the body, and the `webresult` that most answer with."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property, wraps
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import BadRequest, SuspiciousOperation
from django.http import HttpRequest, HttpResponse, QueryDict
from django.views.decorators.csrf import csrf_exempt

from engine.engines.remote.wire import NOT_IN_XML
from engine.errors import HopError
from hopapi.lookup import find
from hopapi.models import Registration
from hopapi.servlets.admission import Anonymous, admit
from hopapi.servlets.replies import html_reply, json_reply, xml_reply, xml_text
from jobs import limits
from jobs.access.rights import rights_of
from jobs.access.roles import Need
from jobs.errors import Forbidden, Refused
from jobs.worker.shutdown import is_shutting_down


class ErrorStatus(Enum):
    """When a failure shows in the HTTP status. Hop's client reads the message only of a 200."""

    NEVER = auto()
    IN_HTML = auto()
    ALWAYS = auto()


class ServerError(Refused):
    """Where Hop's clients expect a 500."""

    status = 500


class TooLarge(Refused):
    status = 413


class ShuttingDown(Refused):
    status = 503


@dataclass(frozen=True)
class Servlet:
    role: Need
    title: str
    # The default first.
    formats: tuple[str, ...]
    errors: ErrorStatus
    # Whether the body is the servlet's own, whatever its Content-Type says. Otherwise a form holds parameters.
    takes_body: bool


class Call:
    def __init__(self, request: HttpRequest, user: User, servlet: Servlet) -> None:
        self.request, self.user, self.rights, self._servlet = request, user, rights_of(request), servlet
        sources = [request.GET]
        if not servlet.takes_body and request.content_type == "application/x-www-form-urlencoded":
            sources.insert(0, QueryDict(request.body))
        # The first value counts, and the URL's comes before the form's.
        self.parameters = {name: values[0] for source in sources for name, values in source.lists()}
        self.parameters.pop("csrfmiddlewaretoken", None)
        if any("\0" in name + value for name, value in self.parameters.items()):
            raise Refused("A parameter holds a NUL character")
        self.name, self.id = self.get("name"), self.get("id")
        asked = (each for each in ("xml", "json") if each in servlet.formats and self.is_yes(each))
        self.format = next(asked, servlet.formats[0])
        self.echo = self.echo_of(self.parameters.get("name"))

    def echo_of(self, name: str | None) -> str:
        """The name as Hop's messages repeat it. On a page, the id stands in for one that was not given."""
        if self.format == "html":
            return name or self.id
        return "null" if name is None else name

    def get(self, name: str) -> str:
        return self.parameters.get(name, "")

    def setting(self, name: str) -> str:
        """One that decides what runs. In another letter case it would pass for a variable, unnoticed."""
        for given in self.parameters:
            if given != name and given.lower() == name.lower():
                raise Refused(f"The parameter '{given}' has to be written '{name}'")
        return self.get(name)

    def is_yes(self, name: str) -> bool:
        return self.get(name).upper() == "Y"

    def number(self, name: str, default: int) -> int:
        return int(self.get(name)) if re.fullmatch(r"-?[0-9]{1,18}", self.get(name)) else default

    @cached_property
    def body(self) -> bytes:
        declared = self.request.META.get("CONTENT_LENGTH") or "0"
        if declared.isdecimal() and int(declared) > limits.POSTED_BYTES:
            raise TooLarge(f"The body is larger than {limits.POSTED_BYTES // 2**20} MB")
        return self.request.read(limits.POSTED_BYTES)

    def find(self, kind: str) -> Registration | None:
        return find(self.rights, kind, self.name, self.id)

    def reply(
        self, result: str, message: str = "", hop_id: object = "", status: int = 200, **page: Any
    ) -> HttpResponse:
        """`page` may give the HTML form a `heading` of its own, and a `registration` to go on to."""
        tags = {"result": result, "message": NOT_IN_XML.sub("\ufffd", message) or None, "id": str(hop_id) or None}
        if self.format == "xml":
            return xml_reply("webresult", tags, status)
        xml = xml_text("webresult", tags)
        if self.format == "json":
            return json_reply({**tags, "xml": xml}, status)
        page = {"title": self._servlet.title, "heading": tags["message"], "webresult": xml, **page}
        return html_reply(self.request, "message", status, **page)

    def ok(self, message: str = "", hop_id: object = "", **page: Any) -> HttpResponse:
        return self.reply("OK", message, hop_id, **page)

    def error(self, message: str, hop_id: object = "", status: int = 400) -> HttpResponse:
        errors = self._servlet.errors
        shown = errors is ErrorStatus.ALWAYS or (errors is ErrorStatus.IN_HTML and self.format == "html")
        # A client that gets an HTTP error shows nothing but the page's title.
        return self.reply("ERROR", message, hop_id, status if shown else 200, title=message)


View = Callable[..., HttpResponse]


def servlet(
    role: Need,
    title: str = "",
    *,
    formats: tuple[str, ...] = ("html", "xml", "json"),
    errors: ErrorStatus = ErrorStatus.IN_HTML,
    changes: bool = True,
    takes_body: bool = False,
    brings_work: bool = False,
) -> Callable[[View], View]:
    """Makes a view of a function that takes a Call. Whatever the user got wrong becomes an ERROR result."""
    traits = Servlet(role, title, formats, errors, takes_body)

    def decorate(answer: View) -> View:
        @csrf_exempt
        @wraps(answer)
        def view(request: HttpRequest, **arguments: str) -> HttpResponse:
            try:
                user = admit(request, role, changes=changes)
                if brings_work and is_shutting_down():
                    raise ShuttingDown("The Hop server is shutting down and is not accepting new work.")
                response = _answer(answer, Call(request, user, traits), arguments)
            except Refused as refusal:
                response = turned_away(request, refusal)
            except (SuspiciousOperation, BadRequest) as error:
                response = turned_away(request, Refused(str(error)))
            response["Cache-Control"] = "no-store"
            return response

        return view

    return decorate


def turned_away(request: HttpRequest, refusal: Refused) -> HttpResponse:
    response = html_reply(request, "message", refusal.status, title=str(refusal), heading=str(refusal))
    if isinstance(refusal, Anonymous):
        response["WWW-Authenticate"] = 'Basic realm="Hop"'
    return response


def _answer(answer: View, call: Call, arguments: dict[str, str]) -> HttpResponse:
    try:
        return answer(call, **arguments)
    except (TooLarge, Forbidden):
        raise
    except Refused as refusal:
        return call.error(str(refusal), status=refusal.status)
    except HopError as error:
        return call.error(str(error))
    except RecursionError:
        return call.error("The request is nested too deeply")
