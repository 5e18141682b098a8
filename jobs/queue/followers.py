"""What a schedule owes to those that run after it."""

from django.db.models import QuerySet
from django.utils.text import get_text_list

from jobs.errors import WrongState
from jobs.models import Cue, Dependency, Occurrence, Schedule

_NAMED = 10


def cue_followers(ended: Occurrence | None) -> None:
    """Called in the transaction that ends the job, so that a scheduler sees each end, and none from before a link."""
    if ended:
        links = Dependency.objects.filter(upstream=ended.schedule_id, follower__enabled=True)
        Cue.objects.bulk_create([Cue(dependency=link, due_at=ended.due_at) for link in links])


def refuse_to_orphan(doomed: QuerySet[Schedule]) -> None:
    """Raises WrongState if a schedule that stays runs after one of these."""
    links = Dependency.objects.filter(upstream__in=doomed).exclude(follower__in=doomed)
    pairs = links.values_list("follower__project__name", "follower__name", "upstream__name")[:_NAMED]
    if facts := [f"'{project}/{follower}' runs after '{upstream}'" for project, follower, upstream in pairs]:
        raise WrongState(f"{get_text_list([*facts], 'and')}. Change that first")
