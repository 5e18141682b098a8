import tempfile
from pathlib import Path

from django.conf import settings

from jobs.models import Commit
from jobs.process.setup import make_context, make_execution
from jobs.projects.clones import Clone
from jobs.projects.commits import store_tree
from jobs.projects.specifying import specify
from jobs.projects.tree import Tree
from tests.engine.support import START, say, workflow
from tests.servers.git import write_files


def saying(text):
    return workflow(START, say(text, "Say"))


def clone_of(files):
    folder = Path(tempfile.mkdtemp(dir=settings.DATA_DIR.parent)).resolve()
    write_files(folder, files)
    return Clone(folder, folder.name, "Ada", "Change")


def put_in_service(project, files):
    """As a sync ends, without git and the check."""
    clone = clone_of(files)
    commit = Commit(project=project, hash=clone.hash)
    store_tree(Tree(clone, ""), commit)
    commit.save()
    project.commit = commit.hash
    project.save()
    return commit


def contents(folder):
    return {str(file.relative_to(folder)): file.read_text() for file in folder.rglob("*") if file.is_file()}


def run_here(job):
    """Runs it in this process as a worker would, and returns its log."""
    specification, lines = specify(job), []
    context = make_context(specification)
    context.log.listeners.append(lambda line: lines.append(str(line)))
    assert make_execution(specification, context).run().success, lines
    return "\n".join(lines)
