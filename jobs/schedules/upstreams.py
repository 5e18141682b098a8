"""Turns the names in a schedule's `after` into links, which outlast a renaming and never form a circle."""

from collections import defaultdict
from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter

from django.db.models import Q, Value
from django.db.models.functions import Concat

from jobs import limits
from jobs.access.rights import Rights
from jobs.errors import Refused
from jobs.models import Dependency, Preferences, Role, Schedule

# Stands in `after` for each upstream that the reader does not see. Sent back, it keeps them.
UNSEEN = "another project's schedule"


def name_seen(follower: Schedule, upstream: Schedule, rights: Rights) -> str:
    return follower.name_for(upstream) if rights.has(Role.VIEWER, upstream.project_id) else UNSEEN


def hide_unseen(schedules: Iterable[Schedule], rights: Rights) -> None:
    """For those that are about to be shown. A link lasts, whoever gets a role later."""
    for schedule in schedules:
        schedule.after = [name_seen(schedule, each, rights) for each in schedule.upstreams]


def take_turn() -> None:
    """Until the transaction ends. Two edits that each add half of a circle have no row of their own in common."""
    Preferences.locked()


def find_upstreams(follower: Schedule, rights: Rights) -> list[Schedule]:
    """Those that its `after` names, each once. They stay until the transaction ends."""
    if not follower.after:
        return []
    take_turn()
    followed = [each.upstream for each in follower.dependencies.select_related("upstream")] if follower.pk else []
    unseen = [each for each in followed if not rights.has(Role.VIEWER, each.project_id)]
    found: list[Schedule] = []
    for name in follower.after:
        found += unseen if unseen and name == UNSEEN else [_find(name, follower, followed, rights)]
    return list(dict.fromkeys(found))


def link(follower: Schedule, upstreams: list[Schedule], rights: Rights) -> None:
    """Raises Refused for a circle, which must undo the transaction."""
    follower.dependencies.exclude(upstream__in=upstreams).delete()
    for position, upstream in enumerate(upstreams):
        follower.dependencies.update_or_create(upstream=upstream, defaults={"position": position})
    _refuse_circles_and_long_chains(rights)


def pass_zone_on(upstream: Schedule, old_zone: str) -> None:
    """Followers that shared its zone go on sharing it, so that they keep its dates."""
    for follower in Schedule.objects.filter(dependencies__upstream=upstream, time_zone=old_zone):
        follower.time_zone = upstream.time_zone
        follower.save(update_fields=["time_zone", "changed_at"])
        pass_zone_on(follower, old_zone)


def _find(name: str, follower: Schedule, followed: list[Schedule], rights: Rights) -> Schedule:
    schedules = Schedule.objects.select_related("project").alias(whole=Concat("project__name", Value("/"), "name"))
    everywhere = schedules.filter(Q(name=name) | Q(whole=name)).order_by("id")
    named = [each for each in everywhere if each in followed or rights.has(Role.VIEWER, each.project_id)]
    others = [each for each in named if each != follower]
    meant = [each for each in others if each.project_id == follower.project_id] or others or named
    # A namesake that came later changes nothing.
    meant = [each for each in meant if each in followed] or meant
    if not meant:
        raise Refused(f"There is no schedule '{name}'", field="after")
    if len(meant) > 1:
        projects = sorted({each.project.name for each in meant})
        remedy = f"Name its project, as in '{projects[0]}/{meant[0]}'" if len(projects) > 1 else "Rename one of them"
        raise Refused(f"{len(meant)} schedules are called '{name}'. {remedy}", field="after")
    return meant[0]


def _refuse_circles_and_long_chains(rights: Rights) -> None:
    upstreams = defaultdict(list)
    for follower, upstream in Dependency.objects.values_list("follower", "upstream"):
        upstreams[follower].append(upstream)
    try:
        in_order = list(TopologicalSorter(upstreams).static_order())
    except CycleError as error:
        circle = error.args[1]
        schedules = rights.rows(Schedule).only("name").in_bulk(circle)
        names = " after ".join(f"'{schedules[each]}'" if each in schedules else UNSEEN for each in reversed(circle))
        raise Refused(f"That would make a circle: {names}", field="after") from None
    lengths: dict[int, int] = {}
    for each in in_order:
        lengths[each] = 1 + max((lengths[upstream] for upstream in upstreams[each]), default=0)
        if lengths[each] > limits.CHAINED_SCHEDULES:
            raise Refused(f"That would make a chain of more than {limits.CHAINED_SCHEDULES} schedules", field="after")
