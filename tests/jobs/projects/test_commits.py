import time
from datetime import timedelta

import pytest
from django.utils import timezone

from engine.errors import DefinitionError
from engine.locations import LocalLocation
from jobs.models import Chunk, Job, Status, Trigger
from jobs.process.setup import make_context
from jobs.projects.cleaning import delete_unused_checkouts, delete_unused_commits
from jobs.projects.commits import check_out, checkouts_folder
from jobs.projects.home import update_home
from jobs.projects.specifying import specify
from jobs.queue.launching import submit
from tests.engine.support import START, action, workflow
from tests.jobs.projects.support import contents, put_in_service, run_here, saying
from tests.jobs.support import someone


def queued(project, file="main.hwf"):
    return submit(Job(project=project, file=file), trigger=Trigger.API, by=someone())


def calling(*names):
    return workflow(START, *(action(name, "WORKFLOW", filename=f"${{PROJECT_HOME}}/{name}") for name in names))


def test_a_running_job_keeps_its_commit_while_the_home_moves_on(git_project):
    put_in_service(git_project, {"main.hwf": saying("old"), "gone.hwf": saying("old")})
    context = make_context(specify(queued(git_project)))
    put_in_service(git_project, {"main.hwf": saying("new"), "added.hwf": saying("new")})
    update_home(git_project)
    for name in ("main.hwf", "gone.hwf"):
        assert context.load(LocalLocation(git_project.home / name)).content.decode() == saying("old")
    with pytest.raises(DefinitionError, match="does not exist"):
        context.load(LocalLocation(git_project.home / "added.hwf"))


@pytest.mark.parametrize("tracked", [False, True])
def test_a_job_runs_the_definition_that_it_generated(git_project, tracked):
    paths = {"source_filefolder": "${PROJECT_HOME}/template.txt", "destination_filefolder": "${PROJECT_HOME}/made.hwf"}
    generate = action("Make", "COPY_FILES", overwrite_files=True, destination_is_a_file=True, fields={"field": [paths]})
    files = {
        "main.hwf": workflow(START, generate, action("Run", "WORKFLOW", filename="${PROJECT_HOME}/made.hwf")),
        "template.txt": saying("generated"),
        "later.hwf": calling("made.hwf"),
    }
    put_in_service(git_project, files | ({"made.hwf": saying("committed")} if tracked else {}))
    assert "generated" in run_here(queued(git_project))
    time.sleep(0.03)
    assert ("committed" if tracked else "generated") in run_here(queued(git_project, "later.hwf"))


def test_only_what_no_job_needs_is_cleaned_up(git_project):
    commits = []
    for number in range(5):
        commits.append(put_in_service(git_project, {"main.hwf": f"version {number}", "same.csv": "same"}))
        check_out(commits[-1])
        queued(git_project)
    _, finished, waiting, previous, current = commits
    git_project.jobs.exclude(commit__in=[finished.hash, waiting.hash]).delete()
    git_project.jobs.filter(commit=finished.hash).update(status=Status.COMPLETED)

    for clean in (delete_unused_commits, delete_unused_checkouts):
        clean(timezone.now())
    assert (git_project.commits.count(), Chunk.objects.count(), len(list(checkouts_folder().iterdir()))) == (5, 6, 5)

    for clean in (delete_unused_commits, delete_unused_checkouts):
        clean(timezone.now() + timedelta(hours=1))
    assert set(git_project.commits.all()) == {finished, waiting, previous, current}
    assert Chunk.objects.count() == 5
    assert {folder.name for folder in checkouts_folder().iterdir()} == {waiting.digest, current.digest}
    assert contents(check_out(finished)) == {"main.hwf": "version 1", "same.csv": "same"}
