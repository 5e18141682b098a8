"""A supervisor with a real warm process, and no service around it."""

import io
import subprocess
import sys
import threading
import zipfile

import pytest

from engine.masking import MASK
from jobs import limits
from jobs.homes.ledger import marker_of
from jobs.models import Status, Submission
from jobs.projects.specifying import specify
from jobs.records import logs
from jobs.worker import supervisor as supervising
from jobs.worker.machine import Machine
from jobs.worker.processes import WarmProcess
from jobs.worker.supervisor import Supervisor
from jobs.worker.watchdog import Watchdog
from tests.engine.support import START, action, pipeline, transform, workflow
from tests.jobs.sample_project import FILES
from tests.jobs.service import ROOT, eventually

FLOOD = pipeline(
    transform(
        "Rows", "RowGenerator", limit=10**9, fields={"field": [{"name": "a", "type": "String", "nullif": "x" * 999}]}
    ),
    transform("Out", "Dummy"),
)


@pytest.fixture(scope="module")
def warm():
    process = WarmProcess()
    yield process
    process.close()


@pytest.fixture
def run(warm, make_job, tmp_path):
    def run(watchdog=None, **fields):
        ended = threading.Event()
        supervisor = Supervisor(make_job(Status.RUNNING, **fields), warm, tmp_path / "scratch", ended.set)
        supervisor.start()
        eventually(lambda: ended.is_set() or (watchdog and watchdog.look([supervisor])), every=0.02)
        supervisor.journal.save()
        return supervisor.job, supervisor.outcome

    return run


def zipped(**entries):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in entries.items():
            archive.writestr(name, text)
    return content.getvalue()


def test_the_warm_process_loads_no_django_and_starts_no_polars_pool():
    program = """
import glob, sys
from jobs.process.warm import import_common_types
import polars
def threads(): return len(glob.glob("/proc/self/task/*"))
before = threads()
import_common_types()
assert threads() == before, "An import ran a Polars operation, after which every forked job hangs"
assert not {"django", "celery"} & sys.modules.keys()
"""
    checked = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True, text=True)
    assert checked.returncode == 0, checked.stderr


def test_a_posted_definition_runs_with_its_variables_and_is_stored_as_it_ran(run):
    posted = Submission.objects.create(definition=FILES["greet.hwf"].encode(), variables={"DB_PASSWORD": "hunter22"})
    job, outcome = run(file="greet.hwf", project=None, submission=posted, parameters={"WHO": "client"})
    assert outcome.status == Status.COMPLETED
    assert f"Hello client {MASK}" in "".join(logs.stream_text(job))
    assert job.executions.get().definition.content == posted.definition


def test_an_export_runs_from_a_folder_that_it_cannot_leave_and_that_is_removed(run, tmp_path):
    main = workflow(START, action("Child", "PIPELINE", filename="${Internal.Entry.Current.Folder}/child.hpl"))
    archive = zipped(**{"main.hwf": main, "child.hpl": FILES["trivial.hpl"], "../escaped.txt": "x"})
    job, outcome = run(file="main.hwf", submission=Submission.objects.create(archive=archive, entry="main.hwf"))
    assert outcome.status == Status.COMPLETED
    assert [execution.kind for execution in job.executions.all()] == ["workflow", "pipeline"]
    assert not list((tmp_path / "scratch").iterdir())


@pytest.mark.parametrize(
    ("archive", "reason"),
    [(b"no zip", "cannot be read"), (zipped(a=""), "no entry 'main.hwf'")],
    ids=["corrupt", "incomplete"],
)
def test_a_bad_export_fails_the_job(run, archive, reason):
    _, outcome = run(submission=Submission.objects.create(archive=archive, entry="main.hwf"))
    assert outcome.status == Status.FAILED and reason in outcome.reason


def test_a_job_reads_pinned_definitions_and_writes_to_its_home(run, project, tmp_path, monkeypatch):
    pinned = tmp_path / "checkout"
    pinned.mkdir()
    marker_of(project.home).write_text(pinned.name)
    (pinned / "prod.json").write_text('{"variables": [{"name": "A", "value": "file"}, {"name": "B", "value": "file"}]}')
    write = action("Write", "WRITE_TO_FILE", filename="C:\\etl\\out.txt", content="${A} ${B} ${C}")
    say = action("Say", "WRITE_TO_LOG", loglevel="Basic", logmessage="${C} " + "x" * limits.LOG_LINE_CHARACTERS)
    (pinned / "greet.hwf").write_text(workflow(START, write, say))

    def specify_with_settings(job):
        specification = specify(job)
        specification.pinned, specification.environment_files = pinned, ["${PROJECT_HOME}/prod.json"]
        specification.variables, specification.secrets = {"B": "setting"}, {"C": "s3"}
        specification.path_prefixes = [("C:\\etl\\", "${PROJECT_HOME}/")]
        return specification

    monkeypatch.setattr(supervising, "specify", specify_with_settings)
    job, outcome = run(file="greet.hwf")
    assert (project.home / "out.txt").read_text() == "file setting s3"
    lines = logs.read_lines(job, 0, 100)
    assert any(f" - {MASK} xxx" in line for line in lines) and max(map(len, lines)) == limits.LOG_LINE_CHARACTERS


def test_a_job_that_goes_on_writing_while_the_disk_is_short_is_ended(run, project, settings):
    settings.DISK_RESERVE_BYTES = 2**60
    (project.home / "flood.hpl").write_text(FLOOD)
    watchdog = Watchdog(Machine())
    assert run(watchdog)[1].status == Status.COMPLETED
    _, outcome = run(watchdog, file="flood.hpl", log_level="Rowlevel")
    assert outcome.status == Status.FAILED and "is full, and this job was still writing" in outcome.reason


def test_the_largest_job_is_ended_when_the_container_runs_out_of_memory(run, tmp_path, settings):
    settings.DISK_RESERVE_BYTES = 0
    (tmp_path / "sys/fs/cgroup").mkdir(parents=True)
    (tmp_path / "sys/fs/cgroup/memory.max").write_text(str(100 * 2**20))
    (tmp_path / "sys/fs/cgroup/memory.current").write_text(str(97 * 2**20))
    _, outcome = run(Watchdog(Machine(tmp_path)), file="endless.hpl")
    assert outcome.status == Status.FAILED and outcome.reason.startswith("The worker ran out of memory")
