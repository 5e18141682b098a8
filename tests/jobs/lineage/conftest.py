import pytest
from django.utils import timezone

from engine.locations import LocalLocation
from engine.masking import Mask
from engine.runtime.context import RunContext
from engine.runtime.launch import create_execution, user_call
from jobs.lineage.storing import store_lineage
from jobs.models import Status
from jobs.process.recorder import Recorder
from jobs.process.specification import Specification, open_project
from jobs.projects.descriptions import launchable_files
from jobs.projects.tracer import Tracer
from jobs.queue.transitions import finish
from jobs.worker.journal import Journal
from tests.jobs.lineage.support import write_shop


@pytest.fixture
def home(project):
    write_shop(project.home)
    return project.home


@pytest.fixture
def trace(project, home):
    """Stores the lineage without a process of its own."""

    def trace():
        context = RunContext(open_project(Specification(home)), only_checks=True)
        mask = Mask()
        store_lineage(project, Tracer(context, home, mask, mask).trace(launchable_files(home)), "", timezone.now())

    return trace


@pytest.fixture
def run(home, make_job):
    """Runs a file in this process, and stores what a job's process would report."""

    def run(file, job=None, secrets=(), run_configuration="", **parameters):
        job = job or make_job(Status.RUNNING, file=file, started_at=timezone.now())
        context, recorder = RunContext(open_project(Specification(home))), Recorder(Mask(secrets), lambda: 0)
        context.observers.append(recorder.observe)
        definition = context.load(LocalLocation(home / file))
        call = user_call(definition, context, parameters, run_configuration)
        result = create_execution(definition, context, call).run()
        journal = Journal(job)
        journal.add_event(recorder.progress())
        journal.save()
        finish(job, Status.COMPLETED if result.success else Status.FAILED, result.reason)
        job.refresh_from_db()
        job.touched = {
            (each.step, "wrote" if each.writes else "read", each.dataset): each.rows for each in job.datasets.all()
        }
        return job

    return run
