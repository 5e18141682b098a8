"""execPipeline and execWorkflow, which run a file of the server and answer when it has ended."""

from django.http import HttpResponse

from hopapi import lifecycle
from hopapi.formats.postings import level_named
from hopapi.projects import PROJECT_NAME, job_for_file
from hopapi.servlets.frame import Call, ErrorStatus, ServerError, servlet
from jobs.access.roles import InProject
from jobs.errors import Refused
from jobs.models import Job, Status
from jobs.queue.endings import await_end, room_to_wait
from jobs.records.logs import read_lines

_LINES_IN_A_FAILURE = 200


@servlet(InProject.OPERATOR, formats=("xml", "json"), errors=ErrorStatus.ALWAYS)
def execute(call: Call, kind: str) -> HttpResponse:
    if not call.get(kind):
        raise Refused(f"Missing mandatory parameter: {kind}")
    job = job_for_file(call.rights, kind, call.get(kind), call.setting(PROJECT_NAME))
    job.parameters = {
        name: value for name, value in call.parameters.items() if name not in (kind, "level", "runConfig")
    }
    job.run_configuration = call.setting("runConfig")
    job.log_level = level_named(call.get("level")) if call.get("level") else ""
    job = run_to_its_end(call, job)
    if job.status == Status.COMPLETED:
        response = call.ok(f"{kind.capitalize()} executed successfully", job.uuid)
    elif _got_going(job):
        lines = [job.reason, *read_lines(job, -_LINES_IN_A_FAILURE, _LINES_IN_A_FAILURE)]
        response = call.error(f"Error executing {kind}: " + "\n".join(lines), job.uuid, 500)
    else:
        response = call.error(f"Unexpected error executing {kind}: {job.reason}", job.uuid, 500)
    response["Hop-Control-Job"] = job.pk
    return response


def run_to_its_end(call: Call, job: Job) -> Job:
    with room_to_wait():
        try:
            return await_end(lifecycle.launch(job, call.user))
        except Job.DoesNotExist:
            raise ServerError(f"Job {job.pk} was deleted before its outcome could be read") from None


def _got_going(job: Job) -> bool:
    """Hop has other words for a file that cannot be loaded, or whose transforms cannot be initialised."""
    snapshot = job.executions.filter(number=0).values_list("snapshot", flat=True).first()
    if snapshot is None:
        return False
    return job.kind == "workflow" or any(copy["seconds"] or copy["written"] for copy in snapshot["transforms"])
