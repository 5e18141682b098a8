"""Brings a git project's lasting home up to date with the commit in service, around what jobs have written."""

from django.conf import settings

from jobs.database import release_connection
from jobs.homes.ledger import is_held_otherwise, locked, mark
from jobs.homes.placing import Update
from jobs.homes.replaced import ReplacedFiles
from jobs.models import Job, Project, Status
from jobs.projects.commits import check_out, data_digest_of, entries_of, find_commit


def update_home(project: Project) -> list[str]:
    """Returns the paths where a job's file stands in the way of the repository's."""
    home = project.home
    home.parent.mkdir(parents=True, exist_ok=True)
    release_connection()
    with locked(home) as marker:
        # Read under the lock, or a slow worker could take the home back to an older commit.
        commit = find_commit(project, Project.with_branches.values_list("commit", flat=True).get(pk=project.pk))
        replaced = ReplacedFiles(home)
        written = replaced.written()
        if marker.read() == commit.digest and home.exists() and not written:
            return []
        update = Update(home, replaced)
        if written:
            marker.truncate(0)
            update.put_back(written)
        if is_held_otherwise(home, data_digest_of(commit)):
            return []
        marker.truncate(0)
        kept = update.follow(check_out(commit), entries_of(commit))
        if not update.in_use(kept):
            mark(marker, commit.digest, settled=not kept)
        return kept


def settle_homes() -> None:
    """Puts back the replaced files that jobs wrote to, and deletes those that no job can write to any more."""
    for folder in settings.DATA_DIR.glob(f"projects/*/{ReplacedFiles.FOLDER}"):
        home = folder.with_name("home")
        with locked(home) as marker:
            replaced = ReplacedFiles(home)
            # Of every project, as a job can open any path.
            closed = replaced.closed(set(Job.objects.filter(status=Status.RUNNING).values_list("pk", flat=True)))
            # A copy can bring its time along, so what is about to be deleted is compared by content too.
            if written := [*replaced.written(), *filter(replaced.differs, closed)]:
                marker.truncate(0)
                Update(home, replaced).put_back(written)
            replaced.delete(closed)
