"""The files that a job wrote: their list on its page, and a page with the preview of each."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from jobs import limits
from jobs.access.guards import SignedInRequest, requires
from jobs.access.roles import InProject
from jobs.models import Job, Role, WrittenFile
from jobs.outputs.finding import Files
from jobs.outputs.previews import preview


def files_context(request: SignedInRequest, job: Job) -> dict[str, Any]:
    if job.is_active or not request.rights.has(Role.OPERATOR, job.project_id):
        return {}
    if not (listed := list(job.files.all()[: limits.PAGE_SIZE + 1])):
        return {}
    found = Files(job)
    files = [(file, found.note_on(file, found.state_of(file))) for file in listed[: limits.PAGE_SIZE]]
    return {"files": files, "has_more_files": len(listed) > limits.PAGE_SIZE}


@requires(InProject.OPERATOR)
@require_safe
def preview_page(request: SignedInRequest, job_id: int, number: int) -> HttpResponse:
    file = request.rights.get(WrittenFile, job=job_id, number=number)
    context = {"job": file.job, "file": file, "preview": preview(file, by=request.user)}
    return render(request, "job/file.html", context)
