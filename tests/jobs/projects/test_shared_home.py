"""Writers that a sync cannot see, as on another machine: they have the file open under a name outside the home."""

import os
import subprocess
from contextlib import ExitStack
from uuid import uuid4

import psutil
import pytest

from jobs.homes.placing import rescue_folder
from jobs.models import Job, Status, Trigger
from jobs.projects.home import settle_homes, update_home
from jobs.projects.specifying import specify_project
from tests.engine.support import START, action, workflow
from tests.jobs.projects.support import contents, saying
from tests.jobs.service import eventually


class Writer:
    """A running job, and a process that has the file open to append."""

    def __init__(self, project, path, elsewhere):
        self._job = Job.objects.create(project=project, file="main.hwf", trigger=Trigger.API, status=Status.RUNNING)
        os.link(project.home / path, elsewhere)
        with elsewhere.open("a") as file:
            self.process = subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=file, text=True)

    def end(self, text):
        self.process.communicate(text)
        Job.objects.filter(pk=self._job.pk).update(status=Status.COMPLETED)


@pytest.fixture
def open_elsewhere(git_project, tmp_path):
    with ExitStack() as stack:

        def start(path):
            writer = Writer(git_project, path, tmp_path / uuid4().hex)
            stack.enter_context(writer.process)
            return writer

        yield start


@pytest.mark.parametrize("then", [{"out/log.csv": "new head\n"}, {}], ids=["changed", "deleted"])
@pytest.mark.parametrize("next_job_comes_first", [False, True])
def test_a_write_after_the_sync_is_put_back(advance, home, git_project, open_elsewhere, then, next_job_comes_first):
    advance({"out/log.csv": "head\n", "rates.csv": "1"})
    writer = open_elsewhere("out/log.csv")
    for rates in "23":
        advance(then | {"rates.csv": rates})
        settle_homes()
        assert contents(home) == then | {"rates.csv": rates}
    writer.end("a row\n")
    update_home(git_project) if next_job_comes_first else settle_homes()
    assert contents(home) == {"out/log.csv": "head\na row\n", "rates.csv": "3"}
    assert update_home(git_project) == list(then)
    settle_homes()
    assert not home.with_name(".replaced").exists()


def test_the_writers_own_machine_puts_it_back_while_it_is_still_open(advance, home, git_project, monkeypatch):
    advance({"log.csv": "head\n"})
    with (home / "log.csv").open("a", buffering=1) as file:
        with monkeypatch.context() as on_another_machine:
            on_another_machine.setattr(psutil, "process_iter", lambda _: [])
            advance({"log.csv": "new head\n"})
        for row in "12":
            print(row, file=file)
            update_home(git_project)
    assert contents(home) == {"log.csv": "head\n1\n2\n"}


def test_an_old_version_that_nobody_wrote_to_goes_with_the_last_job_that_could_have(advance, home, open_elsewhere):
    advance({"log.csv": "old"})
    earlier = open_elsewhere("log.csv")
    advance({"log.csv": "new"})
    settle_homes()
    open_elsewhere("log.csv")
    assert "old" in contents(home.parent).values()
    earlier.end("")
    settle_homes()
    assert "old" not in contents(home.parent).values() and contents(home) == {"log.csv": "new"}


def test_both_are_kept_when_jobs_wrote_to_two_versions(advance, home, git_project, open_elsewhere):
    advance({"log.csv": "old\n"})
    first = open_elsewhere("log.csv")
    advance({"log.csv": "new\n"})
    second = open_elsewhere("log.csv")
    first.end("first\n")
    settle_homes()
    second.end("second\n")
    settle_homes()
    assert contents(home) == {"log.csv": "old\nfirst\n"}
    assert list(contents(rescue_folder(home)).values()) == ["new\nsecond\n"]
    assert str(rescue_folder(home)) in specify_project(git_project).notes[-1]


def test_a_long_job_costs_other_jobs_no_query(advance, git_project, open_elsewhere, django_assert_num_queries):
    advance({"log.csv": "old"})
    open_elsewhere("log.csv")
    advance({"log.csv": "new"})
    with django_assert_num_queries(2):
        update_home(git_project)


def test_the_service_keeps_what_a_job_wrote_across_a_sync(start_service, origin, tmp_path):
    script = f"""cd "${{PROJECT_HOME}}"; exec 3>>{tmp_path}/seen; touch opened
        while [ ! -e {tmp_path}/go ]; do sleep 0.05; done; echo row >&3"""
    append = workflow(START, action("Append", "SHELL", insertScript=True, script=script))
    origin.push({"append.hwf": append, "other.hwf": saying("other"), "log.csv": "head\n"})
    service = start_service("--git", origin.url)
    home = service.data_dir / "projects/1/home"
    service.api("PATCH", "queue/", max_parallel=2)
    service.run("other.hwf")
    # Under this name a sync cannot see that the file is open, as if that were on another machine.
    (tmp_path / "seen").hardlink_to(home / "log.csv")
    number = service.launch("append.hwf")
    eventually((home / "opened").exists)
    origin.push({"log.csv": "new head\n"})
    service.api("POST", "projects/1/sync/")
    # The script keeps the home at its commit, and holds back no other job.
    assert service.run("other.hwf")["status"] == "completed" and (home / "log.csv").read_text() == "head\n"
    (tmp_path / "go").touch()
    assert service.ended(number)["status"] == "completed"
    assert "new version of: log.csv" in service.log(service.run("other.hwf")["id"])
    assert (home / "log.csv").read_text() == "head\nrow\n"
