"""The servlets that only look: statuses, pictures, and the rows that pass a transform."""

from contextlib import suppress
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.http import HttpResponse

from engine.errors import HopError
from hopapi.definitions import definition_of
from hopapi.formats import status_json, status_xml, steps
from hopapi.lookup import find, listed
from hopapi.machine import measure
from hopapi.models import Registration
from hopapi.reports import Report, add_nested_runs, report_on
from hopapi.servlets.frame import Call, ErrorStatus, ServerError, servlet
from hopapi.servlets.replies import html_reply, json_reply, xml_reply
from hopapi.servlets.steering import required
from hopapi.states import State, outlines, state_of
from jobs import limits
from jobs.access.roles import InProject
from jobs.errors import Refused, WrongState
from jobs.graph.svg import draw
from jobs.models import Role
from jobs.process.messages import SniffRequest
from jobs.queue.sniffing import sniff


@servlet(InProject.VIEWER, changes=False)
def server_status(call: Call) -> HttpResponse:
    machine, states = measure(), outlines(listed(call.rights))
    reports = [Report(state, state.name) for state in states]
    if call.format == "xml":
        return xml_reply("serverstatus", status_xml.server_status(machine, reports))
    if call.format == "json":
        return json_reply(status_json.server_status(machine, reports))
    lists = {kind: [state for state in states if state.kind == kind] for kind in ("pipeline", "workflow")}
    return html_reply(call.request, "server", machine=machine, lists=lists, light=call.is_yes("useLightTheme"))


@servlet(InProject.VIEWER, errors=ErrorStatus.NEVER, changes=False)
def status(call: Call, kind: str) -> HttpResponse:
    registration = required(call, kind)
    state = state_of(registration)
    name = state.name if kind == "workflow" and call.name else call.name
    acts_as = call.rights.acts_as(registration.project_id)
    # Result rows are data, which takes the same role as sniffing.
    with_contents = (call.is_yes("sendResult") or call.format == "json") and acts_as[Role.OPERATOR]
    report = report_on(state, name, call.number("from", 0), with_contents=with_contents)
    if call.format == "xml":
        if kind == "workflow":
            add_nested_runs(report)
        return xml_reply(f"{kind}-status", status_xml.status(report))
    if call.format == "json":
        return json_reply(status_json.status(report))
    actions = [(visit["name"], steps.action_status(visit)) for visit in steps.in_hops_order(state)]
    page = {"log": report.log, "actions": actions, "key": uuid4(), "server_zone": settings.TIME_ZONE}
    # In the page itself, where its theme reaches the picture. A file that cannot be read has none.
    with suppress(HopError, Refused):
        page["picture"] = _picture(registration, state)
    return html_reply(call.request, "status", state=state, acts_as=acts_as, **page)


@servlet(InProject.VIEWER, errors=ErrorStatus.ALWAYS, changes=False)
def image(call: Call, kind: str) -> HttpResponse:
    if kind == "pipeline" and not call.id:
        raise ServerError("Unable to generate pipeline image.")
    registration = call.find(kind)
    picture = _picture(registration, state_of(registration)) if registration else ""
    return HttpResponse(picture, content_type="image/svg+xml")


def _picture(registration: Registration, state: State) -> str:
    definition = definition_of(registration)
    snapshot = {"transforms": state.transforms, "actions": state.actions, "ended_at": state.ended_at}
    return draw(definition, snapshot if state.uid else None) if definition else ""


@servlet(InProject.OPERATOR, errors=ErrorStatus.NEVER, changes=False)
def sniff_transform(call: Call) -> HttpResponse:
    registration = find(call.rights, "pipeline", call.get("pipeline"), call.id)
    if registration is None:
        raise Refused(f"Could not find specified pipeline: {call.echo_of(call.parameters.get('pipeline'))}")
    state, transform, number = state_of(registration), call.get("transform"), call.number("copynr", 0)
    copy = next((each for each in state.transforms if (each["name"], each["copy"]) == (transform, number)), None)
    if copy is None:
        raise Refused(f"Could not find specified transform: {transform}")
    request = SniffRequest(
        transform,
        copy=number,
        reading=call.get("type").lower() == "input",
        rows=call.number("lines", 0),
        seconds=limits.SNIFF_SECONDS,
        unmasked=call.format == "xml",
    )
    reply = _sniffed(call, state, request) if request.rows > 0 and copy["status"] != "Finished" else {}
    if call.format == "xml":
        return xml_reply("row-buffer", reply if "row-meta" in reply else {"row-meta": {}})
    fields = [{"name": field["name"], "type": field["type"]} for field in reply["fields"]] if reply.get("rows") else []
    if call.format == "json":
        return json_reply({"fields": fields, "rows": reply.get("rows", [])})
    return html_reply(call.request, "sniffed", transform=transform, fields=fields, rows=reply.get("rows", []))


def _sniffed(call: Call, state: State, request: SniffRequest) -> dict[str, Any]:
    if state.job is None:
        return {}
    try:
        return sniff(state.job, request, by=call.user)
    except WrongState:
        return {}
