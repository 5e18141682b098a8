"""registerExecInfo, getExecInfo and deleteExecInfo. A location shows what was posted to it, and our own jobs."""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.http import HttpResponse

from engine.definitions.node import parse_json
from engine.errors import HopError
from hopapi.execution_info.own import OwnExecutions
from hopapi.execution_info.posted import Document, PostedExecutions
from hopapi.models import ID_CHARACTERS
from hopapi.projects import PROJECT_NAME, candidates, opened, owner_among
from hopapi.servlets.admission import refuse_forgery
from hopapi.servlets.frame import Call, ErrorStatus, ServerError, servlet
from jobs import limits
from jobs.access.roles import InProject
from jobs.errors import Refused
from jobs.models import Project

# It needs no object in a project's metadata.
BUILT_IN_LOCATION = "hopcontrol"

_EXECUTION_TYPES = ("Pipeline", "Workflow", "Transform", "Action")
_UNKNOWN_QUERY = "Unable to retrieve execution information."
# The parameters that each query needs, with Hop's words for them.
_NEEDED = {
    "EXECUTION": {"id": "the execution ID"},
    "CHILDREN": {"id": "the parent execution ID"},
    "LAST_EXECUTION": {
        "name": "the name of the last execution to find",
        "execType": "the type of the last execution to find",
    },
    "STATE": {"id": "the ID of execution state"},
    "STATE_LOGGING": {"id": "the ID of execution state"},
    "DATA": {"parentId": "the parent execution ID"},
    "CHILD_IDS": {
        "execType": "the type of execution to find children for",
        "id": "the ID of execution to find children for",
    },
    "PARENT_ID": {"id": "the child execution ID to find the parent for"},
    "DELETE": {"id": "the ID of the execution to delete"},
}


@servlet(InProject.DEVELOPER, formats=("xml",), errors=ErrorStatus.ALWAYS, takes_body=True)
def register_exec_info(call: Call) -> HttpResponse:
    kind = _required(call, "type", "the type of execution information to register.")
    posted = _location(call, "the name of the execution information location to register at.")
    additions = {"execution": posted.add_execution, "state": posted.add_state, "data": posted.add_data}
    if kind not in additions:
        raise ServerError(f"Unknown update type: {kind} allowed are: {', '.join(additions)}")
    advice = "Use an execution information location that only one of them defines"
    project = owner_among(call.rights, _projects_with(call, call.get("location")), advice)
    additions[kind](project, parse_json(call.body, "The body"))
    return call.ok(f"Registration successful at location {call.get('location')}")


@servlet(InProject.DEVELOPER, formats=("xml",))
def delete_exec_info(call: Call) -> HttpResponse:
    _required(call, "id", "the ID of the execution to delete.")
    posted = _location(call, "the name of the execution information location to delete in.")
    if not _Query(call, posted).delete():
        raise Refused(f"Error deleting execution with ID {call.id}: there is no such execution")
    return call.ok(f"Execution deletion was successful at location {call.get('location')}")


@servlet(InProject.DEVELOPER, formats=("json",), changes=False)
def get_exec_info(call: Call) -> HttpResponse:
    try:
        kind = _required(call, "type", "the type of execution information to register with parameter 'type'")
        posted = _location(
            call, "the name of the execution information location to register at with parameter 'location'"
        )
        value, status = _Query(call, posted).answer(kind), 200
    except Refused as refusal:
        value, status = str(refusal), refusal.status
    content = json.dumps(value, separators=(",", ":"))
    return HttpResponse(content, content_type="application/json; charset=utf-8", status=status)


class _Query:
    def __init__(self, call: Call, posted: PostedExecutions) -> None:
        self._call, self._id, self._posted, self._own = call, call.id, posted, OwnExecutions(call.rights)

    def answer(self, kind: str) -> Any:
        answers: dict[str, Callable[[], Any]] = {
            "IDS": self._ids,
            "EXECUTION": self._execution,
            "CHILDREN": lambda: self._posted.children(self._id) or self._own.children(self._id),
            "LAST_EXECUTION": self._last,
            "STATE": self._state,
            "STATE_LOGGING": self._log,
            "DATA": self._data,
            "CHILD_IDS": self._child_ids,
            "PARENT_ID": lambda: (self._execution() or self._state() or {}).get("parentId"),
            "DELETE": self.delete,
        }
        if kind not in answers:
            raise ServerError(_UNKNOWN_QUERY)
        for name, what in _NEEDED.get(kind, {}).items():
            _required(self._call, name, f"{what} with parameter '{name}'")
        return answers[kind]()

    def delete(self) -> bool:
        refuse_forgery(self._call.request)
        return self._posted.delete(self._id) or self._own.delete(self._id, self._call.user)

    def _execution_type(self) -> str:
        if self._call.get("execType") not in _EXECUTION_TYPES:
            raise ServerError(_UNKNOWN_QUERY)
        return self._call.get("execType")

    def _ids(self) -> list[str]:
        children, asked = self._call.get("children").lower() in ("y", "true"), self._call.number("limit", 100)
        limit = asked if 0 < asked < limits.EXECUTION_IDS else limits.EXECUTION_IDS
        found = self._posted.ids(children=children, limit=limit) + self._own.ids(children=children, limit=limit)
        return [uid for _, uid in sorted(found, key=lambda each: each[0], reverse=True)[:limit]]

    def _execution(self) -> Document | None:
        return self._posted.execution(self._id) or self._own.execution(self._id)

    def _state(self) -> Document | None:
        return self._posted.state(self._id) or self._own.state(self._id)

    def _log(self) -> str | None:
        text, limit = (self._state() or {}).get("loggingText"), self._call.number("limit", -1)
        return text[:limit] if text and limit > 0 else text

    def _last(self) -> Document | None:
        found = (source.last(self._execution_type(), self._call.name) for source in (self._posted, self._own))
        return max(filter(None, found), key=_start_of, default=None)

    def _data(self) -> Document | None:
        parent = self._call.get("parentId")
        return self._posted.data(parent, self._id) or self._own.data(parent, self._id)

    def _child_ids(self) -> list[str]:
        self._execution_type()
        return self._posted.child_ids(self._id) or self._own.child_ids(self._id)


def _start_of(execution: Document) -> int:
    start = execution.get("executionStartDate")
    return start if isinstance(start, int) else 0


def _required(call: Call, name: str, what: str) -> str:
    if not call.get(name):
        raise ServerError(f"Please specify {what}")
    return call.get(name)


def _location(call: Call, what: str) -> PostedExecutions:
    name = _required(call, "location", what)
    if name != BUILT_IN_LOCATION and not (len(name) <= ID_CHARACTERS and _projects_with(call, name)):
        raise ServerError(f"Unable to find execution information location {name}")
    return PostedExecutions(call.rights, name)


def _projects_with(call: Call, location: str) -> list[Project]:
    projects = candidates(call.rights, call.setting(PROJECT_NAME))
    return [each for each in projects if location == BUILT_IN_LOCATION or _defines(each, location)]


def _defines(project: Project, location: str) -> bool:
    with suppress(HopError, Refused):  # One project's fault must not hide the locations of the others.
        return location in opened(project).metadata.names("execution-info-location")
    return False
