"""What a schedule owes to those that run after it."""

from django.db.models import QuerySet
from django.utils.text import get_text_list

from jobs.access.audit import record
from jobs.access.links import rights_of_author
from jobs.access.managed import Author
from jobs.alerts.troubles import report_trouble
from jobs.errors import WrongState
from jobs.models import Cue, Dependency, Occurrence, Role, Schedule

_NAMED = 10
ORPHANED = "after"


def cue_followers(ended: Occurrence | None) -> None:
    """Called in the transaction that ends the job, so that a scheduler sees each end, and none from before a link."""
    if ended:
        links = Dependency.objects.filter(upstream=ended.schedule_id, follower__enabled=True)
        Cue.objects.bulk_create([Cue(dependency=link, due_at=ended.due_at) for link in links])


def release_followers(doomed: QuerySet[Schedule], *, by: Author | str) -> None:
    """Raises WrongState if one that stays runs after one of these, and `by` could change that first.

    Another team's must not stand in the way. It is disabled, as it would run too early without the link, or never.
    """
    links = Dependency.objects.filter(upstream__in=doomed).exclude(follower__in=doomed)
    rights, facts = rights_of_author(by), []
    for link in links.select_related("follower__project", "upstream"):
        follower = link.follower
        if follower.project_id == link.upstream.project_id or rights.has(Role.OPERATOR, follower.project_id):
            facts.append(f"'{follower.project}/{follower}' runs after '{link.upstream}'")
        else:
            link.delete()
            _disable(follower, by)
    if facts:
        raise WrongState(f"{get_text_list([*facts[:_NAMED]], 'and')}. Change that first")


def _disable(follower: Schedule, by: Author | str) -> None:
    why = "It ran after another project's schedule, which has been deleted. Say when it is to run, and enable it"
    follower.enabled = False
    follower.save(update_fields=["enabled", "changed_at"])
    record(by, "schedule.disable", follower, why)
    report_trouble(follower, why, topic=ORPHANED, state="has been disabled")
