"""The servlets that prepare, start, pause, stop and remove what has an id."""

from django.http import HttpResponse

from engine.errors import HopError
from hopapi import lifecycle
from hopapi.models import Phase, Registration
from hopapi.servlets.frame import Call, ErrorStatus, servlet
from jobs.access.intents import HEADER, key_of
from jobs.access.roles import InProject
from jobs.errors import Refused
from jobs.queue.control import set_paused


def required(call: Call, kind: str) -> Registration:
    registration = call.find(kind)
    if registration is None:
        raise Refused(_not_found(call.echo, kind))
    return registration


def _key(call: Call) -> str:
    """The status page has no script to send the header with."""
    return key_of(call.request) or call.get(HEADER)


def _not_found(name: str, kind: str) -> str:
    return f"The specified {kind} [{name}] could not be found"


@servlet(InProject.OPERATOR, "Prepare execution of pipeline", brings_work=True)
def prepare_exec(call: Call) -> HttpResponse:
    registration = required(call, "pipeline")
    try:
        lifecycle.prepare(registration)
    except HopError as error:
        return call.error(f"Initialisation of pipeline failed: {error}")
    return call.ok(heading=f"Pipeline [{call.echo}] was prepared.", registration=registration)


@servlet(InProject.OPERATOR, "Prepare execution of pipeline", errors=ErrorStatus.NEVER, brings_work=True)
def start_exec(call: Call) -> HttpResponse:
    registration = required(call, "pipeline")
    if registration.phase in (Phase.REGISTERED, Phase.REFUSED):
        raise Refused(
            f"The specified pipeline [{call.echo}] is not ready to be started. (Was not prepared for execution)"
        )
    lifecycle.start(registration, call.user, _key(call))
    return call.ok(heading=f"Pipeline '{call.echo}' has been executed.", registration=registration)


@servlet(InProject.OPERATOR, "Start of pipeline", brings_work=True)
def start_pipeline(call: Call) -> HttpResponse:
    registration, name = call.find("pipeline"), call.echo_of(call.name)
    if registration is None:
        return call.error(_not_found(name, "pipeline"), call.id)
    try:
        lifecycle.start(registration, call.user, _key(call), prepared_first=True)
    except HopError as error:
        return call.error(f"Unexpected error during pipeline start: {error}")
    return call.ok(f"Pipeline [{name}] was started.", registration=registration)


@servlet(InProject.OPERATOR, "Start workflow", brings_work=True)
def start_workflow(call: Call) -> HttpResponse:
    registration = required(call, "workflow")
    lifecycle.start(registration, call.user, _key(call))
    return call.ok(f"Workflow [{call.echo}] was started.", registration.id, registration=registration)


@servlet(InProject.OPERATOR, "Pause pipeline")
def pause_pipeline(call: Call) -> HttpResponse:
    registration = call.find("pipeline")
    if registration is None:
        raise Refused(f"Pipeline [{call.echo}] to be paused could not be found.")
    job = registration.current_job
    if job is None:
        raise Refused(f"Pipeline [{call.echo}] cannot be paused, since it has not been started")
    # Hop's clients toggle. The status page says which it means, since it may be out of date.
    says_which = "paused" in call.parameters
    paused = call.is_yes("paused") if says_which else not job.paused
    if job.is_active or says_which:
        set_paused(job, paused, by=call.user)
    request = "pause" if paused else "resume"
    return call.ok(f"Pipeline [{call.echo}] : {request} requested.", registration=registration)


@servlet(InProject.OPERATOR, "Stop")
def stop(call: Call, kind: str) -> HttpResponse:
    subject, gives_id = f"{kind.capitalize()} [{call.echo}]", kind == "pipeline"
    registration = call.find(kind)
    if registration is None:
        return call.error(f"{subject} could not be found.", call.id if gives_id else "")
    lifecycle.stop(registration, call.user)
    hop_id = registration.id if gives_id else ""
    return call.ok(f"{subject} stop requested.", hop_id, title=f"Stop {kind}", registration=registration)


@servlet(InProject.OPERATOR)
def remove(call: Call, kind: str) -> HttpResponse:
    registration = call.find(kind)
    if registration is None and kind == "workflow":
        raise Refused(f"Could not find the workflow with specified name [{call.echo}]!")
    if registration is None:
        raise Refused(_not_found(call.echo, kind))
    lifecycle.remove(registration, call.user)
    return call.ok(
        title=f"The {kind} was removed",
        heading=f"The {kind} with name [{call.echo}] and hopServer object id {registration.id} "
        "was removed from Hop Server.",
    )
