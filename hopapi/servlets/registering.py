"""register* and the deprecated add*, which take a definition and give it an id."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from django.http import HttpResponse

from engine.engines.remote.wire import CALLERS, SAME_SERVER
from engine.errors import HopError
from hopapi import lifecycle
from hopapi.formats.postings import Posting, read_configuration, read_package
from hopapi.lookup import count_unfinished
from hopapi.projects import PROJECT_NAME, project_for_posted
from hopapi.servlets.frame import Call, ErrorStatus, TooLarge, servlet
from jobs.access.roles import InProject
from jobs.errors import Forbidden, Refused
from jobs.projects.specifying import service_id

logger = logging.getLogger(__name__)

_ADDED = {
    "pipeline": "Pipeline '{name}' was added to HopServer with id {id}",
    "workflow": "Workflow '{name}' was added to the list with id {id}",
}


@servlet(InProject.DEVELOPER, "Register", errors=ErrorStatus.NEVER, takes_body=True, brings_work=True)
def register_definition(call: Call, kind: str, failure: str = "") -> HttpResponse:
    with _failing_as(failure):
        return _register(call, read_configuration(kind, call.body))


@servlet(InProject.DEVELOPER, formats=("xml",), errors=ErrorStatus.NEVER, takes_body=True, brings_work=True)
def register_package(call: Call, failure: str) -> HttpResponse:
    kind = "workflow" if call.get("type").lower() == "workflow" else "pipeline"
    with _failing_as(failure):
        return _register(call, read_package(kind, call.get("load"), call.body))


@contextmanager
def _failing_as(failure: str) -> Iterator[None]:
    """Scripts may look for Hop's sentence, so it comes first. Hop leaves the cause to its log, and we add it."""
    try:
        yield
    except (Refused, HopError) as error:
        if not failure or isinstance(error, TooLarge | Forbidden):
            raise
        logger.info("A registration was refused: %s", error)
        raise Refused(f"{failure} See server log for details. {error}") from None


def _register(call: Call, posting: Posting) -> HttpResponse:
    submission, kind = posting.submission, posting.definition.kind
    callers = submission.variables.get(CALLERS, "").split()
    if service_id() in callers:
        complaint = f"A job of this service is waiting for this {kind}, and would hold the slot that it needs"
        if callers[-1] == service_id():
            return call.reply(SAME_SERVER, complaint)
        raise Refused(f"{complaint}: the Remote run configurations lead in a circle")
    most = call.number("max_concurrent", 0)
    if most > 0 and (unfinished := count_unfinished(call.rights)) >= most:
        return call.reply("SERVER_AT_CAPACITY", f"SERVER_AT_CAPACITY: {unfinished} occupying slots, max {most}")
    project = project_for_posted(call.rights, call.setting(PROJECT_NAME), submission.variables)
    registration = lifecycle.register(posting, project, call.user)
    message = _ADDED[kind].format(name=registration.name, id=registration.id)
    return call.ok(
        f"zip:file:///export_{registration.id}.zip!{submission.entry}" if submission.entry else message, registration.id
    )
