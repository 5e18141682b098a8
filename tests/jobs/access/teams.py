"""A team with one of everything. Its name is in all of its texts, and its number in all of its ids."""

from dataclasses import dataclass
from datetime import timedelta

from django.utils import timezone

from engine.locations import LocalLocation
from engine.masking import Mask
from engine.runtime.context import RunContext
from engine.runtime.launch import create_execution, user_call
from hopapi.models import PostedData, PostedExecution, Registration
from jobs.alerts.troubles import report_trouble
from jobs.lineage.storing import store_lineage
from jobs.models import (
    Backfill,
    Dependency,
    Job,
    NamedReceiver,
    Pool,
    Project,
    Schedule,
    Status,
    Submission,
    Trigger,
    Worker,
    WrittenHome,
)
from jobs.process.recorder import Recorder
from jobs.process.specification import Specification, open_project
from jobs.projects.catalog import serve_folder
from jobs.projects.descriptions import launchable_files
from jobs.projects.tracer import Tracer
from jobs.queue.transitions import finish
from jobs.worker.journal import Journal
from tests.engine.support import START, pipeline, save, save_metadata, workflow
from tests.jobs.lineage.support import call, read, write


@dataclass(frozen=True)
class Team:
    name: str
    number: int

    def uuid(self, index):
        return f"00{self.number}-0000-4000-8000-00000000000{index}"

    def fill(self, text):
        """`#` stands for the number, `@` for the name, and `~` for all of a /hop id but its last digit."""
        return text.replace("#", str(self.number)).replace("@", self.name).replace("~", self.uuid(""))

    def is_in(self, text):
        return self.name in text.lower() or str(self.number) in text


def set_up(team, folder):
    """Its first project, file, job, schedule, backfill, pool and receiver each have the team's number as their id."""
    name, number, now = team.name, team.number, timezone.now()
    home = _write_files(name, folder / name)
    Project.objects.create(pk=number, name=name, folder=str(home), receivers=[name], max_parallel=1)
    project = serve_folder(home)
    project.files.filter(path=f"{name}.hpl").update(id=number)
    WrittenHome.objects.create(project=project, identity=number, host="host")
    NamedReceiver.objects.create(pk=number, name=name, url="json://127.0.0.1", service="JSON")
    Pool.objects.create(pk=number, name=name, slots=1, project=project)
    Pool.objects.get_or_create(name="shared", slots=1)

    alike = {"project": project, "file": f"{name}.hpl", "parameters": {name: name}}
    schedule = Schedule.objects.create(pk=number, name=name, cron="0 * * * *", next_run_at=now, pools=[name], **alike)
    follower = Schedule.objects.create(pk=number * 10, name=f"{name}-after", **alike)
    Dependency.objects.create(follower=follower, upstream=schedule, position=0)
    Schedule.objects.create(pk=number * 10 + 1, name=f"{name}-files", on_file=f"{name}/*", **alike)
    schedule.skips.create(first_due_at=now, last_due_at=now, reason=name)
    backfill = Backfill.objects.create(pk=number, schedule=schedule, start="2020-01-01", end="2020-01-01")
    backfill.dates.create(due_at=now - timedelta(days=1))
    report_trouble(schedule, name, topic="late")

    def job(index, status, **fields):
        fields = alike | {"kind": "pipeline", "trigger": Trigger.API, "log_level": "Basic", "due_at": now} | fields
        started = {"started_at": now} if status != Status.QUEUED else {}
        pk = number * 10 + index if index else number
        return Job.objects.create(pk=pk, uuid=team.uuid(index), name=name, status=status, **started, **fields)

    first = _run(job(0, Status.RUNNING, schedule=schedule, trigger=Trigger.SCHEDULE))
    _run(job(1, Status.RUNNING, kind="workflow", file=f"{name}.hwf"))
    worker = Worker.objects.get_or_create(name="worker")[0]
    job(2, Status.RUNNING, pools=["shared"], worker=worker, trigger=Trigger.PAGE)
    job(3, Status.QUEUED, pools=["shared"], schedule=schedule, trigger=Trigger.BACKFILL, backfill=backfill)
    job(4, Status.FAILED, origin=first, trigger=Trigger.RETRY, attempt=2, branch=name, reason=name, ended_at=now)
    posted = Submission.objects.create(definition=(home / f"{name}.hpl").read_bytes())
    Registration.standing_for(job(5, Status.QUEUED, submission=posted, trigger=Trigger.HOP)).save()
    Registration.objects.create(id=team.uuid(6), kind="pipeline", name=name, project=project, submission=posted)
    document, place = {"id": name, "name": name}, {"project": project, "location": "hopcontrol"}
    PostedExecution.objects.create(uid=name, name=name, type="Pipeline", execution=document, state=document, **place)
    PostedData.objects.create(parent_uid=name, owner_uid=name, content=document, **place)

    context = RunContext(open_project(Specification(home)), only_checks=True)
    store_lineage(project, Tracer(context, home, Mask(), Mask()).trace(launchable_files(home)), "", now)
    return project


def _write_files(name, home):
    home.mkdir()
    (home / "orders.csv").write_text(f"{name}\n{name}\n")
    # Both teams write a dataset of one name.
    save(home, f"{name}.hpl", pipeline(read("orders.csv", name), write("orders-copy", step=name), name=name))
    save(home, f"{name}.hwf", workflow(START, call(f"{name}.hpl"), name=name))
    save_metadata(home, "web-service", name, enabled=True, filename=f"{name}.hpl", transformName=name, fieldName=name)
    save_metadata(home, "async-web-service", name, enabled=True, filename=f"{name}.hwf")
    save_metadata(home, "execution-info-location", name)
    return home


def _run(job):
    """In this process, storing what a job's own would report."""
    home = job.project.home
    context, recorder = RunContext(open_project(Specification(home))), Recorder(Mask(), lambda: 0)
    context.observers.append(recorder.observe)
    definition = context.load(LocalLocation(home / job.file))
    assert create_execution(definition, context, user_call(definition, context, {}, "")).run().success
    journal = Journal(job)
    journal.add_event(recorder.progress())
    journal.add_log(f"{job.name}\n".encode())
    journal.save()
    finish(job, Status.COMPLETED, job.name)
    return job
