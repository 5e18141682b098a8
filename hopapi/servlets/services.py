"""webService, asyncRun and asyncStatus, which run the file that an object of a project's metadata names."""

import json
import time
from typing import TypeVar

from django.db import transaction
from django.http import HttpResponse, QueryDict

from engine.definitions.options import options, tag
from engine.definitions.workflow import WorkflowDefinition
from hopapi import lifecycle
from hopapi.formats import status_json
from hopapi.formats.result_json import date_text
from hopapi.lookup import find
from hopapi.models import Registration
from hopapi.projects import PROJECT_NAME, Found, find_metadata, job_for_file
from hopapi.reports import Report
from hopapi.servlets.executing import run_to_its_end
from hopapi.servlets.frame import Call, ErrorStatus, ServerError, servlet
from hopapi.servlets.replies import json_reply
from hopapi.states import state_of, state_of_nested
from jobs.access.roles import InProject
from jobs.errors import Refused
from jobs.models import Handback, Job, Status, Submission

_OUR_OWN_HEADERS = ("Authorization", "Cookie")
_STATUS_MARK = "enable-asynchronous-pipeline-service-name"


@options
class Service:
    name: str = ""
    enabled: bool = False
    filename: str = ""
    run_configuration: str = tag("runConfigurationName", default="")
    body_variable: str = tag("bodyContentVariable", default="")
    header_variable: str = tag("headerContentVariable", default="")


@options
class WebService(Service):
    transform: str = tag("transformName", default="")
    field: str = tag("fieldName", default="")
    content_type: str = tag("contentType", default="")
    status_field: str = tag("statusCode", default="")


@options
class AsyncService(Service):
    status_variables: str = tag("statusVariables", default="")


ServiceT = TypeVar("ServiceT", bound=Service)


@servlet(InProject.OPERATOR, errors=ErrorStatus.ALWAYS, takes_body=True)
def web_service(call: Call) -> HttpResponse:
    found = _service(call, "web-service", WebService)
    service, resolve = found.value, found.opened.variables.resolve
    answer = {name: resolve(getattr(service, name)) for name in ("transform", "field", "status_field")}
    job = run_to_its_end(call, _job(call, "pipeline", found, Submission(answer=answer)))
    handback = call.rights.rows(Handback).filter(job=job).first() or Handback()
    call.rights.rows(Handback).filter(job=job).update(answer=b"")
    if job.status != Status.COMPLETED:
        raise ServerError(f"Error producing web service output. Job {job.pk}: {job.reason}")
    content_type = " ".join(resolve(service.content_type).split()) or "text/plain"
    response = HttpResponse(
        bytes(handback.answer),
        content_type=content_type if "charset" in content_type.lower() else f"{content_type}; charset=utf-8",
        status=handback.answer_status,
    )
    # A pipeline's HTML must not act as one of our pages.
    response["Content-Security-Policy"] = "sandbox allow-scripts allow-forms"
    response["Hop-Control-Job"] = job.pk
    return response


@servlet(InProject.OPERATOR, errors=ErrorStatus.ALWAYS, takes_body=True)
def async_run(call: Call) -> HttpResponse:
    found = _service(call, "async-web-service", AsyncService)
    names = found.opened.variables.resolve(found.value.status_variables).split(",")
    submission = Submission(watched_variables=[name.strip() for name in names if name.strip()])
    job = _job(call, "workflow", found, submission)
    submission.variables["SERVER_OBJECT_ID"] = str(job.uuid)
    with transaction.atomic():
        registration = Registration.standing_for(lifecycle.launch(job, call.user))
        registration.name = found.value.name[:1000]
        registration.save()
    # The run has no log channel until it starts, so getExecInfo takes this id too.
    return json_reply({"name": job.name, "id": str(job.uuid), "logChannelId": str(job.uuid)})


@servlet(InProject.OPERATOR, errors=ErrorStatus.ALWAYS, changes=False)
def async_status(call: Call) -> HttpResponse:
    service = _service_name(call)
    if not call.id:
        raise Refused("Please specify an id parameter pointing to the unique ID of the asynchronous webservice object")
    registration = find(call.rights, "workflow", service, call.id)
    job = registration and registration.current_job
    if not registration or not job:
        raise ServerError(f"Error getting asynchronous web service status. No workflow has the id {call.id}")
    state = state_of(registration)
    watched = job.submission.watched_variables if job.submission else []
    reported = call.rights.rows(Handback).filter(job=job).values_list("variables", flat=True).first() or {}
    return json_reply(
        {
            "service": service,
            "id": call.id,
            "logDate": date_text(time.time()),
            "startDate": date_text(state.started_at),
            "endDate": date_text(state.ended_at),
            "statusDescription": state.words,
            "statusVariables": {name: reported.get(name) for name in watched},
            "pipelineStatuses": [status_json.status(report) for report in _marked_pipelines(job, service)],
        }
    )


def _service_name(call: Call) -> str:
    if not call.get("service"):
        raise Refused("Please specify a service parameter pointing to the name of the web service object")
    return call.get("service")


def _service(call: Call, key: str, cls: type[ServiceT]) -> Found[ServiceT]:
    found = find_metadata(call.rights, key, _service_name(call), cls, call.setting(PROJECT_NAME))
    if not found.value.enabled:
        raise ServerError(f"Web service '{call.get('service')}' is disabled.")
    return found


def _job(call: Call, kind: str, found: Found[ServiceT], submission: Submission) -> Job:
    service, resolve = found.value, found.opened.variables.resolve
    job = job_for_file(call.rights, kind, service.filename, found.project.name)
    job.project, job.submission = job.project or found.project, submission
    job.run_configuration = call.setting("runConfig") or resolve(service.run_configuration) or "local"
    given = dict(call.parameters)
    if name := resolve(service.body_variable):
        submission.variables[name] = call.body.decode(errors="replace")
    elif call.request.content_type == "application/x-www-form-urlencoded":
        given = {name: values[0] for name, values in QueryDict(call.body).lists()} | given
    if name := resolve(service.header_variable):
        headers = call.request.headers.items()
        submission.variables[name] = json.dumps({key: value for key, value in headers if key not in _OUR_OWN_HEADERS})
    job.parameters = {name: value for name, value in given.items() if name != "service"}
    return job


def _marked_pipelines(job: Job, service: str) -> list[Report]:
    """The latest run of each pipeline whose action is marked for this service in Hop GUI."""
    own = job.executions.filter(number=0).first()
    definition = own.definition if own else None
    if not own or not isinstance(definition, WorkflowDefinition):
        return []
    marked = [
        step.name
        for step in definition.actions
        for group in step.source.all("attributes/group")
        for entry in group.children
        if (entry.get("key"), entry.get("value")) == (_STATUS_MARK, service)
    ]
    runs = {run.name: run for run in job.executions.filter(parent_uid=own.uid, kind="pipeline", caller__in=marked)}
    return [Report(state_of_nested(run), run.name) for run in runs.values()]
